//! The reply to `/status`.

use super::{
    count,
    directives::{caveat, line, origin, replaced_level},
};
use crate::{
    level::{Level, Thinking},
    session::{Session, SessionKey},
    settings::{Fast, Resolved, Setting, SettingsScope, Switch},
};

/// Describes a session under `now`. `spent` is what the asker and everyone have spent today.
pub fn status(
    key: &SessionKey,
    session: &Session,
    scope: SettingsScope<'_>,
    now: &Resolved,
    spent: (u64, u64),
) -> String {
    let mut lines = vec![
        format!("Agent: {}", scope.agent.id),
        format!("Session: {key}"),
        line(Setting::Model, now),
    ];
    lines.extend(thinking(session, now));
    lines.extend(fallback(session, scope, now));
    lines.push(match now.fast.value {
        Fast::On => format!("Fast ({})", origin(now.fast.source)),
        Fast::Auto => format!("Fast:auto ({})", origin(now.fast.source)),
        Fast::Off => format!("Speed: standard ({})", origin(now.fast.source)),
    });
    lines.extend(caveat(Setting::Fast, now));
    lines.extend(
        [Setting::Reasoning, Setting::Verbose, Setting::Trace, Setting::Usage]
            .map(|setting| line(setting, now)),
    );
    if let Some(model) = &now.model.value {
        let fast = now.fast_mode().map(|fast| fast != Fast::Off);
        lines.push(format!("On the wire: {}", model.on_the_wire(level(session, now), fast)));
        let (used, window) = (session.latest.context_tokens, model.context_window.max(1));
        lines.push(format!(
            "Context: {} of {} tokens ({}%)",
            count(used),
            count(window),
            used.saturating_mul(100) / window
        ));
    }
    let limits = scope.agent.daily_tokens;
    for (whose, spent, limit) in
        [("Your", spent.0, limits.per_sender), ("Everyone's", spent.1, limits.total)]
    {
        lines.extend(limit.map(|limit| {
            format!("{whose} budget today: {} of {} tokens used", count(spent), count(limit))
        }));
    }
    if !session.queue.is_empty() {
        lines.push(format!("Replying now, with {} waiting", session.waiting()));
    }
    if now.trace.value == Switch::On {
        lines.extend(session.latest.trace.iter().cloned());
    }
    lines.join("\n")
}

fn fallback(session: &Session, scope: SettingsScope<'_>, now: &Resolved) -> Option<String> {
    let name = session.latest.told_fallback.as_ref()?;
    let model = scope.agent.fallbacks.iter().find(|model| model.id.to_string() == *name)?;
    let level = model.profile.remap(level(session, now)).label();
    Some(format!("The latest reply came from the fallback {name}, where the level is {level}."))
}

/// The level in force or, under auto, the latest pick.
fn level(session: &Session, now: &Resolved) -> Level {
    let pick = session.latest.pick.filter(|_| now.effort.asked.value == Thinking::Auto);
    pick.unwrap_or(now.effort.level)
}

fn thinking(session: &Session, now: &Resolved) -> impl Iterator<Item = String> {
    let pick = (now.effort.asked.value == Thinking::Auto).then(|| match session.latest.pick {
        Some(level) => format!("Latest pick: {level}"),
        None => format!("No level picked yet; {} holds until one is", now.offer().label()),
    });
    let cap = now
        .effort
        .ceiling
        .filter(|_| !now.effort.capped)
        .map(|cap| format!("Thinking is capped at {cap} here."));
    [
        Some(line(Setting::Thinking, now)),
        pick,
        replaced_level(now),
        cap,
        caveat(Setting::Thinking, now),
    ]
    .into_iter()
    .flatten()
}
