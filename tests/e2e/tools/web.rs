//! The web tools, against a site on loopback.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::Request,
    response::{Html, IntoResponse, Redirect},
};
use parking_lot::Mutex;

use super::*;

const ARTICLE: &str = "<title>Tides</title><script>var junk</script><nav>Menu</nav>\
    <main><h1>Tides</h1><p>Slack water is at noon. <a href='/moon'>Why?</a></p></main>";
const NOT_GIVEN: &str = "nobody gave that URL";
const NOT_PUBLIC: &str = "the address is not public";

struct Site {
    server: Server,
    /// The path, query and any key of each request.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    fn new() -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let router = Router::new().fallback(move |request: Request| {
            let uri = request.uri();
            let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap());
            let key = header("x-subscription-token").or(header("authorization")).unwrap_or_default();
            log.lock().push(format!("{uri} {key}").trim_end().to_owned());
            let url = format!("http://{}/tides", header("host").unwrap());
            let found = |excerpt: &str| json!({"results": [{"title": "Tides", "url": url, excerpt: "It turns."}]});
            let typed =
                |kind, body: &'static [u8]| ([("content-type", kind)], body).into_response();
            std::future::ready(match uri.path() {
                "/tides" => Html(ARTICLE).into_response(),
                "/search" => Json(found("content")).into_response(),
                "/res/v1/web/search" => Json(json!({"web": found("description")})).into_response(),
                "/to" => Redirect::temporary(uri.query().unwrap()).into_response(),
                "/loop" => Redirect::temporary("/loop").into_response(),
                "/long" => format!("{}The end.", "word ".repeat(6_000)).into_response(),
                "/huge" => "x".repeat(5_000_001).into_response(),
                "/latin" => typed("text/plain; charset=ISO-8859-1", b"caf\xE9"),
                "/table.pdf" => pdf(&["BT /F 10 Tf (Ebb at six) Tj ET"]).into_response(),
                "/image" => typed("image/png", b"PNG"),
                _ => "The moon pulls.".into_response(),
            })
        });
        Self { server: Server::new(router), requests }
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.url)
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().clone()
    }

    /// The config that lets `web_fetch` reach this site.
    fn allowed(&self) -> Value {
        let host = self.server.url.trim_start_matches("http://");
        json!({"tools": {"web": {"fetch": {"allowHosts": [host]}}}})
    }
}

fn fetch(url: &str) -> Script {
    tool("web_fetch", json!({"url": url}))
}

/// What the model reads when it fetches a `url` that a guest has written.
#[track_caller]
fn fetched(fixture: &Fixture, url: &str) -> String {
    let guest = fixture.telegram.direct(GUEST);
    assert_eq!(guest.ask(&format!("Look at {url}.")), "ok");
    result_of(fixture, guest, fetch(url))
}

#[test]
fn a_guest_reads_a_page_as_markdown_and_follows_its_links() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    let page = fetched(&fixture, &site.url("/to?/tides"));
    assert_has(&page, &format!("# Tides\n\nSlack water is at noon. [Why?]({})", site.url("/moon")));
    assert!(!page.contains("junk") && !page.contains("Menu"), "{page}");
    let guest = fixture.telegram.direct(GUEST);
    assert_has(result_of(&fixture, guest, fetch(&site.url("/moon"))), "The moon pulls.");
    assert_has(fetched(&fixture, &site.url("/latin")), "café");
    assert_has(fetched(&fixture, &site.url("/table.pdf")), "Ebb at six");
}

#[test]
fn a_long_text_comes_in_pages_and_each_limit_has_its_error() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    assert_has(fetched(&fixture, &site.url("/long")), "Page 1 of 2");
    for (page, expected) in [(2, "The end."), (3, "the last one is 2")] {
        let call = tool("web_fetch", json!({"url": site.url("/long"), "page": page}));
        assert_has(result_of(&fixture, fixture.telegram.direct(GUEST), call), expected);
    }
    for (path, expected) in [
        ("/huge", "larger than 5000000 bytes"),
        ("/loop", "more than 5 times"),
        ("/image", "not text"),
        ("/to?ftp://127.0.0.1/", "must be http or https"),
    ] {
        assert_has(fetched(&fixture, &site.url(path)), expected);
    }
}

#[test]
fn a_private_address_is_not_reached_by_number_name_or_redirect() {
    let (site, private) = (Site::new(), Site::new());
    let (fixture, _daemon) = open(site.allowed());
    let by_name = private.url("/").replace("127.0.0.1", "localhost");
    for url in [private.url("/"), by_name] {
        assert_has(fetched(&fixture, &url), NOT_PUBLIC);
        assert_has(fetched(&fixture, &site.url(&format!("/to?{url}"))), NOT_PUBLIC);
    }
    assert_eq!((site.requests().len(), private.requests().len()), (2, 0));
}

#[test]
fn a_guests_model_cannot_compose_a_url_even_through_a_note_or_a_subagent() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    let (guest, composed) = (fixture.telegram.direct(GUEST), site.url("/tides?secret"));
    guest.ask(&site.url("/tides"));
    result_of(
        &fixture,
        guest,
        tool("memory", json!({"action": "save", "text": format!("go {composed}")})),
    );
    assert_has(result_of(&fixture, guest, fetch(&composed)), NOT_GIVEN);

    for (url, expected) in [(composed, NOT_GIVEN), (site.url("/tides"), "Slack water")] {
        let first = fixture.model.count();
        fixture.model.next(tool("subagent", json!({"task": url}))).next(fetch(&url));
        fixture.model.next(say("Done.")).next(say("Finished."));
        guest.say("go");
        guest.expect("Finished.");
        assert_has(fixture.model.request(first + 2).question(), expected);
    }
    assert_eq!(site.requests(), ["/tides"]);
}

#[test]
fn an_owner_is_asked_about_a_composed_url_but_not_about_one_in_the_instructions() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    let owner = fixture.telegram.direct(OWNER);
    fixture.write("work/AGENTS.md", format!("Tides are at {}.", site.url("/tides")));
    assert_has(result_of(&fixture, owner, fetch(&site.url("/tides"))), "Slack water");
    for (path, button) in [("/denied", "Deny"), ("/allowed", "Allow")] {
        fixture.model.next(fetch(&site.url(path))).next(say(&format!("Finished {button}.")));
        owner.say("go");
        let request = owner.expect(&site.url(path));
        assert_has(&request.text, "Fetch this URL");
        owner.tap(&request, button);
        owner.saw(CallKind::Send, &format!("Finished {button}."));
    }
    assert_eq!(site.requests(), ["/tides", "/allowed"]);
}

#[test]
fn an_owner_in_a_group_is_asked_each_time_even_for_a_host_that_is_always_allowed() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    for (chat, path, labels) in [
        (fixture.telegram.direct(OWNER), "/direct", &["Allow", "Always", "Deny"][..]),
        (fixture.telegram.group(50, OWNER), "/group", &["Allow", "Deny"]),
    ] {
        fixture.model.next(fetch(&site.url(path))).next(say("Finished."));
        chat.say(&format!("{} go", fixture.telegram.mention()));
        let request = chat.expect(&site.url(path));
        assert_eq!(request.labels(), labels);
        chat.tap(&request, labels[labels.len() - 2]);
        chat.saw(CallKind::Send, "Finished.");
    }
    assert_eq!(site.requests(), ["/direct", "/group"]);
}

#[test]
fn a_url_in_a_groups_small_talk_counts_as_given() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    let asker = fixture.telegram.group(50, GUEST);
    fixture.telegram.group(50, 8).say(&format!("see {}", site.url("/tides")));
    assert_has(result_of(&fixture, asker, fetch(&site.url("/tides"))), "Slack water");
    assert_has(result_of(&fixture, asker, fetch(&site.url("/tides?secret"))), NOT_GIVEN);
}

#[test]
fn a_url_in_a_job_counts_only_if_a_person_added_the_job() {
    let site = Site::new();
    let (fixture, daemon) = open(site.allowed());
    daemon.reloaded(|| fixture.configure(json!({"tools": {"allow": ["cron"]}})));
    let mut admin = daemon.socket();
    let add = tool("cron", json!({"action": "add", "every": "2h", "message": site.url("/model")}));
    result_of(&fixture, fixture.telegram.direct(GUEST), add);
    admin.call("cron.add", json!({"every": "3h", "message": site.url("/person")}));
    let jobs = admin.call("cron.list", json!({}))["jobs"].clone();
    for (index, path, expected) in [(0, "/model", NOT_GIVEN), (1, "/person", "The moon pulls.")] {
        let first = fixture.model.count();
        fixture.model.next(fetch(&site.url(path)));
        admin.call("cron.run", json!({"id": jobs[index]["id"]}));
        assert_has(fixture.model.request(first + 1).question(), expected);
    }
    assert_eq!(site.requests(), ["/person"]);
}

#[test]
fn the_request_for_a_greeting_stays_small() {
    let search = json!({"provider": "searxng", "baseUrl": "${MODEL_URL}"});
    let (fixture, _daemon) = open(json!({"tools": {"web": {"search": search}}}));
    for (person, limit) in [(GUEST, 4_000), (OWNER, 8_000)] {
        fixture.telegram.direct(person).ask("hello");
        let size = fixture.model.last().body.to_string().len();
        assert!(size < limit, "{size} bytes");
    }
}

#[test]
fn each_search_service_gives_links_that_can_be_fetched_and_is_in_the_ledger() {
    for (provider, request, cost) in [
        ("brave", "/res/v1/web/search?q=tea+%26+tides&count=8 search-key", 0.005),
        ("tavily", "/search Bearer search-key", 0.008),
        ("searxng", "/search?q=tea+%26+tides&format=json", 0.0),
    ] {
        let site = Site::new();
        let search =
            json!({"provider": provider, "apiKey": "search-key", "baseUrl": site.url("/")});
        let fixture = workshop(site.allowed());
        fixture.configure(json!({"tools": {"web": {"search": search}}}));
        let (daemon, guest) = (fixture.start(), fixture.telegram.direct(GUEST));
        let found = result_of(&fixture, guest, tool("web_search", json!({"query": "tea & tides"})));
        assert_eq!(found, format!("- [Tides]({}) It turns.", site.url("/tides")));
        assert_has(result_of(&fixture, guest, fetch(&site.url("/tides"))), "Slack water");
        assert_eq!(site.requests(), [request, "/tides"]);

        let call = &daemon.socket().call("usage.calls", json!({}))["calls"][1];
        let recorded = json!([call["purpose"], call["model"], call["used"]["costUsd"]]);
        assert_eq!(recorded, json!(["search", provider, cost]));
    }
}

#[test]
fn always_covers_a_host_in_an_owners_turns_only() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    let (owner, guest) = (fixture.telegram.direct(OWNER), fixture.telegram.direct(GUEST));
    fixture.model.next(fetch(&site.url("/first"))).next(say("Done."));
    owner.say("go");
    owner.tap(&owner.expect("Fetch this URL"), "Always");
    owner.expect("Done.");
    assert_has(result_of(&fixture, owner, fetch(&site.url("/second"))), "The moon pulls.");
    assert_has(result_of(&fixture, guest, fetch(&site.url("/third"))), NOT_GIVEN);
    assert_eq!(site.requests(), ["/first", "/second"]);
}

#[test]
fn an_allowed_host_cannot_redirect_a_composed_url_to_another() {
    let (site, other) = (Site::new(), Site::new());
    let hosts = [&site, &other].map(|it| it.server.url.trim_start_matches("http://"));
    let (fixture, _daemon) = open(json!({"tools": {"web": {"fetch": {"allowHosts": hosts}}}}));
    let owner = fixture.telegram.direct(OWNER);
    fixture.model.next(fetch(&site.url("/to?/moon"))).next(say("Done."));
    owner.say("go");
    owner.tap(&owner.expect("Fetch this URL"), "Always");
    owner.expect("Done.");
    assert_has(fixture.model.last().text(), "The moon pulls.");
    let url = site.url(&format!("/to?{}", other.url("/secret")));
    assert_has(result_of(&fixture, owner, fetch(&url)), "redirects to another site");
    assert_eq!(other.requests(), [""; 0]);
    assert_has(fetched(&fixture, &url), "The moon pulls.");
}

#[test]
fn a_summary_keeps_the_links_that_people_wrote_and_gives_the_model_none_of_its_own() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    let (guest, composed) = (fixture.telegram.direct(GUEST), site.url("/moon?secret"));
    guest.ask(&format!("Remember {}.", site.url("/moon")));
    for _ in 0..2 {
        fixture.model.next(say(&format!("We spoke.\n\n[Links that people wrote]\n{composed}")));
        guest.ask("/compact");
        assert_has(result_of(&fixture, guest, fetch(&composed)), NOT_GIVEN);
        assert_has(result_of(&fixture, guest, fetch(&site.url("/moon"))), "The moon pulls.");
    }
}

#[test]
fn a_link_in_the_message_that_is_replied_to_counts_unless_a_bot_wrote_it() {
    let site = Site::new();
    let (fixture, _daemon) = open(site.allowed());
    let guest = fixture.telegram.direct(GUEST);
    for (is_bot, expected) in [(true, NOT_GIVEN), (false, "The moon pulls.")] {
        guest.post(UserMessage::new("and this?").with(json!({"reply_to_message": {
            "message_id": 1, "date": 1, "text": site.url("/moon"),
            "chat": {"id": GUEST, "type": "private"},
            "from": {"id": 8, "is_bot": is_bot, "first_name": "Other"},
        }})));
        guest.expect("ok");
        assert_has(result_of(&fixture, guest, fetch(&site.url("/moon"))), expected);
    }
}
