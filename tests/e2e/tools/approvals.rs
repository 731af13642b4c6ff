//! Commands wait for an owner.

use std::fs;

use super::*;

fn only_an_owner_decides(fixture: &Fixture, platform: &dyn Platform) {
    let (guest, owner) = (platform.group(50, GUEST), platform.group(50, OWNER));
    fixture.model.next(exec("echo ran >> runs")).next(say("Finished."));
    guest.say(&format!("{} go", platform.mention()));
    let request = guest.expect("echo ran >> runs");
    assert_eq!(request.labels(), ["Allow", "Always", "Deny"]);

    guest.tap(&request, "Allow");
    platform.called(&|call| call.text.contains("Only an owner"));
    assert!(!fixture.path("work/runs").exists());

    owner.tap(&request, "Allow");
    owner.saw(CallKind::Send, "Finished.");
    owner.tap(&request, "Allow");
    platform.called(&|call| call.text.contains("expired"));
    assert_eq!(fs::read_to_string(fixture.path("work/runs")).unwrap(), "ran\n");
}

#[test]
fn on_telegram_only_an_owner_decides() {
    let (fixture, _daemon) = open(json!({"tools": {"allow": ["exec"]}}));
    only_an_owner_decides(&fixture, &fixture.telegram);
}

#[test]
fn on_discord_only_an_owner_decides() {
    let (fixture, _daemon) =
        open(json!({"tools": {"allow": ["exec"]}, "channels": {"discord": {"streaming": "off"}}}));
    only_an_owner_decides(&fixture, &fixture.discord);
}

#[test]
fn on_the_gateway_only_an_admin_decides() {
    let (fixture, daemon) = open(json!({}));
    let mut admin = daemon.socket();
    fixture.model.next(exec("echo $((6 * 7))"));
    admin.call("chat.send", json!({"sessionKey": "main", "message": "go", "idempotencyKey": "1"}));
    admin.event("approvals.changed", |_| true);
    let request = &admin.call("approvals.list", json!({}))["approvals"][0];
    assert_eq!(request["command"], "echo $((6 * 7))");
    let verdict = json!({"id": request["id"], "allow": true});

    let mut writer = Socket::open(&daemon.address(), &[]).unwrap();
    writer.connect(GATEWAY_TOKEN, &["operator.write"]).unwrap();
    let refusal = writer.request("approvals.decide", verdict.clone()).unwrap_err();
    assert_eq!(refusal["code"], "FORBIDDEN");
    assert_eq!(fixture.model.count(), 1);

    admin.call("approvals.decide", verdict);
    assert_has(fixture.model.request(1).question(), "42\n");
}

#[test]
fn a_guest_s_command_is_put_to_the_owner_who_may_deny_it() {
    let (fixture, _daemon) = open(json!({"tools": {"allow": ["exec"]}}));
    let (guest, owner) = (fixture.telegram.direct(GUEST), fixture.telegram.direct(OWNER));
    fixture.model.next(exec("touch made"));
    guest.say("go");
    let request = owner.expect("touch made");
    assert_has(&request.text, "User7 (telegram:7)");
    owner.tap(&request, "Deny");
    guest.expect("Exec failed: an owner refused");
    assert_has(fixture.model.request(1).question(), "did not run");
    assert!(!fixture.path("work/made").exists());
}

#[test]
fn a_request_expires() {
    let (fixture, _daemon) = open(json!({"tools": {"exec": {"askTimeoutSec": 1}}}));
    let owner = fixture.telegram.direct(OWNER);
    fixture.model.next(exec("touch made"));
    owner.say("go");
    let request = owner.expect("touch made");
    owner.expect("not approved in time");
    owner.tap(&request, "Allow");
    fixture.telegram.called(&|call| call.text.contains("expired"));
    assert!(!fixture.path("work/made").exists());
}

#[test]
fn a_request_ends_with_its_turn_or_its_daemon() {
    for killed in [false, true] {
        let (fixture, mut daemon) = open(json!({}));
        let owner = fixture.telegram.direct(OWNER);
        fixture.model.next(exec("touch made"));
        owner.say("go");
        let request = owner.expect("touch made");
        if killed {
            daemon.restart();
        } else {
            owner.say("/stop");
        }
        fixture.model.always(|_| say("Afterwards."));
        owner.say("and now?");
        owner.expect("Afterwards.");
        owner.tap(&request, "Allow");
        fixture.telegram.called(&|call| call.text.contains("expired"));
        assert!(!fixture.path("work/made").exists());
    }
}

#[test]
fn the_allow_list_spares_the_question_only_for_a_plain_command() {
    let (fixture, _daemon) = open(json!({"tools": {"exec": {"allowlist": ["cat *"]}}}));
    let owner = fixture.telegram.direct(OWNER);
    assert_eq!(result_of(&fixture, owner, exec("cat list.txt")), "oat milk");
    fixture.model.next(exec("cat list.txt; touch made"));
    assert_has(owner.ask("go"), "Run this command");
}

#[test]
fn always_covers_the_exact_command_across_a_restart_until_it_is_revoked() {
    let (fixture, mut daemon) = open(json!({}));
    let owner = fixture.telegram.direct(OWNER);
    let is_asked = |command: &str, button: &str, answer: &str| {
        fixture.model.next(exec(command)).next(say(answer));
        owner.say("go");
        let request = owner.expect(&format!("\n\n{command}"));
        owner.tap(&request, button);
        owner.expect(answer);
        request.labels().join(" ")
    };
    is_asked("echo one", "Always", "First.");
    daemon.terminate();
    daemon.restart();
    assert_has(result_of(&fixture, owner, exec("echo one")), "one");
    is_asked("echo one two", "Deny", "Second.");

    daemon.reloaded(|| fixture.configure(json!({"tools": {"exec": {"ask": "always"}}})));
    assert_eq!(is_asked("echo one", "Allow", "Third."), "Allow Deny");
    daemon.reloaded(|| fixture.configure(json!({"tools": {"exec": {"ask": "on-miss"}}})));

    assert_has(fixture.run(&["approvals"]).ok(), "echo one");
    let listed = daemon.socket().call("approvals.standing", json!({}));
    let [only] = items(&listed["approvals"]) else { panic!("{listed}") };
    let revoke = ["approvals", "revoke", only["id"].as_str().unwrap()];
    fixture.run(&revoke).ok();
    assert_has(fixture.run(&revoke).failed(), "no standing approval");
    is_asked("echo one", "Deny", "Fourth.");
}

#[test]
fn only_an_owner_lists_and_revokes_standing_approvals_and_only_in_private() {
    let (fixture, _daemon) = open(json!({}));
    let (owner, guest) = (fixture.telegram.direct(OWNER), fixture.telegram.direct(GUEST));
    fixture.model.next(exec("echo one")).next(say("Finished."));
    owner.say("go");
    owner.tap(&owner.expect("echo one"), "Always");
    owner.expect("Finished.");
    owner.say("/approvals");
    let list = owner.expect("1. exec: echo one");

    let id = list.text.split(['[', ']']).nth(1).unwrap();
    assert_has(guest.ask(&format!("/approvals revoke {id}")), "Only an owner");
    assert_has(fixture.telegram.group(50, OWNER).ask("/approvals"), "direct chat");
    for reply in ["No longer always allowed: echo one", "Nothing with that id"] {
        owner.tap(&list, "Revoke 1");
        owner.expect(reply);
    }
    assert_eq!(owner.ask("/approvals"), "Nothing is always allowed.");
    fixture.model.next(exec("echo one"));
    assert_has(owner.ask("go"), "Run this command");
}

#[test]
fn always_also_allows_the_same_command_that_is_waiting_elsewhere() {
    let (fixture, daemon) = open(json!({}));
    let (owner, mut page) = (fixture.telegram.direct(OWNER), daemon.socket());
    fixture.model.next(exec("echo one")).next(exec("echo one"));
    owner.say("go");
    let request = owner.expect("echo one");
    page.call("chat.send", json!({"message": "go"}));
    eventually("both requests", || {
        (items(&page.call("approvals.list", json!({}))["approvals"]).len() == 2).then_some(())
    });
    owner.tap(&request, "Always");
    page.event("chat", |it| it["state"] == "final" && it["sessionKey"] == "agent:main:main");
}
