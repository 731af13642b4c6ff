//! A store with something of every kind in it stays whole: across versions, and between backends.

use std::{fs, thread::sleep, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{harness::*, postgres::Postgres};

/// The folder `state/store` as version 0.1.0 left it after [`fill`], before that sent a photo. It
/// is never written again.
const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores/format-1.tar.gz");
/// The same with the photo, and beside it `export.jsonl` and `postgres.sql` with the same content.
const FORMAT_1_WITH_PHOTO: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores/format-1-photo.tar.gz");
/// The folder `state/store` as version 0.2.0 left it after [`fill`].
const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores/format-2.tar.gz");
const GUEST: u64 = 7;
const PHOTO: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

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
    let photo = BASE64_STANDARD.decode(PHOTO).unwrap();
    guest.post(UserMessage::new("A dot").with_file("dot.png", "image/png", &photo));
    guest.next();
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

fn assert_whole_with_photo(fixture: &Fixture) {
    assert_whole(fixture);
    assert_has(fixture.model.request(0).body.to_string(), PHOTO);
}

/// Finds every pairing, note, job and counter of the old export in the store.
fn assert_same_values(fixture: &Fixture) {
    let old = fs::read_to_string(fixture.path("export.jsonl")).unwrap();
    let new = fixture.run(&["sessions", "export"]).ok();
    let [old, new] = [&old, &new].map(|text| {
        text.lines().filter(|line| line.starts_with(r#"{"value""#)).collect::<Vec<_>>()
    });
    assert!(old.iter().any(|line| line.contains("usage/")));
    assert_eq!(old, new);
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
    assert_whole_with_photo(&new);
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let fixture = fixture();
    unpack(&fixture, FORMAT_1);
    assert_whole(&fixture);
}

#[test]
fn a_store_of_format_2_opens_whole() {
    let fixture = fixture();
    unpack(&fixture, FORMAT_2);
    assert_whole_with_photo(&fixture);
}

#[test]
fn the_migration_from_format_1_survives_kills_and_removes_the_old_files() {
    let fixture = fixture();
    unpack(&fixture, FORMAT_1_WITH_PHOTO);
    assert_has(fixture.run(&["store", "check"]).ok(), "intact");
    assert_same_values(&fixture);
    fixture.run(&["doctor"]);
    fixture.model.forget();
    let old_settings = fixture.path("state/store/conf");
    assert!(old_settings.exists());
    let mut delay = Duration::from_millis(2);
    while old_settings.exists() {
        assert!(delay < Duration::from_secs(30), "the migration does not finish");
        let mut daemon = Daemon::spawn(fixture.thinkd(&["store", "compact"]));
        sleep(delay);
        daemon.kill();
        delay = delay * 5 / 4;
    }
    assert_eq!(fs::read_to_string(fixture.path("state/store/format")).unwrap(), "2\n");
    assert!(!fixture.path("state/store/db").exists());
    assert_same_values(&fixture);
    assert_whole_with_photo(&fixture);
}

#[test]
fn an_export_or_a_salvage_of_format_1_is_imported_whole() {
    for file in ["export.jsonl", "salvaged.jsonl"] {
        let fixture = fixture();
        unpack(&fixture, FORMAT_1_WITH_PHOTO);
        assert_has(fixture.run(&["store", "salvage", "salvaged.jsonl"]).ok(), "Nothing is missing");
        fs::remove_dir_all(fixture.path("state")).unwrap();
        fixture.run(&["sessions", "import", file]).ok();
        assert_same_values(&fixture);
        assert_whole_with_photo(&fixture);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_of_format_1_is_migrated_once_its_replicas_are_gone() {
    let (fixture, database) = (fixture(), Postgres::start());
    fixture.configure(json!({"store": {"url": database.url()}}));
    unpack(&fixture, FORMAT_1_WITH_PHOTO);
    database.sql(&fs::read_to_string(fixture.path("postgres.sql")).unwrap());
    database.sql("INSERT INTO thinkd_replicas VALUES ('old', 1, now() + interval '1 day')");
    assert_has(fixture.run(&["store", "check"]).failed(), "stop all its replicas");
    database.sql("DELETE FROM thinkd_replicas");
    assert_same_values(&fixture);
    assert_eq!(database.sql("SELECT count(*) FROM thinkd_attachments"), "1");
    assert_whole_with_photo(&fixture);
}

fn unpack(fixture: &Fixture, archive: &str) {
    Output::of(fixture.command("tar", &["-xzf", archive, "--no-same-owner"]), "").ok();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn export_and_import_move_everything_to_postgres_and_back() {
    let (first, middle, last, database) = (fixture(), fixture(), fixture(), Postgres::start());
    middle.configure(json!({"store": {"url": database.url()}}));
    unpack(&first, FORMAT_1_WITH_PHOTO);
    for (from, to) in [(&first, &middle), (&middle, &last)] {
        let export = from.run(&["sessions", "export"]).ok();
        Output::of(to.thinkd(&["sessions", "import", "-"]), &export).ok();
    }
    assert_whole_with_photo(&middle);
    assert_whole_with_photo(&last);
}

#[test]
fn the_token_counters_of_format_1_still_count_and_show() {
    let mut fixture = fixture();
    unpack(&fixture, FORMAT_1);
    let export = fixture.run(&["sessions", "export"]).ok();
    let day: jiff::civil::Date = export.split_once("spent/").unwrap().1[..10].parse().unwrap();
    let noon: jiff::Timestamp = format!("{day}T12:00Z").parse().unwrap();
    let clock = fixture.write("clock", noon.as_millisecond().to_string());
    fixture.set("THINKD_CLOCK", clock.display());
    fixture
        .configure(json!({"agents": {"defaults": {"budget": {"dailyTokens": {"total": 9000}}}}}));
    fixture.model.always(|request| say(&request.last_line()));
    let daemon = fixture.start();
    let guest = fixture.telegram.direct(GUEST);
    guest.expect("Second");
    let report = fixture.run(&["usage", "--by", "person", "--json"]).json();
    let old = items(&report["rows"]).iter().find(|row| row["key"] == "").unwrap();
    assert_eq!(json!([old["used"]["tokens"], old["used"]["costUsd"]]), json!([60, null]));
    let total = &report["total"]["tokens"];
    assert_has(guest.ask("/status"), &format!("Everyone's budget today: {total} of 9,000"));
    let listed = daemon.socket().call("usage.list", json!({}));
    let tokens = items(&listed["usage"]).iter().map(|row| row["tokens"].as_u64().unwrap());
    assert_eq!(*total, tokens.sum::<u64>());
}
