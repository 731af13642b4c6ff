//! Lists of people. thinkd knows people only by their numeric ids.

use serde_json::{Value, json};

use super::{Report, anywhere, children, strings};
use crate::config::{Id, LoadContext, Platform};

const NOT_AN_ID: &str = "it is no numeric id on this platform; /whoami tells a person's";

/// Reads the lists of one platform.
pub(super) struct Lists<'a> {
    pub(super) platform: &'a Platform,
    /// OpenClaw's `accessGroups`.
    pub(super) groups: &'a Value,
}

impl Lists<'_> {
    /// Leaves only bare ids in `list`, with each static access group spelled out.
    pub(super) fn translate(&self, list: &mut Value, path: &str, report: &mut Report) {
        if !list.is_array() {
            report.leave_out(list, path, "it is no list, so it admits nobody");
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
        let text = spelled(entry, std::slice::from_ref(self.platform))?;
        let id = text.strip_prefix(&format!("{}:", self.platform.name)).unwrap_or(&text);
        (!id.contains(':')).then(|| id.into())
    }
}

/// An entry as thinkd writes it, if it is an id or `*`.
fn spelled(entry: &Value, platforms: &[Platform]) -> Option<String> {
    let text = entry.as_str().map_or_else(|| entry.to_string(), |text| text.trim().to_lowercase());
    let text = text.replace("tg:", "telegram:").replace("user:", "");
    let mention = text.strip_prefix("<@").and_then(|id| id.strip_suffix('>'));
    let text = mention.map_or(text.clone(), |id| format!("discord:{}", id.trim_start_matches('!')));
    let id = Id::from(json!(text));
    platforms.iter().any(|platform| id.is_valid_on(platform)).then_some(text)
}

/// Translates owners, identity links and `commands.allowFrom`, after the channels.
pub(super) fn translate_people(tree: &mut Value, load_context: &LoadContext, report: &mut Report) {
    let person = |entry: &Value| {
        spelled(entry, &load_context.platforms).filter(|text| match text.split_once(':') {
            Some((name, _)) => load_context.platforms.iter().any(|known| known.name == name),
            None => true,
        })
    };
    let channels = tree["channels"].clone();
    let mut translate = |list: Option<&mut Value>, path: &str, refusal: Refusal| {
        for (_, path, entry) in children(list, path) {
            match person(entry).ok_or(NOT_AN_ID).and_then(|id| refusal(&id).map_or(Ok(id), Err)) {
                Ok(id) => *entry = id.into(),
                Err(why) => report.leave_out(entry, &path, why),
            }
        }
    };
    let anyone = |id: &str| id.ends_with('*').then_some("it must name one person");
    let shut_out = "a bot's list shuts this person out, and in thinkd owners pass every list";
    let owner = |id: &str| anyone(id).or(is_shut_out(id, &channels).then_some(shut_out));
    translate(tree.pointer_mut("/commands/ownerAllowFrom"), "commands.ownerAllowFrom", &owner);
    let links = tree.pointer_mut("/session/identityLinks");
    for (_, path, list) in children(links, "session.identityLinks") {
        translate(Some(list), &path, &anyone);
    }
    let Some(lists) = tree.pointer_mut("/commands/allowFrom") else { return };
    for (_, path, list) in children(Some(lists), "commands.allowFrom") {
        translate(Some(list), &path, &|_| None);
    }
    let how = "it guards shared sessions only; whoever is admitted steers their own direct chat";
    report.changed.insert("commands.allowFrom".into(), how.into());
}

/// Says why an id may not stand in a list.
type Refusal<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

/// Whether a list that is in force on the person's platform lacks them.
fn is_shut_out(person: &str, channels: &Value) -> bool {
    let (platform, id) = person.split_once(':').unwrap_or(("", person));
    let lacks = |list: &Value| list.is_array() && !strings(list).any(|one| one == id || one == "*");
    let mut tables = channels.as_object().into_iter().flatten();
    tables.any(|(name, root)| {
        let accounts = root["accounts"].as_object().into_iter().flat_map(|table| table.values());
        let shuts = |bot: &Value| {
            let key = |key: &str| bot.get(key).unwrap_or(&root[key]).clone();
            let rooms = json!([key("groups"), key("guilds")]);
            let in_groups = lacks(&key("groupAllowFrom"))
                || anywhere(&rooms, &mut |key, list| key == "allowFrom" && lacks(list));
            key("dmPolicy") == "allowlist"
                && (key("allowFrom").is_null() || lacks(&key("allowFrom")))
                || key("groupPolicy") != "disabled" && in_groups
        };
        (platform.is_empty() || platform == name) && accounts.chain([root]).any(shuts)
    })
}
