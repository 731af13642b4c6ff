//! Translates lists of people. thinkd identifies people only by their permanent ids.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{ImportReport, anywhere, children, strings, variables};
use crate::config::{Id, LoadContext, Platform};

const NOT_AN_ID: &str = "it is not an id on this platform; /whoami shows a person's id";

/// Translates the lists of one platform.
pub(super) struct IdTranslator<'a> {
    pub(super) platform: &'a Platform,
    /// OpenClaw's `accessGroups`.
    pub(super) groups: &'a Value,
}

impl IdTranslator<'_> {
    /// Leaves only bare ids in `list`, with each static access group spelled out.
    pub(super) fn translate(&self, list: &mut Value, path: &str, report: &mut ImportReport) {
        if !list.is_array() {
            report.leave_out(list, path, "it is not a list, so it admits nobody");
        }
        let mut ids = Vec::new();
        for (_, path, entry) in children(Some(list), path) {
            let members = self.members(entry).unwrap_or_else(|| vec![entry.clone()]);
            let found: Vec<_> = members.iter().map(|member| self.id(member)).collect();
            if found.contains(&None) {
                report.leave_out(entry, &path, NOT_AN_ID);
            }
            ids.extend(found.into_iter().flatten());
        }
        *list = ids.into();
    }

    fn members(&self, entry: &Value) -> Option<Vec<Value>> {
        let group = &self.groups[entry.as_str()?.strip_prefix("accessGroup:")?];
        let lists = ["*", self.platform.name].map(|key| group["members"][key].as_array());
        let members = lists.into_iter().flatten().flatten().filter(|member| *member != "*");
        (group["type"] == "message.senders").then(|| members.cloned().collect())
    }

    fn id(&self, entry: &Value) -> Option<String> {
        let text = normalize(entry, std::slice::from_ref(self.platform))?;
        let id = text.strip_prefix(&format!("{}:", self.platform.name)).unwrap_or(&text);
        (!id.contains(':')).then(|| id.into())
    }
}

/// An entry as thinkd writes it, if it is an id or `*`.
fn normalize(entry: &Value, platforms: &[Platform]) -> Option<String> {
    let text = entry.as_str().map_or_else(|| entry.to_string(), |text| text.trim().to_lowercase());
    let text = text.replace("tg:", "telegram:").replace("user:", "");
    let mention = text.strip_prefix("<@").and_then(|id| id.strip_suffix('>'));
    let text = mention.map_or(text.clone(), |id| format!("discord:{}", id.trim_start_matches('!')));
    let id = Id::from(json!(text));
    platforms.iter().any(|platform| id.is_valid_on(platform)).then_some(text)
}

/// Translates owners, identity links and `commands.allowFrom`, after the channels.
pub(super) fn translate_people(
    tree: &mut Value,
    load_context: &LoadContext,
    report: &mut ImportReport,
) {
    let person = |entry: &Value| {
        normalize(entry, &load_context.platforms).filter(|text| match text.split_once(':') {
            Some((name, _)) => load_context.platforms.iter().any(|known| known.name == name),
            None => true,
        })
    };
    let channels = tree["channels"].clone();
    if tree["commands"]["ownerAllowFrom"].as_array().is_none_or(Vec::is_empty) {
        promote_lone_users(tree, &load_context.platforms, report);
    }
    let mut translate = |list: Option<&mut Value>, path: &str, objection: Objection| {
        for (_, path, entry) in children(list, path) {
            match person(entry).ok_or(NOT_AN_ID).and_then(|id| objection(&id).map_or(Ok(id), Err)) {
                Ok(id) => *entry = id.into(),
                Err(reason) => report.leave_out(entry, &path, reason),
            }
        }
    };
    let anyone = |id: &str| id.ends_with('*').then_some("it must name one person");
    let excluded =
        "a bot's allowlist excludes this person, and in thinkd owners bypass every allowlist";
    let owner = |id: &str| anyone(id).or(is_excluded(id, &channels).then_some(excluded));
    translate(tree.pointer_mut("/commands/ownerAllowFrom"), "commands.ownerAllowFrom", &owner);
    let links = tree.pointer_mut("/session/identityLinks");
    for (_, path, list) in children(links, "session.identityLinks") {
        translate(Some(list), &path, &anyone);
    }
    let Some(lists) = tree.pointer_mut("/commands/allowFrom") else { return };
    for (_, path, list) in children(Some(lists), "commands.allowFrom") {
        translate(Some(list), &path, &|_| None);
    }
    let description = "it applies only to shared sessions; anyone who is admitted can change the settings of their own direct chat";
    report.changed.insert("commands.allowFrom".into(), description.into());
}

/// Without `commands.ownerAllowFrom`, OpenClaw takes its owner from `allowFrom`. That is followed
/// where a platform's lists name exactly one person.
fn promote_lone_users(tree: &mut Value, platforms: &[Platform], report: &mut ImportReport) {
    let lone_user = |Platform { name, .. }: &Platform| {
        let root = &tree["channels"][name];
        let accounts = root["accounts"].as_object().into_iter().flat_map(|table| table.values());
        let listed = accounts.chain([root]).flat_map(|bot| strings(&bot["allowFrom"]));
        let mut people = listed.collect::<BTreeSet<_>>().into_iter();
        let person = people.next().filter(|id| *id != "*" && people.next().is_none())?;
        let person = format!("{name}:{person}");
        let lost_entries = report.left_out.keys().any(|path| {
            path.starts_with(&format!("channels.{name}.")) && path.contains(".allowFrom[")
        });
        let is_served = root["enabled"] != false && root["dmPolicy"] != "disabled";
        (is_served && !lost_entries && !is_excluded(&person, &tree["channels"])).then_some(person)
    };
    let owners: Vec<_> = platforms.iter().filter_map(lone_user).collect();
    if !owners.is_empty() {
        let description = format!("set to the only person in allowFrom: {}", owners.join(", "));
        report.changed.insert("commands.ownerAllowFrom".into(), description);
        variables::fill(tree, "commands", json!({}));
        tree["commands"]["ownerAllowFrom"] = owners.into();
    }
}

/// Returns the reason why an id is not allowed in a list, if there is one.
type Objection<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

/// Whether an allowlist that is in effect on the person's platform omits them.
fn is_excluded(person: &str, channels: &Value) -> bool {
    let (platform, id) = person.split_once(':').unwrap_or(("", person));
    let lacks = |list: &Value| list.is_array() && !strings(list).any(|one| one == id || one == "*");
    let mut tables = channels.as_object().into_iter().flatten();
    tables.any(|(name, root)| {
        let accounts = root["accounts"].as_object().into_iter().flat_map(|table| table.values());
        let excludes = |bot: &Value| {
            let key = |key: &str| bot.get(key).unwrap_or(&root[key]).clone();
            let rooms = json!([key("groups"), key("guilds")]);
            let in_groups = lacks(&key("groupAllowFrom"))
                || anywhere(&rooms, &mut |key, list| key == "allowFrom" && lacks(list));
            key("dmPolicy") == "allowlist"
                && (key("allowFrom").is_null() || lacks(&key("allowFrom")))
                || key("groupPolicy") != "disabled" && in_groups
        };
        (platform.is_empty() || platform == name) && accounts.chain([root]).any(excludes)
    })
}
