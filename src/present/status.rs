//! The reply to `/status`.

use super::directives::{caveat, line, replaced_level, source_name};
use crate::{
    budget::Balance,
    level::{Level, Thinking},
    session::{Session, SessionKey},
    settings::{Fast, Resolved, Setting, SettingsScope, Switch},
    text::{self, Text},
};

/// The settings whose lines have a fixed place at the top. Every other setting gets a plain line.
const SHOWN_FIRST: [Setting; 3] = [Setting::Model, Setting::Thinking, Setting::Fast];

/// Describes a session. `balances` are the budgets that apply to the requester.
pub fn status(
    key: &SessionKey,
    session: &Session,
    scope: SettingsScope<'_>,
    now: &Resolved,
    balances: &[Balance],
    expiry: Option<Text>,
) -> Text {
    let mut lines = vec![
        text::status_agent(&scope.agent.id),
        text::status_session(key.to_string()),
        line(Setting::Model, now),
    ];
    lines.extend(thinking(session, now));
    lines.extend(expiry);
    lines.extend(fallback(session, scope, now));
    lines.push(text::status_speed(now.fast.value.word(), source_name(now.fast.source)));
    lines.extend(caveat(Setting::Fast, now));
    let others = Setting::ALL.iter().filter(|setting| !SHOWN_FIRST.contains(setting));
    lines.extend(others.map(|setting| line(*setting, now)));
    lines.extend(caveat(Setting::Within, now));
    if let Some(model) = &now.model.value {
        let fast = now.fast_mode().map(|fast| fast != Fast::Off);
        lines.push(text::status_request_fields(model.on_the_wire(level(session, now), fast)));
        let (used, window) = (session.last_turn.context_tokens, model.context_window.max(1));
        let percent = used.saturating_mul(100) / window;
        // Only a reply tells the size, and `/undo` or a summary makes it out of date.
        lines.push(match used == 0 && session.finished_log_end() > 0 {
            true => text::status_context_unknown(Text::count(window)),
            false => text::status_context(Text::count(used), Text::count(window), percent),
        });
    }
    lines.extend(balances.iter().map(super::costs::balance));
    if !session.queue.is_empty() {
        lines.push(text::status_replying(session.waiting()));
    }
    if now.trace.value == Switch::On {
        lines.extend(session.last_turn.trace.iter().map(Text::from));
    }
    Text::lines(lines)
}

fn fallback(session: &Session, scope: SettingsScope<'_>, now: &Resolved) -> Option<Text> {
    let name = session.last_turn.announced_fallback.as_ref()?;
    let model = scope.agent.fallbacks.iter().find(|model| model.id.to_string() == *name)?;
    Some(text::status_fallback(
        name,
        model.profile.remap_within(level(session, now), now.effort.ceiling).label(),
    ))
}

/// The current level or, under `auto`, the level that was picked last.
fn level(session: &Session, now: &Resolved) -> Level {
    let pick = session.last_turn.auto_level.filter(|_| now.effort.asked.value == Thinking::Auto);
    pick.map_or(now.effort.level, |pick| now.profile.remap_within(pick, now.effort.ceiling).level)
}

fn thinking(session: &Session, now: &Resolved) -> impl Iterator<Item = Text> {
    let pick =
        (now.effort.asked.value == Thinking::Auto).then(|| match session.last_turn.auto_level {
            Some(level) => text::status_latest_pick(level.word()),
            None => text::status_no_pick(now.offer().label()),
        });
    let cap = now.effort.ceiling.filter(|_| !now.effort.capped && now.exceeded_cap().is_none());
    [
        Some(line(Setting::Thinking, now)),
        pick,
        replaced_level(now),
        cap.map(|cap| text::level_capped(cap.word())),
        caveat(Setting::Thinking, now),
    ]
    .into_iter()
    .flatten()
}
