//! Every place that shows spending reads the same ledger.

use super::*;

#[test]
fn the_footer_the_chat_the_report_and_the_metrics_agree() {
    let (fixture, daemon) = priced(0.02, json!({}));
    let [owner, guest] = [OWNER, 7].map(|user| fixture.telegram.direct(user));
    guest.ask("/usage on");
    (0..3).for_each(|_| assert_has(guest.ask("hi"), "about $0.02"));
    owner.ask("hi");

    let own = guest.ask("/cost");
    assert_has(&own, "today: $0.06 (45 tokens)\nYour cost this month: $0.06 (45 tokens)");
    assert_has(&own, "Your budget today: $0.06 of $1.00 used, $0.94 left");
    assert_lacks(own, "telegram:1");
    assert_has(owner.ask("/cost"), "this month:\nUser7 (telegram:7): $0.06 (45 tokens)\nUser1");
    assert_lacks(fixture.telegram.group(100, OWNER).ask("/cost"), "User7");

    let table = fixture.run(&["usage", "--by", "person"]).ok();
    let rows: Vec<_> = table.lines().collect();
    assert!(rows[1].starts_with("User7 (telegram:7)") && rows[1].ends_with("$0.06"), "{table}");
    assert!(rows[3].starts_with("total") && rows[3].ends_with("$0.08"), "{table}");
    let report = fixture.run(&["usage", "--by", "model", "--days", "1", "--json"]).json();
    assert_eq!(
        (&report["rows"][0]["key"], &report["total"]["costUsd"]),
        (&json!("fake/m1"), &json!(0.08))
    );
    assert_eq!(daemon.socket().call("usage.list", json!({}))["usage"][0]["costUsd"], 0.08);
    assert_has(daemon.get("/metrics").text, r#"thinkd_cost_usd_today{model="fake/m1"} 0.08"#);
    assert_has(fixture.run(&["usage", "--days", "0"]).failed(), "from 1 to 400");
}

#[test]
fn a_name_stays_text_in_csv() {
    let (fixture, _daemon) = priced(0.02, json!({}));
    let from = json!({"id": 7, "is_bot": false, "first_name": "=SUM(1,\"2\")"});
    let chat = fixture.telegram.direct(7);
    chat.post(UserMessage::new("/model plain hi").with(json!({"from": from})));
    chat.expect("ok");
    let csv = fixture.run(&["usage", "--by", "person", "--csv"]).ok();
    let row = csv.lines().nth(1).unwrap();
    assert!(row.starts_with(r#""telegram:7","'=SUM(1,""2"")",1,15,10,0,0,0,5,0,15,"#), "{row}");
    assert!(row.ends_with(','), "an unknown cost is empty: {row}");
}

#[test]
fn the_level_menu_shows_the_median_of_a_level_once_it_has_three_answers() {
    let (fixture, _daemon) = priced(0.02, json!({}));
    let chat = fixture.telegram.direct(OWNER);
    for answer in [15, 500] {
        fixture.model.next(say("Yes.").usage(10, 0, answer));
        chat.ask("/t high Is it?");
    }
    chat.ask("/t low Is it?");
    assert_lacks(chat.ask("/t"), "about");
    chat.ask("/t high Is it?");
    let menu = fixture.telegram.direct(7).ask("/t");
    let typical: Vec<_> = menu.lines().filter(|line| line.contains("about")).collect();
    assert!(
        matches!(typical[..], [high] if high.starts_with("high: ") && high.ends_with(" s, $0.04")),
        "{menu}"
    );
    chat.ask("/model plain");
    assert_lacks(chat.ask("/t"), "about");
}
