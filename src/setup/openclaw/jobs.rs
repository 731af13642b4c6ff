//! Turns OpenClaw's cron jobs into `thinkd cron add` commands. Jobs are in the daemon's store, so
//! the import cannot add them itself.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

/// One step for each enabled job in `stored`, which is the content of `file`.
pub(super) fn steps(file: &Path, stored: Option<Value>) -> Vec<String> {
    let Some(jobs) = stored.as_ref().and_then(|stored| stored["jobs"].as_array()) else {
        let file = file.display();
        return vec![format!(
            "The cron jobs in {file} cannot be read. Add them with `thinkd cron add`."
        )];
    };
    let step = |job: &Value| {
        let name = job["name"].as_str().or(job["id"].as_str()).unwrap_or_default();
        match command(job) {
            Some(command) => format!("Once thinkd runs, add the cron job {name:?}: {command}"),
            None => format!(
                "The cron job {name:?} has a schedule, task or delivery that thinkd lacks. See `thinkd cron add --help`."
            ),
        }
    };
    jobs.iter().filter(|job| job["enabled"] != false).map(step).collect()
}

fn command(job: &Value) -> Option<String> {
    let text = |value: &Value| value.as_str().map(String::from);
    let (schedule, payload) = (&job["schedule"], &job["payload"]);
    let when = match schedule["kind"].as_str()? {
        "cron" => ("cron", text(&schedule["expr"])?),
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
    let prefixes = ["telegram:", "discord:", "channel:"];
    let to = to.map(|to| prefixes.iter().fold(&*to, |to, it| to.trim_start_matches(it)).into());
    if target.as_ref().is_some_and(|it| !["none", "last", "telegram", "discord"].contains(&&**it)) {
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
