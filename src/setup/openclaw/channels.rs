//! Who may talk to each bot. The keys have the same names in both programs, but not quite the same
//! meanings, so each bot's policies are worked out by OpenClaw's rules and then written in ours.

use serde_json::{Value, json};

use super::{
    ImportReport, Table, anywhere, children, ids::IdTranslator, rooms, strings, variables,
};
use crate::config::{DmPolicy, GroupPolicy, LoadContext, Platform};

pub(super) fn translate(tree: &mut Value, load_context: &LoadContext, report: &mut ImportReport) {
    rooms::apply_models(tree, report);
    let history_limit = tree.pointer_mut("/messages/groupChat").and_then(Value::as_object_mut);
    let history_limit = history_limit.and_then(|table| table.remove("historyLimit"));
    if let Some(rest) = tree.pointer_mut("/messages/groupChat").filter(|it| **it == json!({})) {
        rest.take();
    }
    let source = tree.clone();
    for (name, path, section) in children(tree.get_mut("channels"), "channels") {
        match load_context.platforms.iter().find(|platform| platform.name == name) {
            Some(platform) => {
                if let Some((root, limit)) = section.as_object_mut().zip(history_limit.clone()) {
                    root.entry("historyLimit").or_insert(limit);
                }
                ChannelTranslator { platform, source: &source, report }.translate(section, &path)
            }
            None => report.leave_out(section, &path, "thinkd has no such channel"),
        }
    }
    for Platform { name, token_variable, .. } in &load_context.platforms {
        if source["channels"][name].is_null()
            && load_context.environment.contains_key(*token_variable)
        {
            variables::fill(tree, "channels", json!({ *name: { "enabled": false } }));
            let description = format!(
                "set to false, because {token_variable} alone did not start a bot in OpenClaw"
            );
            report.changed.insert(format!("channels.{name}.enabled"), description);
        }
    }
}

struct ChannelTranslator<'a> {
    platform: &'a Platform,
    /// All of OpenClaw's config.
    source: &'a Value,
    report: &'a mut ImportReport,
}

impl ChannelTranslator<'_> {
    fn translate(&mut self, section: &mut Value, path: &str) {
        let Some(root) = section.as_object_mut() else { return };
        let (name, plugins) = (self.platform.name, &self.source["plugins"]);
        if plugins["enabled"] == false
            || plugins["entries"][name]["enabled"] == false
            || strings(&plugins["deny"]).any(|denied| denied == name)
        {
            self.report.change(
                root,
                path,
                "enabled",
                false.into(),
                "set to false, because its plugin is disabled in OpenClaw",
            );
        }
        self.normalize_keys(root, path);
        let mut accounts = root.remove("accounts");
        let inherited = root.clone();
        self.apply_policies(root, path, &Table::new(), &Table::new());
        let accounts_path = format!("{path}.accounts");
        let bots = children(accounts.as_mut(), &accounts_path);
        if bots.is_empty() {
            self.require_token(root, self.platform.token_variable.into());
        }
        for (id, path, account) in bots {
            let Some(account) = account.as_object_mut() else { continue };
            self.normalize_keys(account, &path);
            self.apply_policies(account, &path, &inherited, root);
            let variable = self.platform.token_variable;
            if id != "default" {
                let id = id.to_uppercase().replace('-', "_");
                self.require_token(account, format!("{variable}_{id}"));
            } else if root.get(self.platform.token_key).is_none_or(Value::is_null) {
                self.require_token(account, variable.into());
            }
        }
        root.extend(accounts.map(|accounts| ("accounts".into(), accounts)));
    }

    /// Makes a bot without a token read it from `variable`.
    fn require_token(&self, bot: &mut Table, variable: String) {
        let off = bot.get("enabled") == Some(&false.into());
        if !off && bot.get(self.platform.token_key).is_none_or(Value::is_null) {
            bot.insert(self.platform.token_key.into(), variables::reference(&variable).into());
        }
    }

    /// Rewrites one table's own keys in thinkd's spelling.
    fn normalize_keys(&mut self, bot: &mut Table, path: &str) {
        let ids = IdTranslator { platform: self.platform, groups: &self.source["accessGroups"] };
        for key in ["allowFrom", "groupAllowFrom"] {
            if let Some(list) = bot.get_mut(key) {
                ids.translate(list, &format!("{path}.{key}"), self.report);
            }
        }
        let mut dm = bot.remove("dm");
        for (key, path, value) in children(dm.as_mut(), &format!("{path}.dm")) {
            match key.as_str() {
                "enabled" if value == false => _ = bot.insert("dmPolicy".into(), "disabled".into()),
                "enabled" => {}
                "policy" => _ = bot.entry("dmPolicy").or_insert(value.take()),
                "allowFrom" => {
                    ids.translate(value, &path, self.report);
                    bot.entry(key).or_insert(value.take());
                }
                _ => self.report.leave_out(value, &path, super::prune::NO_SUCH_KEY),
            }
        }
        for key in ["groups", "guilds"] {
            rooms::normalize_keys(bot.get_mut(key), &format!("{path}.{key}"), &ids, self.report);
        }
        let legacy = bot.remove("streamMode");
        let streaming = bot.get("streaming").map(|it| it.get("mode").unwrap_or(it));
        if let Some(mode) = streaming.filter(|it| !it.is_object()).or(legacy.as_ref()) {
            let is_on = mode != "off" && mode != false;
            let (mode, description) = match is_on {
                true => ("draft", "set to draft, which shows a reply while it is written"),
                false => ("off", "set to off"),
            };
            self.report.change(bot, path, "streaming", mode.into(), description);
        }
        for key in ["webhookUrl", "webhookSecret"] {
            if let Some(value) = bot.get_mut(key) {
                let reason = "the bot polls instead, because thinkd's webhook has a different path";
                self.report.leave_out(value, &format!("{path}.{key}"), reason);
            }
        }
    }

    /// Writes a bot's policies. `inherited` is what the bot inherits from its channel in OpenClaw,
    /// and `ours` is what it will inherit in thinkd.
    fn apply_policies(&mut self, bot: &mut Table, path: &str, inherited: &Table, ours: &Table) {
        let boundary = inherited.get("allowFrom").filter(|list| !has_wildcard(list));
        if let Some(own) =
            bot.get("allowFrom").filter(|own| boundary.is_some() && has_wildcard(own))
        {
            let named = strings(own).filter(|id| *id != "*").collect();
            self.report.change(
                bot,
                path,
                "allowFrom",
                named,
                "`*` removed, because the channel's own list does not have it",
            );
        }
        let effective = Value::Object(inherited.clone().into_iter().chain(bot.clone()).collect());
        let dm = self.dm_policy(&effective);
        let (group, senders) = self.group_policy(&effective);
        let policies = [
            ("dmPolicy", dm.word(), DmPolicy::Pairing.word()),
            ("groupPolicy", group.word(), GroupPolicy::Allowlist.word()),
        ];
        for (key, policy, default) in policies {
            if bot.get(key).or(ours.get(key)).map_or(default != policy, |now| now != policy) {
                let description =
                    format!("set to {policy}, which admits nobody whom OpenClaw refused");
                self.report.change(bot, path, key, policy.into(), &description);
            }
        }
        if group == GroupPolicy::Disabled {
            return;
        }
        if let Some(senders) = &senders {
            let description = "set to the people who could write in groups in OpenClaw";
            self.report.change(bot, path, "groupAllowFrom", senders.clone(), description);
        }
        for key in ["groups", "guilds"] {
            let Some(mut list) = effective.get(key).cloned() else { continue };
            let people = rooms::Senders {
                admitted: senders.clone().unwrap_or(json!(["*"])),
                listed: group_senders(&effective),
            };
            rooms::apply_senders(&mut list, &format!("{path}.{key}"), &people, self.report);
            if bot.contains_key(key) || ours.get(key) != Some(&list) {
                bot.insert(key.into(), list);
            }
        }
    }

    fn dm_policy(&self, bot: &Value) -> DmPolicy {
        let mut limits = |key: &str, value: &Value| {
            matches!(key, "dmPolicy" | "allowFrom") || key == "enabled" && value == false
        };
        match bot["dmPolicy"].as_str().map_or(Some(DmPolicy::Pairing), DmPolicy::parse) {
            _ if self.is_muted(&["direct", "dm"]) || anywhere(&bot["direct"], &mut limits) => {
                DmPolicy::Disabled
            }
            Some(DmPolicy::Open) if !has_wildcard(&bot["allowFrom"]) => DmPolicy::Allowlist,
            policy => policy.unwrap_or(DmPolicy::Disabled),
        }
    }

    /// Returns the group policy and `groupAllowFrom`. In OpenClaw, a list of groups also restricts
    /// the `open` policy. On Telegram, `allowlist` restricts senders, and they default to
    /// `allowFrom`.
    fn group_policy(&self, bot: &Value) -> (GroupPolicy, Option<Value>) {
        let fallback = self.source["channels"]["defaults"]["groupPolicy"].as_str();
        let written = bot["groupPolicy"].as_str().or(fallback);
        let policy = written.map_or(Some(GroupPolicy::Allowlist), GroupPolicy::parse);
        let lists = |key: &str| bot[key].as_object().is_some_and(|rooms| !rooms.is_empty());
        let own = bot.get("groupAllowFrom").cloned();
        match policy.filter(|_| !self.is_muted(&["group", "channel"])) {
            Some(GroupPolicy::Open) if lists("groups") || lists("guilds") => {
                (GroupPolicy::Allowlist, own.or(Some(json!(["*"]))))
            }
            Some(GroupPolicy::Open) => (GroupPolicy::Open, own),
            Some(GroupPolicy::Allowlist) if lists("groups") => {
                let senders = group_senders(bot);
                let mut opens = |key: &str, _: &Value| matches!(key, "allowFrom" | "groupPolicy");
                let nobody = senders == json!([]) && !anywhere(&bot["groups"], &mut opens);
                (if nobody { GroupPolicy::Disabled } else { GroupPolicy::Allowlist }, Some(senders))
            }
            Some(GroupPolicy::Allowlist) if lists("guilds") || own.is_none() => {
                (GroupPolicy::Allowlist, own)
            }
            _ => (GroupPolicy::Disabled, None),
        }
    }

    /// Whether `session.sendPolicy` may have kept the bot silent in chats of these `kinds`.
    fn is_muted(&self, kinds: &[&str]) -> bool {
        let policy = &self.source["session"]["sendPolicy"];
        let denies = |rule: &Value| {
            let word = |key: &str| rule["match"][key].as_str();
            let prefix = word("keyPrefix").or(word("rawKeyPrefix"));
            rule["action"] == "deny"
                && word("channel").is_none_or(|channel| channel == self.platform.name)
                && word("chatType").is_none_or(|kind| kinds.contains(&kind))
                && prefix
                    .is_none_or(|key| key.contains(self.platform.name) || key.starts_with("agent"))
        };
        policy["default"] == "deny" || policy["rules"].as_array().into_iter().flatten().any(denies)
    }
}

/// Who may speak in a Telegram group under OpenClaw's `allowlist`.
fn group_senders(bot: &Value) -> Value {
    bot.get("groupAllowFrom").or(bot.get("allowFrom")).cloned().unwrap_or(json!([]))
}

pub(super) fn has_wildcard(list: &Value) -> bool {
    strings(list).any(|id| id == "*")
}
