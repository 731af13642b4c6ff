//! Files that the model sends.

use super::*;

on_each_platform! {
    a_file_arrives_with_its_caption_before_the_answer,
    a_file_that_cannot_be_sent_is_refused_to_the_model,
    a_waiting_file_keeps_its_bytes_through_a_change_a_new_conversation_and_a_kill,
    the_chat_is_told_of_a_file_that_the_platform_refuses,
}

fn with_files(on: On) -> Bot {
    let bot = on.start_with(json!({}), json!({"agents": {"defaults": {"workspace": "${HOME}"}}}));
    bot.fixture.write("home/größe 1.csv", "tea;4\n");
    bot.fixture.write("home/chart.png", b"\x89PNG\r\n\x1a\npixels");
    bot
}

fn send(path: &str) -> Script {
    tool("send_file", json!({"path": path}))
}

fn uploads(bot: &Bot) -> Vec<Call> {
    bot.calls("").into_iter().filter(|call| call.body["upload"].is_object()).collect()
}

fn fail_uploads(bot: &Bot, failure: Failure) {
    bot.inject(Box::new(move |call| call.body["upload"].is_object().then(|| failure.clone())));
}

fn a_file_arrives_with_its_caption_before_the_answer(on: On) {
    let bot = with_files(on);
    let chat = bot.direct(OWNER);
    bot.model().next(tool("send_file", json!({"path": "größe 1.csv", "caption": "@everyone"})));
    chat.say("send it");
    let file = chat.next();
    let upload = &file.body["upload"];
    assert_eq!([&upload["name"], &upload["content"]], ["größe 1.csv", "tea;4\n"]);
    assert_eq!([file.text, chat.next().text], ["@everyone", "ok"]);
}

fn a_file_that_cannot_be_sent_is_refused_to_the_model(on: On) {
    let bot = with_files(on);
    let limit = if on == On::Telegram { 50_000_000 } else { 10 << 20 };
    let large = std::fs::File::create(bot.fixture.path("home/large.bin")).unwrap();
    large.set_len(limit + 1).unwrap();
    bot.fixture.write("home/empty", "");
    let long_caption = tool("send_file", json!({"path": "chart.png", "caption": "a".repeat(1025)}));
    for (call, cause) in [
        (send("large.bin"), format!("at most {limit}")),
        (send("empty"), "empty".into()),
        (send("../thinkd.json"), "outside".into()),
        (send("."), "not a regular file".into()),
        (long_caption, "1024".into()),
    ] {
        bot.model().next(call).next(say("Finished."));
        bot.direct(OWNER).say("send it");
        bot.direct(OWNER).expect("Finished.");
        assert_has(bot.model().last().messages().last().unwrap().to_string(), &cause);
    }
    assert!(uploads(&bot).is_empty());
}

fn a_waiting_file_keeps_its_bytes_through_a_change_a_new_conversation_and_a_kill(on: On) {
    let mut bot = with_files(on);
    fail_uploads(&bot, Failure::Hang);
    let gate = Gate::new();
    bot.model().next(send("größe 1.csv")).next(say("").hold(&gate)).next(say("Finished."));
    bot.direct(OWNER).say("send it");
    gate.reached();
    bot.called(&|call| call.body["upload"].is_object());
    bot.fixture.write("home/größe 1.csv", "changed");
    bot.daemon.kill();
    bot.fixture.discord.disconnected();
    bot.daemon.restart();
    bot.model().request(2);
    bot.direct(OWNER).say("/new");
    bot.direct(OWNER).say("hello");
    // The cleanup comes before this turn.
    bot.model().request(3);
    bot.daemon.kill();
    bot.clear_failures();
    bot.daemon.restart();
    bot.direct(OWNER).expect("Finished.");
    let messages = bot.direct(OWNER).messages();
    let contents: Vec<_> =
        messages.iter().filter_map(|it| it.body["upload"]["content"].as_str()).collect();
    assert_eq!(contents, ["tea;4\n"]);
}

fn the_chat_is_told_of_a_file_that_the_platform_refuses(on: On) {
    let bot = with_files(on);
    fail_uploads(
        &bot,
        match on {
            On::Telegram => Failure::Refuse(413, json!("too large for a proxy")),
            On::Discord => discord::refusal(403, 50013, "Missing Permissions"),
        },
    );
    bot.model().next(send("größe 1.csv"));
    assert_has(bot.direct(OWNER).ask("send it"), "could not send the file größe 1.csv");
    assert_eq!(bot.direct(OWNER).next().text, "ok");
}

#[test]
fn an_image_is_a_photo_unless_telegram_refuses_that() {
    let bot = with_files(On::Telegram);
    for refuses in [false, true] {
        bot.model().next(send("chart.png")).next(say("Finished."));
        if refuses {
            bot.fail_next(
                CallKind::Send,
                telegram::refusal(400, "Bad Request: PHOTO_INVALID_DIMENSIONS"),
            );
        }
        bot.direct(OWNER).say("send it");
        bot.direct(OWNER).expect("Finished.");
    }
    let methods: Vec<_> = uploads(&bot).into_iter().map(|call| call.method).collect();
    assert_eq!(methods, ["sendphoto", "sendphoto", "senddocument"]);
}

#[test]
fn a_job_sends_its_file_to_its_recipient_whose_history_keeps_it() {
    let bot = with_files(On::Telegram);
    let mut socket = bot.daemon.socket();
    let job = json!({"message": "report", "every": "1h", "target": "telegram", "to": "1"});
    let id = socket.call("cron.add", job)["id"].take();
    bot.model().next(send("größe 1.csv")).next(say("Finished."));
    socket.call("cron.run", json!({"id": id}));
    assert_eq!(bot.direct(OWNER).next().body["upload"]["content"], "tea;4\n");
    assert_eq!(bot.direct(OWNER).next().text, "Finished.");
    let key = "agent:main:telegram:direct:1";
    let history = socket.call("chat.history", json!({"sessionKey": key}));
    let file = items(&history["messages"]).iter().find_map(|it| it["files"].get(0)).unwrap();
    let fetched = socket.call("chat.file", json!({"sessionKey": key, "id": file["id"]}));
    assert_eq!(fetched["content"], "dGVhOzQK");
}
