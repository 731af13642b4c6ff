//! `thinkd import openclaw`.

use super::*;

const THEIRS: &str = "\u{feff}// Kept by hand.\r
{
  env: { vars: { MY_KEY: 'sk-canary-theirs' } },
  gateway: { port: 0, mode: 'local' },
  agents: { defaults: { model: { primary: 'mine/m1' }, thinkingDefault: 'High' } },
  models: { $include: './models.json5' },
  channels: {
    whatsapp: { allowFrom: ['+15555550123'] },
    telegram: {
      botToken: { source: 'env', provider: 'default', id: 'MY_BOT' },
      apiRoot: '${TELEGRAM_URL}', dmPolicy: 'allowlist', allowFrom: ['tg:7', '@ann',],
    },
  },
}";

const MODELS: &str = "{ providers: { mine: {
  baseUrl: '${MODEL_URL}/v1', apiKey: '${MY_KEY}',
  models: [{ id: 'm1', reasoning: true, cost: { input: 0 } }],
} } }";

#[test]
fn the_daemon_carries_on_where_openclaw_left_off() {
    let mut fixture = unconfigured();
    fixture.write("home/.openclaw/openclaw.json", THEIRS);
    fixture.write("home/.openclaw/models.json5", MODELS);
    fixture.write("home/.openclaw/workspace/SOUL.md", "Speak like a sailor.");
    let report = thinkd(&fixture, "import openclaw --dry-run --json").json();
    assert_eq!(
        Vec::from_iter(report["leftOut"].as_object().unwrap().keys()),
        [
            "channels.telegram.allowFrom[1]",
            "channels.whatsapp",
            "env",
            "gateway.mode",
            "models.providers.mine.models[0].cost",
        ]
    );
    assert!(!fixture.path(USUAL).exists());

    let told = thinkd(&fixture, "import openclaw").ok();
    assert_has(&told, "needs these variables: MODEL_URL, MY_BOT, TELEGRAM_URL");
    assert_lacks(told, "canary");
    private(&fixture.path(USUAL));
    fixture.set("MY_BOT", fixture.telegram.token());
    let _daemon = fixture.start();
    fixture.telegram.direct(8).say("let me in");
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    assert_eq!(fixture.model.efforts(), ["high"]);
    assert_has(fixture.model.last().text(), "Speak like a sailor.");
    assert_eq!(fixture.model.last().headers["authorization"], "Bearer sk-canary-theirs");
}

const JOBS: &str = r#"{"version": 1, "jobs": [
  {"name": "Brief", "schedule": {"kind": "cron", "expr": "0 7 * * *", "tz": "Asia/Tokyo"},
   "payload": {"kind": "agentTurn", "message": "What's new? $(date)"},
   "delivery": {"mode": "announce", "channel": "telegram", "to": "telegram:7"}},
  {"name": "Water", "schedule": {"kind": "every", "everyMs": 7200000},
   "payload": {"kind": "systemEvent", "text": "- drink"}},
  {"name": "Party", "schedule": {"kind": "at", "atMs": 4102444800000}, "payload": {"text": "go"}},
  {"name": "Pills", "schedule": {"kind": "cron", "expr": "0 30 8 * * *"}, "payload": {"text": "pills"},
   "sessionKey": "agent:main:telegram:direct:8", "delivery": {"mode": "announce", "channel": "last"}},
  {"name": "Paused", "enabled": false},
  {"name": "Probe", "schedule": {"kind": "every", "everyMs": 60000}, "payload": {"kind": "command"}}
]}"#;

#[test]
fn owners_pairings_jobs_skills_and_memory_are_carried_over_or_named() {
    let mut fixture = unconfigured();
    let theirs = THEIRS.replace("dmPolicy: 'allowlist', ", "").replace("'@ann',", "");
    for (file, text) in [
        ("openclaw.json", &*theirs),
        ("models.json5", MODELS),
        ("cron/jobs.json", JOBS),
        ("credentials/telegram-allowFrom.json", r#"{"version": 1, "allowFrom": ["8"]}"#),
        ("skills/weather/SKILL.md", "---\ndescription: Forecasts\n---"),
        ("workspace/skills/tea/SKILL.md", "---\ndescription: Brews tea\n---"),
        ("workspace/MEMORY.md", "Allergic to peanuts."),
        ("workspace/memory/2026-03-01.md", "It rained."),
    ] {
        fixture.write(format!("home/.openclaw/{file}"), text);
    }
    let told = thinkd(&fixture, "import openclaw").ok();
    for part in
        ["telegram:7", "`skill`: tea", "skills: weather", "memory is not loaded", "\"Probe\" has"]
    {
        assert_has(&told, part);
    }
    assert_has(&told, "--cron='30 8 * * *' --target=telegram --to=user:8");
    assert_lacks(&told, "Paused");
    fixture.set("MY_BOT", fixture.telegram.token());
    let _daemon = fixture.start();
    for (person, is_owner) in [(7, true), (8, false)] {
        assert_eq!(fixture.telegram.direct(person).ask("hi"), "ok");
        assert_eq!(fixture.model.last().text().contains("peanuts"), is_owner);
    }
    for (_, arguments) in told.lines().filter_map(|line| line.split_once("\": thinkd ")) {
        let arguments = shlex::split(arguments).unwrap();
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let added = fixture.command(env!("CARGO_BIN_EXE_thinkd"), &arguments).output().unwrap();
        assert!(added.status.success(), "{added:?}");
    }
    let jobs = thinkd(&fixture, "cron list").ok();
    for part in ["Brief", "Asia/Tokyo", "Water", "Party"] {
        assert_has(&jobs, part);
    }
}

#[test]
fn a_file_that_cannot_be_imported_is_named_with_the_cause() {
    let fixture = unconfigured();
    assert_has(thinkd(&fixture, "import openclaw").failed(), ".openclaw/openclaw.json");
    fixture.write("outside.json", "{}");
    for (text, cause) in [
        ("", "holds no keys"),
        ("{name: 'app', env: {node: true}, plugins: ['a']}", "not an OpenClaw config"),
        ("{a:\n'canary' x}", "line 2"),
        ("{$include: 'a.json'}", "circle"),
        ("{$include: '../outside.json'}", "outside the config's folder"),
    ] {
        fixture.write("theirs/a.json", text);
        assert_has(thinkd(&fixture, "import openclaw theirs/a.json").failed(), cause);
    }
    assert!(!fixture.path(USUAL).exists());
}

#[test]
fn the_import_and_doctor_say_what_a_shared_direct_session_costs() {
    let mut fixture = unconfigured();
    let theirs = THEIRS.replacen('{', "{session: {dmScope: 'main'},", 1);
    fixture.write("home/.openclaw/openclaw.json", theirs);
    fixture.write("home/.openclaw/models.json5", MODELS);
    assert_has(thinkd(&fixture, "import openclaw").ok(), "no chat gets USER.md");
    fixture.set("MY_BOT", fixture.telegram.token());
    assert_has(thinkd(&fixture, "doctor").stdout, "no chat gets USER.md");
}
