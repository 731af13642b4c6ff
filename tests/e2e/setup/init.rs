//! `thinkd init`.

use super::*;

fn flags(stage: &Stage, token: &str) -> String {
    let (model, telegram) = (stage.model.url(), stage.telegram.url());
    format!(
        "init --yes --model mine/m1 --base-url {model}/v1 --api-key {API_KEY} \
         --telegram-token {token} --telegram-api-root {telegram}"
    )
}

#[test]
fn flags_give_a_private_config_on_which_the_daemon_answers() {
    let stage = unconfigured();
    thinkd(&stage, &flags(&stage, &stage.telegram.token())).ok();
    let text = private(&stage.path(USUAL));
    stage.write(USUAL, text + "[gateway]\nport = 0\n");
    let daemon = stage.start();
    daemon.address();
    assert_eq!(thinkd(&stage, "agent -m hi -t high").ok(), "ok\n");
    assert_eq!(stage.model.last().headers["authorization"], format!("Bearer {API_KEY}"));
    assert_has(stage.telegram.direct(7).ask("hi"), "thinkd pairing approve");
}

#[test]
fn a_refused_key_or_token_writes_nothing() {
    let stage = unconfigured();
    assert_has(thinkd(&stage, &flags(&stage, "1:canary")).failed(), "telegram");
    stage.model.next(refuse(401, json!({})));
    assert_has(thinkd(&stage, &flags(&stage, &stage.telegram.token())).failed(), "mine/m1");
    assert_has(thinkd(&stage, "init -y --model gpt-5").failed(), "no built-in provider");
    assert_has(thinkd(&stage, "init -y --model ollama").failed(), "as in ollama/MODEL");
    assert_has(piped(&stage, "init", "").failed(), "--yes");
    assert!(!stage.path(USUAL).exists());
}

#[test]
fn a_config_is_replaced_only_by_force_and_then_kept() {
    let stage = unconfigured();
    stage.write(USUAL, "# mine\n");
    assert_has(thinkd(&stage, "init --yes").failed(), "--force");
    thinkd(&stage, "init --yes --force").ok();
    assert_eq!(fs::read_to_string(stage.path(format!("{USUAL}.1.old"))).unwrap(), "# mine\n");
}

#[test]
fn secrets_in_the_environment_stay_there() {
    let mut stage = unconfigured();
    stage.set("OPENAI_API_KEY", API_KEY);
    stage.set("TELEGRAM_BOT_TOKEN", "1:canary");
    thinkd(&stage, "init --yes --no-check").ok();
    let text = private(&stage.path(USUAL));
    assert_has(&text, "model = \"openai/");
    assert_has(&text, "botToken = \"${TELEGRAM_BOT_TOKEN}\"");
    assert_lacks(text, "canary");
}

#[test]
fn at_a_terminal_secrets_are_hidden_and_a_bad_one_is_asked_for_again() {
    let stage = unconfigured();
    let mut init =
        Talk::at_terminal(&stage, &["init", "--telegram-api-root", stage.telegram.url()]);
    init.answer("Provider [", "mine");
    init.answer("Model [", "m1");
    init.answer("Its address", &format!("{}/v1", stage.model.url()));
    init.answer("API key [", API_KEY);
    init.expect("The model answers.");
    init.answer("telegram bot's token [", "1:canary");
    init.expect("BotFather");
    init.answer("telegram bot's token [", &format!(" {} ", stage.telegram.token()));
    init.answer("discord bot's token [", "");
    assert!(init.ended().success());
    assert_lacks(init.all(), "canary");
    assert_has(private(&stage.path(USUAL)), &format!("\"{}\"", stage.telegram.token()));
}
