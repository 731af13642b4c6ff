//! A store with something of every kind in it stays whole: across versions, and between backends.

use crate::{harness::*, postgres::Postgres};

/// The folder `state/store` as version 0.1.0 left it after [`fill`]. It is never written again.
const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores/format-1.tar.gz");
const GUEST: u64 = 7;

fn fixture() -> Fixture {
    Fixture::new(json!({"channels": {"telegram": {"dmPolicy": "pairing", "streaming": "off"}}}))
}

/// The update that tells the guest's word, which is delivered once more later.
fn tell_word(fixture: &Fixture) {
    fixture.telegram.count_from(500);
    fixture.telegram.direct(GUEST).say("My word is maple");
}

/// Runs a daemon, and kills it with a turn running, another waiting and a reply unsent.
fn fill(fixture: &Fixture) {
    let _daemon = fixture.start();
    let [owner, guest] = [OWNER, GUEST].map(|user| fixture.telegram.direct(user));
    guest.ask("hi");
    owner.tap(&owner.next(), "Approve");
    guest.expect("approved");
    owner.expect("is approved");

    guest.ask("/model wide /t xhigh");
    fixture.telegram.group(100, OWNER).topic(5).ask("/t off");
    fixture.model.next(tool("memory", json!({"action": "save", "text": "My cat is called Miso"})));
    fixture.model.next(think("A tree.").say("Maple it is."));
    tell_word(fixture);
    guest.expect("Maple it is.");
    let job = json!({"action": "add", "at": "2099-01-01T09:00", "message": "Water the ferns"});
    fixture.model.next(tool("cron", job));
    owner.ask("Remind me");

    let gate = Gate::new();
    fixture.model.next(think("Hm.").hold(&gate));
    guest.say("First");
    guest.say("/t low Second");
    gate.reached();
    fixture.telegram.fail_next(CallKind::Send, Failure::Hang);
    owner.say("/t minimal");
    owner.saw(CallKind::Send, "minimal");
    fixture.telegram.confirmed();
}

/// Starts a daemon among new fakes, and finds all that [`fill`] left.
fn assert_whole(fixture: &Fixture) {
    fixture
        .model
        .always(|request| say(&format!("{} at {}", request.last_line(), request.effort())));
    let _daemon = fixture.start();
    let [owner, guest] = [OWNER, GUEST].map(|user| fixture.telegram.direct(user));
    assert_eq!(owner.expect("minimal").text, "Thinking level set to minimal.");
    guest.expect("Second");
    assert_eq!(guest.texts(), ["First at xhigh", "Second at low"]);
    assert_has(fixture.model.last().text(), "My word is maple");
    assert_has(fixture.model.last().text(), "Maple it is.");

    tell_word(fixture);
    fixture.telegram.count_from(1000);
    assert_has(guest.ask("/status"), "fake/wide");
    guest.ask("/new");
    assert_eq!(guest.ask("And my cat?"), "And my cat? at xhigh");
    assert_has(fixture.model.last().text(), "Miso");
    assert_has(fixture.telegram.group(100, OWNER).topic(5).ask("/status"), "Thinking level: off");

    fixture.model.next(tool("cron", json!({"action": "list"})));
    owner.ask("My reminders?");
    assert_has(fixture.model.last().question(), "Water the ferns");
    assert_has(fixture.model.last().question(), "2099");
}

/// `THINKD_TEST_KEEP_STORE` names an archive to keep the store in, for a new format's test.
#[test]
fn a_store_of_this_version_opens_whole() {
    let (old, new) = (fixture(), fixture());
    fill(&old);
    let archive = std::env::var_os("THINKD_TEST_KEEP_STORE").map_or(old.path("kept"), Into::into);
    let archive = archive.to_str().unwrap();
    Output::of(old.command("tar", &["-czf", archive, "state/store"]), "").ok();
    unpack(&new, archive);
    assert_whole(&new);
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let fixture = fixture();
    unpack(&fixture, FORMAT_1);
    assert_whole(&fixture);
}

fn unpack(fixture: &Fixture, archive: &str) {
    Output::of(fixture.command("tar", &["-xzf", archive, "--no-same-owner"]), "").ok();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn export_and_import_move_everything_to_postgres_and_back() {
    let (first, middle, last, database) = (fixture(), fixture(), fixture(), Postgres::start());
    middle.configure(json!({"store": {"url": database.url()}}));
    unpack(&first, FORMAT_1);
    for (from, to) in [(&first, &middle), (&middle, &last)] {
        let export = from.run(&["sessions", "export"]).ok();
        Output::of(to.thinkd(&["sessions", "import", "-"]), &export).ok();
    }
    assert_whole(&middle);
    assert_whole(&last);
}
