//! `thinkd init`.

use super::*;

fn flags(fixture: &Fixture, token: &str) -> String {
    let (model, telegram) = (fixture.model.url(), fixture.telegram.url());
    format!(
        "init --yes --model mine/m1 --base-url {model}/v1 --api-key {API_KEY} \
         --telegram-token {token} --telegram-api-root {telegram}"
    )
}

#[test]
fn flags_give_a_private_config_on_which_the_daemon_answers() {
    let fixture = unconfigured();
    thinkd(&fixture, &flags(&fixture, &fixture.telegram.token())).ok();
    let text = private(&fixture.path(USUAL));
    fixture.write(USUAL, text + "[gateway]\nport = 0\n");
    let daemon = fixture.start();
    daemon.address();
    assert_eq!(thinkd(&fixture, "agent -m hi -t high").ok(), "ok\n");
    assert_eq!(fixture.model.last().headers["authorization"], format!("Bearer {API_KEY}"));
    assert_has(fixture.telegram.direct(7).ask("hi"), "thinkd pairing approve");
}

#[test]
fn a_refused_key_or_token_writes_nothing() {
    let fixture = unconfigured();
    assert_has(thinkd(&fixture, &flags(&fixture, "1:canary")).failed(), "telegram");
    fixture.model.next(refuse(401, json!({})));
    assert_has(thinkd(&fixture, &flags(&fixture, &fixture.telegram.token())).failed(), "mine/m1");
    assert_has(thinkd(&fixture, "init -y --model gpt-5").failed(), "no built-in provider");
    assert_has(thinkd(&fixture, "init -y --model ollama").failed(), "as in ollama/MODEL");
    assert_has(piped(&fixture, "init", "").failed(), "--yes");
    assert!(!fixture.path(USUAL).exists());
}

#[test]
fn a_config_is_replaced_only_by_force_and_then_kept() {
    let fixture = unconfigured();
    fixture.write(USUAL, "# mine\n");
    assert_has(thinkd(&fixture, "init --yes").failed(), "--force");
    thinkd(&fixture, "init --yes --force").ok();
    assert_eq!(fs::read_to_string(fixture.path(format!("{USUAL}.1.old"))).unwrap(), "# mine\n");
}

#[test]
fn secrets_in_the_environment_stay_there() {
    let mut fixture = unconfigured();
    fixture.set("OPENAI_API_KEY", API_KEY);
    fixture.set("TELEGRAM_BOT_TOKEN", "1:canary");
    thinkd(&fixture, "init --yes --no-check").ok();
    let text = private(&fixture.path(USUAL));
    assert_has(&text, "model = \"openai/");
    assert_has(&text, "botToken = \"${TELEGRAM_BOT_TOKEN}\"");
    assert_lacks(text, "canary");
}

#[test]
fn at_a_terminal_secrets_are_hidden_and_a_bad_one_is_asked_for_again() {
    let fixture = unconfigured();
    let mut init = InteractiveProcess::at_terminal(
        &fixture,
        &["init", "--telegram-api-root", fixture.telegram.url()],
    );
    init.answer("Provider [", "mine");
    init.answer("Model [", "m1");
    init.answer("Its address", &format!("{}/v1", fixture.model.url()));
    fixture.model.next(refuse(401, json!({})));
    init.answer("API key [", "sk-canary-wrong");
    init.expect("rejected the API key");
    init.answer("API key [", API_KEY);
    init.expect("The model answers.");
    init.answer("telegram bot's token [", "1:canary");
    init.expect("BotFather");
    init.answer("telegram bot's token [", &format!(" {} ", fixture.telegram.token()));
    init.answer("discord bot's token [", "");
    assert!(init.ended().success());
    assert_lacks(init.all(), "canary");
    assert_has(private(&fixture.path(USUAL)), API_KEY);
    assert_has(private(&fixture.path(USUAL)), &format!("\"{}\"", fixture.telegram.token()));
}

#[test]
fn after_a_failed_check_an_empty_key_leads_back_to_the_provider() {
    let fixture = unconfigured();
    fixture.model.next(refuse(404, json!({})));
    let url = format!("{}/v1", fixture.model.url());
    let arguments = ["init", "--model", "mine/m0", "--base-url", &url, "--api-key", "k"];
    let mut init = InteractiveProcess::at_terminal(&fixture, &arguments);
    init.answer("API key [", "");
    init.expect("Provider [");
}

#[test]
fn an_address_without_its_scheme_is_asked_for_again() {
    let fixture = unconfigured();
    let mut init = InteractiveProcess::at_terminal(&fixture, &["init", "--model", "mine/m1"]);
    init.answer("Its address", "127.0.0.1:1/v1");
    init.expect("must start with http://");
    init.answer("Its address", &format!("{}/v1", fixture.model.url()));
    init.expect("API key");
}
