//! Admits a message of nothing but directives.

use super::Admission;
use crate::{
    config::Streaming,
    engine::Outcome,
    present::{Notice, directives as replies},
    settings::{Directive, Reasoning, Resolved, Setting, WritePermission},
    text::{self, Text},
};

impl Admission<'_> {
    /// Stores all of `directives` or none, and confirms each or shows its menu.
    pub(super) fn directives(&mut self, directives: &[Directive]) -> Outcome {
        let write_permission = self.request.rights.write_permission;
        if let Some(denied) = directives
            .iter()
            .find(|one| one.new_value().is_some() && !write_permission.covers(one.setting))
        {
            return self.forbid(match write_permission {
                WritePermission::Nothing => text::change_not_allowed(),
                _ => text::needs_admin(replies::title(denied.setting)),
            });
        }
        let changed = match self.scope.apply(&self.change.session.overrides, directives) {
            Ok(changed) => changed,
            Err(refusal) => return self.refuse(text::nothing_changed(replies::refusal(&refusal))),
        };
        let now = self.scope.resolve(&changed.overrides);
        let mut lines = self.confirmations(&changed.settings, &now);
        if !changed.settings.is_empty() {
            self.change.session.overrides = changed.overrides;
            self.touch();
        }
        let asked_about = |setting: &&Setting| {
            !changed.settings.contains(setting)
                && directives.iter().any(|one| one.setting == **setting)
        };
        let mut buttons = Vec::new();
        for &setting in Setting::ALL.iter().filter(asked_about) {
            let menu = replies::menu(setting, &now, &self.scope.choices(setting, &now));
            lines.push(menu.text);
            buttons = menu.buttons;
        }
        self.answer(Notice { text: Text::lines(lines), buttons })
    }

    fn confirmations(&mut self, settings: &[Setting], now: &Resolved) -> Vec<Text> {
        let mut lines: Vec<_> =
            settings.iter().map(|setting| replies::confirmation(*setting, now)).collect();
        if self.request.asker.shared && !settings.is_empty() {
            lines.push(text::applies_to_everyone());
        }
        let has = |setting| settings.contains(&setting);
        if has(Setting::Model) || has(Setting::Thinking) {
            lines.extend(replies::replaced_level(now));
            let latest = &mut self.change.session.latest;
            latest.told_level = now.replaced_level().map(|asked| (asked, now.effort.level));
            latest.pick = None;
        }
        if has(Setting::Model) {
            self.change.session.latest.told_fallback = None;
            let before = self.scope.resolve(&self.change.session.overrides);
            lines.extend(replies::moved_level(&before, now).filter(|_| !has(Setting::Thinking)));
        }
        let affected = [Setting::Thinking, Setting::Fast]
            .into_iter()
            .filter(|setting| has(*setting) || has(Setting::Model));
        lines.extend(affected.filter_map(|setting| replies::caveat(setting, now)));
        let bot = self.link.and_then(|link| self.scope.config.bot(&link.account));
        let no_preview = bot.is_some_and(|bot| bot.config.streaming == Some(Streaming::Off));
        if has(Setting::Reasoning) && now.reasoning.value == Reasoning::Stream && no_preview {
            lines.push(text::previews_off());
        }
        lines
    }
}
