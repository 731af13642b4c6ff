//! What OpenClaw keeps outside its config: pairings, jobs, skills and memory files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{ImportReport, ids::IdTranslator, jobs, strings};
use crate::{
    agent::{INSTRUCTION_FILE_LIMIT, PERSONAL_FILES, SKILLS_FOLDER, SYSTEM_PROMPT_FILES},
    config::{Config, Platform},
    setup::sharing_warning,
};

/// Adds the people who were paired with a bot to its `allowFrom`. This follows the translation of
/// the channels, since a pairing never gave access to groups or made an owner.
pub(super) fn carry_pairings(
    tree: &mut Value,
    state: &Path,
    platforms: &[Platform],
    report: &mut ImportReport,
) {
    for file in entries(&state.join("credentials")) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some(bot) = name.strip_suffix("-allowFrom.json") else { continue };
        let (channel, account) = bot.split_once('-').unwrap_or((bot, "default"));
        let Some(platform) = platforms.iter().find(|it| it.name == channel) else { continue };
        let paired = read_json(&file).and_then(|mut stored| {
            let ids = IdTranslator { platform, groups: &Value::Null };
            let list = stored.get_mut("allowFrom")?;
            ids.translate(list, &format!("credentials/{name}"), report);
            Some(strings(list).filter(|id| *id != "*").map(String::from).collect::<Vec<_>>())
        });
        if paired.and_then(|ids| admit(tree, channel, account, ids, report)).is_none() {
            report.next_steps.push(format!(
                "The pairings in {} were not imported. Add those people to their bot's allowFrom.",
                file.display()
            ));
        }
    }
}

/// Returns `None` unless the bot uses pairing and has a table that no other bot inherits from.
fn admit(
    tree: &mut Value,
    channel: &str,
    account: &str,
    paired: Vec<String>,
    report: &mut ImportReport,
) -> Option<()> {
    let root = tree["channels"][channel].clone();
    let path = match root.get("accounts") {
        None if account == "default" => format!("channels.{channel}"),
        _ => format!("channels.{channel}.accounts.{account}"),
    };
    let bot = tree.pointer_mut(&format!("/{}", path.replace('.', "/")))?.as_object_mut()?;
    let effective = |key: &str| bot.get(key).unwrap_or(&root[key]);
    if effective("dmPolicy").as_str().is_some_and(|policy| policy != "pairing") {
        return None;
    }
    let listed: Vec<_> = strings(effective("allowFrom")).collect();
    let added = paired.iter().map(String::as_str).filter(|id| !listed.contains(id));
    let everyone = json!([listed.clone(), added.collect()].concat());
    report.change(bot, &path, "allowFrom", everyone, "the people who were paired have been added");
    Some(())
}

/// Says what becomes of each thing that `state` and the workspaces hold.
pub(super) fn advise(
    state: &Path,
    config: &Config,
    platforms: &[Platform],
    report: &mut ImportReport,
) {
    let steps = &mut report.next_steps;
    if config.people.owners.is_empty() && !config.bots.is_empty() {
        steps.push(
            "Nobody is an owner yet. Use the link or code that `thinkd` prints when it starts, or set commands.ownerAllowFrom."
                .into(),
        );
    }
    steps.extend(sharing_warning(config).map(|(key, text)| format!("{key}: {text}")));
    let job_file = state.join("cron/jobs.json");
    if job_file.exists() {
        steps.extend(jobs::steps(&job_file, read_json(&job_file), platforms));
    }
    if state.join("state/openclaw.sqlite").exists() {
        steps.push(
            "The cron jobs in OpenClaw's database were not imported. List them with `openclaw cron list`, and add each with `thinkd cron add`."
                .into(),
        );
        steps.push(
            "The pairings in OpenClaw's database were not imported. Add those people to their bot's allowFrom, or approve the new code that each gets."
                .into(),
        );
    }
    let mut workspaces: Vec<_> = config.agents.iter().map(|agent| &agent.workspace).collect();
    workspaces.sort();
    workspaces.dedup();
    for workspace in workspaces {
        advise_on_workspace(workspace, report);
    }
    let own_skills = config.default_agent().workspace.join(SKILLS_FOLDER);
    advise_on_skills(&state.join("skills"), &own_skills, report);
}

fn advise_on_workspace(workspace: &Path, report: &mut ImportReport) {
    for (names, note) in [
        (&SYSTEM_PROMPT_FILES[..], "goes with everyone's messages"),
        (&PERSONAL_FILES[..], "goes only with an owner's direct messages"),
    ] {
        for file in names.iter().map(|name| workspace.join(name)) {
            let Ok(size) = file.metadata().map(|it| it.len()) else { continue };
            report.kept.insert(file.display().to_string(), note.into());
            if size > INSTRUCTION_FILE_LIMIT as u64 {
                let (file, limit) = (file.display(), INSTRUCTION_FILE_LIMIT / 1000);
                report
                    .next_steps
                    .push(format!("Shorten {file}. Only its first {limit} KB are used."));
            }
        }
    }
    let skills = workspace.join(SKILLS_FOLDER);
    if let Some(names) = skill_names(&skills) {
        let note = format!("these skills are for owners, unless tools.allow has `skill`: {names}");
        report.kept.insert(skills.display().to_string(), note);
    }
    advise_on_skills(&workspace.join(".agents/skills"), &skills, report);
    for (name, advice) in [
        ("TOOLS.md", "Move what the agent needs into AGENTS.md."),
        (
            "memory",
            "An owner can have the agent read these notes. Move what it should always know into MEMORY.md.",
        ),
    ] {
        let path = workspace.join(name);
        if path.exists() {
            report.next_steps.push(format!("{} is not loaded. {advice}", path.display()));
        }
    }
}

fn advise_on_skills(unused: &Path, used: &Path, report: &mut ImportReport) {
    report.next_steps.extend(skill_names(unused).filter(|_| unused != used).map(|names| {
        format!("Copy these skills from {} to {}: {names}", unused.display(), used.display())
    }));
}

fn skill_names(folder: &Path) -> Option<String> {
    let skills = entries(folder).into_iter().filter(|skill| skill.join("SKILL.md").is_file());
    let names: Vec<_> =
        skills.filter_map(|skill| Some(skill.file_name()?.display().to_string())).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn read_json(file: &Path) -> Option<Value> {
    json5::from_str(&fs::read_to_string(file).ok()?).ok()
}
