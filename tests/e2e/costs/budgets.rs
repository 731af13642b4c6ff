//! A budget is checked before every call.

use super::*;

#[test]
fn a_tool_loop_ends_at_the_budget_and_tries_no_fallback() {
    let model = json!({"primary": "fake/m1", "fallbacks": ["fake/plain"]});
    let defaults = json!({"model": model, "budget": {"monthlyUsd": {"perSender": 0.05}}});
    let (fixture, mut daemon) = priced(0.02, json!({"agents": {"defaults": defaults}}));
    fixture.model.always(|_| tool("memory", json!({"action": "save", "text": "Again"})));
    let chat = fixture.telegram.direct(7);
    assert_has(chat.ask("Loop"), "Your monthly budget of $0.05 is used up.");
    daemon.restart();
    chat.say("/cost");
    chat.expect("Your budget this month: $0.06 of $0.05 used, $0.00 left");
    assert_has(chat.ask("More"), "first of next month");
    assert_eq!(fixture.model.count(), 3);
}

#[test]
fn a_running_call_counts_and_so_does_one_that_is_stopped_before_any_output() {
    let (fixture, _daemon) = with_budget(0.0, json!({"dailyTokens": {"perSender": 1000}}));
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(Script::default().hold(&gate).say("Never sent."));
    chat.say(&"word ".repeat(800));
    gate.reached();
    assert_has(fixture.telegram.group(100, 7).ask_bot("Meanwhile"), "Your daily budget");
    assert_eq!(chat.ask("/stop"), "Stopped.");
    assert_has(chat.ask("Afterwards"), "Your daily budget");
    assert_eq!(fixture.model.count(), 1);
}

#[test]
fn a_default_per_sender_counts_all_agents_and_an_agents_own_only_that_agent() {
    let limit = |dollars| json!({"dailyUsd": {"perSender": dollars}});
    let bind =
        |agent, group| json!({"agentId": agent, "match": {"peer": {"kind": "group", "id": group}}});
    let (fixture, _daemon) = priced(
        0.02,
        json!({
            "agents": {
                "defaults": {"budget": limit(0.04)},
                "entries": {"main": {}, "second": {}, "own": {"budget": limit(0.01)}},
            },
            "bindings": [bind("second", "-100"), bind("own", "-200")],
        }),
    );
    let [second, own] = [100, 200].map(|group| fixture.telegram.group(group, 7));
    assert_eq!([fixture.telegram.direct(7).ask("hi"), second.ask_bot("hi")], ["ok", "ok"]);
    assert_has(fixture.telegram.direct(7).ask("hi"), "budget of $0.04");
    assert_eq!(own.ask_bot("hi"), "ok");
    assert_has(own.ask_bot("hi"), "budget of $0.01");
}

#[test]
fn guests_leave_a_tenth_to_the_owner_who_is_warned_once_at_each_mark() {
    let (fixture, mut daemon) = with_budget(0.1, json!({"dailyUsd": {"total": 1}}));
    let [owner, guest] = [OWNER, 7].map(|user| fixture.telegram.direct(user));
    (0..8).for_each(|_| assert_eq!(guest.ask("hi"), "ok"));
    owner.expect("daily budget of $1.00 has reached 80%");
    assert!(daemon.terminate().success());
    daemon.restart();
    assert_eq!(guest.ask("hi"), "ok");
    assert_has(guest.ask("hi"), "apart from a reserve for its owners");
    assert_eq!(fixture.telegram.group(100, OWNER).ask_bot("hi"), "ok");
    owner.expect("has reached 100%");
    assert_has(owner.ask("hi"), "This bot's daily budget of $1.00 is used up. It resets");
    assert_eq!(owner.texts().len(), 3);
}

#[test]
fn only_the_public_has_a_budget_by_default() {
    let (fixture, _daemon) =
        priced(4.0, json!({"channels": {"telegram": {"allowFrom": ["*", 5]}}}));
    let ask = |user| fixture.telegram.direct(user).ask("hi");
    assert_eq!([OWNER, OWNER, 5, 5, 7].map(ask), ["ok"; 5]);
    assert_has(ask(7), "Your daily budget of $1.00 is used up.");
    assert_eq!([8, 9].map(ask), ["ok"; 2]);
    assert_has(fixture.telegram.group(100, 10).ask_bot("hi"), "public daily budget of $10.00");
    fixture.telegram.direct(OWNER).expect("has reached 100%: the public has spent $12.00");
    assert_eq!(ask(5), "ok");
}

#[test]
fn doctor_warns_only_if_no_budget_limits_the_public_on_a_model() {
    let closed = json!({"dmPolicy": "pairing", "groupPolicy": "allowlist"});
    let budget = |budget| json!({"agents": {"defaults": {"budget": budget}}});
    let fixture = Fixture::new(json!({"channels": {"telegram": closed}}));
    for (patch, warns) in [
        (json!({}), false),
        (json!({"channels": {"telegram": {"groups": {"-5": {"allowFrom": [7]}}}}}), false),
        (json!({"channels": {"telegram": {"groups": {"-6": {}}}}}), true),
        (budget(json!({"dailyUsd": {"total": 5}})), true),
        (budget(json!({"dailyTokens": {"total": 5000}})), false),
    ] {
        fixture.configure(patch.clone());
        let report = fixture.run(&["doctor"]).stdout;
        assert_eq!(report.contains("its price is unknown"), warns, "{patch}: {report}");
    }
}

#[test]
fn a_negative_budget_is_rejected() {
    let budget = json!({"dailyUsd": {"total": -1}});
    let fixture = Fixture::new(json!({"agents": {"defaults": {"budget": budget}}}));
    let error = fixture.run(&["config", "check"]).failed();
    assert_has(&error, "agents.defaults.budget.dailyUsd.total");
    assert_has(&error, "0 or more");
}
