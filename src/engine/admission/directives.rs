//! Stores the directives of a message that has nothing else in it.

use thinkd_channel::MessageId;

use super::pending::PendingRequest;
use crate::{
    config::Streaming,
    engine::RequestOutcome,
    present::{Notice, directives as present},
    settings::{Directive, Reasoning, Resolved, Setting, WritePermission},
    text::{self, Text},
};

/// Stores all of `directives` or none. The reply confirms each one, or shows its menu if it has no
/// value. That reply replaces the message `menu`, which a refusal leaves in place.
pub(super) fn store(
    pending: &mut PendingRequest<'_>,
    directives: &[Directive],
    menu: Option<MessageId>,
) -> RequestOutcome {
    let (scope, permission) = (pending.scope, pending.request.rights.write_permission);
    let is_denied = |one: &&Directive| one.new_value().is_some() && !permission.covers(one.setting);
    if let Some(denied) = directives.iter().find(is_denied) {
        return pending.forbid(match permission {
            WritePermission::Nothing => text::change_not_allowed(),
            _ => text::needs_admin(present::title(denied.setting)),
        });
    }
    let changed = match scope.apply(&pending.update.session.overrides, directives) {
        Ok(changed) => changed,
        Err(refusal) => return pending.refuse(text::nothing_changed(present::refusal(&refusal))),
    };
    let settings = scope.resolve(&changed.overrides);
    let mut lines = confirmations(pending, &changed.settings, &settings);
    if !changed.settings.is_empty() {
        pending.update.session.overrides = changed.overrides;
        pending.record_activity();
    }
    let wants_menu = |setting: &&Setting| {
        !changed.settings.contains(setting) && directives.iter().any(|one| one.setting == **setting)
    };
    let mut buttons = Vec::new();
    for &setting in Setting::ALL.iter().filter(wants_menu) {
        let menu = present::menu(setting, &settings, &scope.choices(setting, &settings));
        lines.push(menu.text);
        buttons = menu.buttons;
    }
    RequestOutcome::Answered(pending.reply(Notice { text: Text::lines(lines), buttons }, menu))
}

/// The lines that confirm the `changed` settings and warn of their side effects. It runs before the
/// session has the new overrides, and resets what the last turn remembered about the old ones.
fn confirmations(
    pending: &mut PendingRequest<'_>,
    changed: &[Setting],
    settings: &Resolved,
) -> Vec<Text> {
    let mut lines: Vec<_> =
        changed.iter().map(|setting| present::confirmation(*setting, settings)).collect();
    if pending.request.requester.shared && !changed.is_empty() {
        lines.push(text::applies_to_everyone());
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
        let before = pending.scope.resolve(&session.overrides);
        lines.extend(present::moved_level(&before, settings).filter(|_| !has(Setting::Thinking)));
    }
    for setting in [Setting::Thinking, Setting::Fast] {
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
