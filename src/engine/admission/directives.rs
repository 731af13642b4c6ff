//! Stores the directives of a message that has nothing else in it.

use thinkd_channel::MessageId;

use super::pending::PendingRequest;
use crate::{
    clock::now_ms,
    config::Streaming,
    directive::Lifetime,
    engine::{RequestBody, RequestOutcome, draft_id},
    present::{
        Notice, NoticeButton,
        costs::{TypicalAnswer, typical_levels},
        directives as present,
    },
    session::{Expiry, MAX_MEMBERS_WITH_SETTINGS},
    settings::{Directive, Reasoning, Resolved, Setting, Source},
    text::{self, Text, single_line},
};

/// Stores all of `directives` or none. A level with a `lifetime` expires. The reply confirms each
/// one, or shows its menu if it has no value. That reply replaces the message `menu`, which a refusal
/// or a member's press leaves in place.
pub(super) fn store(
    pending: &mut PendingRequest<'_>,
    directives: &[Directive],
    lifetime: Option<Lifetime>,
    menu: Option<MessageId>,
    typical: &[TypicalAnswer],
) -> RequestOutcome {
    let (scope, permission) = (pending.scope, pending.request.rights.write_permission);
    let is_denied = |one: &&Directive| one.new_value().is_some() && !permission.covers(one.setting);
    if let Some(denied) = directives.iter().find(is_denied) {
        return pending.forbid(text::needs_admin(present::title(denied.setting)));
    }
    let person = &pending.request.requester.person;
    let before = pending.update.session.settings_for(person, scope);
    let until = match lifetime {
        Some(Lifetime::Time(time)) if time.ms() > 0 => Some(Expiry::At(now_ms() + time.ms())),
        Some(Lifetime::Messages(count @ 1..)) => Some(Expiry::Messages(count)),
        Some(_) => return pending.refuse(text::nothing_changed(text::lifetime_is_empty())),
        None => None,
    };
    let changed = match apply(pending, directives, until) {
        Ok(changed) => changed,
        Err(reason) => return pending.refuse(text::nothing_changed(reason)),
    };
    let settings = pending.update.session.settings_for(person, scope);
    let mut lines = confirmations(pending, &changed, &before, &settings);
    lines.extend(until.map(|until| present::expiry(until, now_ms())));
    if !changed.is_empty() {
        pending.record_activity();
    }
    let wants_menu = |setting: &&Setting| {
        !changed.contains(setting) && directives.iter().any(|one| one.setting == **setting)
    };
    let mut buttons =
        Vec::from_iter(apply_button(pending).filter(|_| changed.contains(&Setting::Thinking)));
    for &setting in Setting::ALL.iter().filter(wants_menu) {
        let menu = present::menu(setting, &settings, &scope.choices(setting, &settings));
        lines.push(menu.text);
        if setting == Setting::Thinking {
            lines.extend(typical_levels(typical, &settings));
        }
        buttons = menu.buttons;
    }
    let menu = menu.filter(|_| !pending.request.is_from_member());
    RequestOutcome::Answered(pending.reply(Notice { text: Text::lines(lines), buttons }, menu))
}

/// Stores the directives for a member's own messages or, for anyone else, for the whole session.
/// Returns the settings that were set or cleared.
fn apply(
    pending: &mut PendingRequest<'_>,
    directives: &[Directive],
    until: Option<Expiry>,
) -> Result<Vec<Setting>, Text> {
    let (session, person) = (&mut pending.update.session, &pending.request.requester.person);
    let is_member = pending.request.is_from_member();
    let current = if is_member { session.overrides_for(person) } else { session.overrides.clone() };
    let changed =
        pending.scope.apply(&current, directives).map_err(|why| present::refusal(&why))?;
    let member = is_member.then_some(person.as_str());
    let earlier_level = session.stored_level(member);
    let mut own = session.members.get(person).cloned().unwrap_or_default();
    for &setting in &changed.settings {
        match is_member {
            true => own.copy_from(&changed.overrides, setting),
            // A value from their time as a member would hide the one that they are setting.
            false => own.clear(setting),
        }
    }
    if !session.members.set(person, own) {
        return Err(text::too_many_members(MAX_MEMBERS_WITH_SETTINGS as u64));
    }
    if !is_member {
        session.overrides = changed.overrides;
    }
    if changed.settings.contains(&Setting::Thinking) {
        session.set_expiry(Some(person), earlier_level, until.filter(|_| is_member));
        if !is_member {
            session.set_expiry(None, earlier_level, until);
        }
    }
    Ok(changed.settings)
}

/// The button that gives the requester's running reply their new level.
fn apply_button(pending: &PendingRequest<'_>) -> Option<NoticeButton> {
    let session = &pending.update.session;
    let is_theirs = pending.request.author().is_none_or(|person| session.is_answering(person));
    let running = session.queue.clone().next().filter(|_| is_theirs && !session.running.stopped)?;
    crate::present::turn::apply_button(draft_id(running))
}

/// The lines that confirm the `changed` settings and warn of their side effects. It also resets
/// what the last turn remembered about the old values.
fn confirmations(
    pending: &mut PendingRequest<'_>,
    changed: &[Setting],
    before: &Resolved,
    settings: &Resolved,
) -> Vec<Text> {
    let request = pending.request;
    let (written_to, audience) = match (request.is_from_member(), &request.body) {
        // Nothing else in the chat shows who pressed a button.
        (true, RequestBody::Patch { .. }) => {
            (Source::Member, text::applies_to_member(single_line(&request.requester.name, 64)))
        }
        (true, _) => (Source::Member, text::applies_to_you()),
        (false, _) => (Source::Session, text::applies_to_everyone()),
    };
    let confirm = |setting: &Setting| present::confirmation(*setting, settings, written_to);
    let mut lines: Vec<_> = changed.iter().map(confirm).collect();
    if pending.request.requester.shared && !changed.is_empty() {
        lines.push(audience);
    }
    let (session, has) = (&mut pending.update.session, |setting| changed.contains(&setting));
    if has(Setting::Model) || has(Setting::Thinking) {
        lines.extend(present::replaced_level(settings));
        session.last_turn.announced_level =
            settings.replaced_level().map(|asked| (asked, settings.effort.level));
        session.last_turn.auto_level = None;
    }
    if has(Setting::Model) {
        session.last_turn.announced_fallback = None;
        lines.extend(present::unlisted_model(settings, &pending.scope.config.models));
        lines.extend(present::moved_level(before, settings).filter(|_| !has(Setting::Thinking)));
    }
    for setting in [Setting::Thinking, Setting::Within, Setting::Fast] {
        if has(setting) || has(Setting::Model) {
            lines.extend(present::caveat(setting, settings));
        }
    }
    let bot = pending.target.and_then(|target| pending.scope.config.bot(&target.bot.account));
    let previews_off = bot.is_some_and(|bot| bot.config.streaming == Some(Streaming::Off));
    if has(Setting::Reasoning) && settings.reasoning.value == Reasoning::Stream && previews_off {
        lines.push(text::previews_off());
    }
    lines
}
