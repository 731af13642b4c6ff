//! Turns OpenClaw's cron jobs into `thinkd cron add` commands. Jobs are in the daemon's store, so
//! the import cannot add them itself.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

use crate::config::Platform;

/// One step for each enabled job in `stored`, which is the content of `file`.
pub(super) fn steps(file: &Path, stored: Option<Value>, platforms: &[Platform]) -> Vec<String> {
    let Some(jobs) = stored.as_ref().and_then(|stored| stored["jobs"].as_array()) else {
        let file = file.display();
        return vec![format!(
            "The cron jobs in {file} cannot be read. Add them with `thinkd cron add`."
        )];
    };
    let step = |job: &Value| {
        let name = job["name"].as_str().or(job["id"].as_str()).unwrap_or_default();
        match command(job, platforms) {
            Some(command) => format!("Once thinkd runs, add the cron job {name:?}: {command}"),
            None => format!(
                "The cron job {name:?} has a schedule, task or delivery that thinkd lacks. See `thinkd cron add --help`."
            ),
        }
    };
    jobs.iter().filter(|job| job["enabled"] != false).map(step).collect()
}

fn command(job: &Value, platforms: &[Platform]) -> Option<String> {
    let text = |value: &Value| value.as_str().map(String::from);
    let (schedule, payload) = (&job["schedule"], &job["payload"]);
    let when = match schedule["kind"].as_str()? {
        "cron" => ("cron", five_fields(schedule["expr"].as_str()?)?),
        "every" => ("every", format!("{}s", schedule["everyMs"].as_u64()? / 1000)),
        "at" => match schedule["atMs"].as_i64() {
            Some(time) => ("at", Timestamp::from_millisecond(time).ok()?.to_string()),
            None => ("at", text(&schedule["at"])?),
        },
        _ => return None,
    };
    // Older releases keep the recipient in the payload.
    let delivery = job.get("delivery").unwrap_or(payload);
    let (target, to) = match delivery["mode"].as_str() {
        Some("none") => (Some("none".into()), None),
        Some("announce") | None => (text(&delivery["channel"]), text(&delivery["to"])),
        Some(_) => return None,
    };
    let is_platform = |name: &str| platforms.iter().any(|platform| platform.name == name);
    // In OpenClaw, the last chat is that of the session in which the job was made.
    let (target, to) = match chat_of(&job["sessionKey"]).filter(|(name, _)| is_platform(name)) {
        Some((name, chat))
            if to.is_none() && target.as_ref().is_none_or(|it| it == "last" || it == name) =>
        {
            (Some(name.into()), Some(chat))
        }
        _ => (target, to),
    };
    let prefixes = platforms.iter().map(|platform| platform.name).chain(["channel"]);
    let to = to
        .map(|to| prefixes.fold(to, |to, name| to.trim_start_matches(&format!("{name}:")).into()));
    if target.as_ref().is_some_and(|it| it != "none" && it != "last" && !is_platform(it)) {
        return None;
    }
    let options = [
        ("name", text(&job["name"])),
        (when.0, Some(when.1)),
        ("tz", text(&schedule["tz"]).filter(|_| when.0 != "every")),
        ("agent", text(&job["agentId"])),
        ("model", text(&payload["model"])),
        ("thinking", text(&payload["thinking"])),
        ("target", target),
        ("to", to),
        ("account", text(&delivery["accountId"])),
        ("message", Some(text(&payload["message"]).or(text(&payload["text"]))?)),
    ];
    let mut given = options.into_iter().filter_map(|(name, value)| Some((name, value?)));
    given.try_fold("thinkd cron add".to_owned(), |command, (name, value)| {
        Some(format!("{command} --{name}={}", shlex::try_quote(&value).ok()?))
    })
}

/// OpenClaw also takes a first field of seconds. A fixed second is left out.
fn five_fields(expression: &str) -> Option<String> {
    match expression.split_whitespace().collect::<Vec<_>>().as_slice() {
        [second, rest @ ..] if rest.len() == 5 => second.parse::<u8>().ok().map(|_| rest.join(" ")),
        _ => Some(expression.into()),
    }
}

/// The platform and the chat in a key such as `agent:main:PLATFORM:direct:7`.
fn chat_of(session_key: &Value) -> Option<(&str, String)> {
    let (platform, rest) = session_key.as_str()?.splitn(3, ':').nth(2)?.split_once(':')?;
    let chat = match rest.split_once(':')? {
        ("direct" | "dm", id) => format!("user:{id}"),
        ("group" | "channel", id) => id.into(),
        _ => return None,
    };
    Some((platform, chat))
}
