//! The bot's own messages are in the language of whoever reads them.

use super::*;

on_each_platform! {
    a_chosen_language_is_the_person_s_own_and_survives_a_restart,
    the_language_menu_has_buttons_and_a_way_back,
    a_resumed_turn_keeps_its_language,
    level_names_of_every_language_work_for_everyone,
    each_owner_is_asked_in_their_own_language,
}

const SET_TO_HIGH: &str = "Thinking level set to high.";
const SET_TO_HIGH_IN_GERMAN: &str = "Denkstufe auf hoch gesetzt.";
const SET_TO_HIGH_IN_CHINESE: &str = "思考等级已设为“高”。";

/// Writes on Telegram from a client whose language is `tag`.
fn ask_in(chat: &Chat<'_>, tag: &str, text: &str) -> String {
    chat.post(UserMessage::new(text).with(json!({"from": {"language_code": tag}})));
    chat.next().text
}

fn a_chosen_language_is_the_person_s_own_and_survives_a_restart(on: On) {
    let mut bot = on.start();
    assert_has(bot.direct(7).ask("/language German"), "auf Deutsch");
    bot.restart();
    assert_eq!(bot.direct(7).ask("/t high"), SET_TO_HIGH_IN_GERMAN);
    assert_has(bot.group(100, 7).ask("/status"), "Kontext: 0 von 200.000 Tokens");
    assert_has(bot.group(100, 8).ask("/status"), "Context: 0 of 200,000 tokens");
    assert_has(bot.direct(7).ask("/language klingon"), "Die Sprache „klingon“ habe ich nicht.");

    bot.direct(7).ask("/usage an");
    assert_has(bot.direct(7).ask("Hallo"), "fake/m1 · hoch ·");
    bot.model().next(refuse(404, json!({"error": {"message": "gone"}})));
    assert_has(
        bot.direct(7).ask("Hallo"),
        "Der Anbieter fake hat unter seiner Adresse kein Modell",
    );
    assert_lacks(bot.model().last().text(), "Tokens");
}

fn the_language_menu_has_buttons_and_a_way_back(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.say("/language");
    let menu = chat.next();
    assert_eq!(menu.labels(), ["English", "Deutsch", "简体中文", "auto"]);
    chat.tap(&menu, "简体中文");
    assert_eq!(chat.expect("我会用简体中文").id, menu.id);

    chat.say("/t");
    let levels = chat.next();
    assert_eq!(levels.labels(), ["关闭", "最低", "低", "中", "高", "自动", "默认"]);
    chat.tap(&levels, "高");
    assert_eq!(chat.next().text, SET_TO_HIGH_IN_CHINESE);
    assert_has(chat.ask("/language auto"), "follow the language of your app");
    assert_eq!(chat.ask("/t high"), SET_TO_HIGH);
}

fn a_resumed_turn_keeps_its_language(on: On) {
    let (mut bot, gate) = (on.start(), Gate::new());
    bot.model().next(think("Hm.").hold(&gate)).next(think("Hm.").say("Paris."));
    bot.direct(7).ask("/language de");
    bot.direct(7).say("/reasoning on Hauptstadt?");
    gate.reached();
    bot.daemon.restart();
    bot.direct(7).expect("Gedankengang");
}

fn level_names_of_every_language_work_for_everyone(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    for typed in ["/t hoch", "/t 高", "/t高", "/think：高。"] {
        assert_eq!(chat.ask(typed), SET_TO_HIGH, "{typed}");
    }
    assert_eq!(chat.ask("/t aus"), "Thinking disabled.");
    assert_has(chat.ask("/t Standard"), "override cleared");
    for message in ["/t niedrig Warum?", "为什么？/t高", "3000元/t高于去年吗"] {
        assert_eq!(chat.ask(message), "ok");
    }
    assert_has(bot.model().last().question(), "3000元/t高于去年吗");
    assert_eq!(bot.model().efforts(), ["low", "high", "medium"]);
    assert_has(chat.ask("/t hoch für 2 Nachrichten"), "returns after 2 more messages");
    assert_has(chat.ask("/t sehr hoch"), "has no thinking level sehr hoch");
}

fn each_owner_is_asked_in_their_own_language(on: On) {
    let rest = json!({"tools": {"allow": ["exec"]}, "messages": {"language": "zh"}});
    let bot = on.start_with(json!({"dmPolicy": "pairing"}), rest);
    bot.direct(OWNER).ask("/language de");
    assert_has(bot.direct(7).ask("hi"), "你的配对码是");
    let request = bot.direct(OWNER).expect("möchte diesen Bot nutzen");
    bot.direct(OWNER).tap(&request, "Freischalten");
    bot.direct(7).expect("你已获得批准");

    bot.model().next(tool("exec", json!({"command": "echo hi"})));
    let group = bot.group(100, 7);
    group.say(&format!("{} go", bot.mention()));
    assert_eq!(group.expect("Soll ich diesen Befehl").labels(), ["Erlauben", "Immer", "Ablehnen"]);
}

#[test]
fn the_choice_comes_before_the_client_and_the_client_before_the_config() {
    let bot = On::Telegram.start_with(json!({}), json!({"messages": {"language": "de"}}));
    let chat = bot.direct(7);
    for (tag, expected) in [
        ("zh-hans", SET_TO_HIGH_IN_CHINESE),
        ("pt-br", SET_TO_HIGH_IN_GERMAN),
        ("en-GB", SET_TO_HIGH),
    ] {
        assert_eq!(ask_in(&chat, tag, "/t high"), expected, "{tag}");
        assert_eq!(chat.ask("/t high"), expected, "{tag} is remembered");
    }
    chat.ask("/language zh");
    assert_eq!(ask_in(&chat, "en", "/t high"), SET_TO_HIGH_IN_CHINESE);
}

#[test]
fn on_discord_a_plain_message_gets_the_language_of_the_last_interaction() {
    let mut bot = On::Discord.start_with(json!({}), json!({"messages": {"language": "de"}}));
    assert_eq!(bot.direct(7).ask("/t high"), SET_TO_HIGH_IN_GERMAN);
    // The fake's interactions come from a client in American English.
    bot.fixture.discord.slash(&bot.direct(7), "think", Some("low"));
    bot.direct(7).expect("Thinking level set to low.");
    bot.restart();
    assert_eq!(bot.direct(7).ask("/t high"), SET_TO_HIGH);
}

#[test]
fn telegram_gets_the_translated_menus_once() {
    let mut bot = On::Telegram.start();
    let menu = |code: &str| bot.called(&|call| call.body["language_code"] == code).body.to_string();
    assert_has(menu("de"), "Kurzform von /think");
    assert_has(menu("zh"), "/think 的简写");
    assert_has(menu("en"), "Short for /think");
    bot.settle();
    bot.restart();
    eventually("the default menu", || (bot.calls("setmycommands").len() >= 5).then_some(()));
    bot.settle();
    assert_eq!(bot.calls("setmycommands").len(), 5);
}

#[test]
fn discord_gets_each_description_under_its_own_locale_names() {
    let bot = On::Discord.start();
    let commands = bot.called(&|call| call.method.ends_with("/commands")).body;
    let short = items(&commands).iter().find(|command| command["name"] == "t").unwrap();
    let expected = json!({
        "de": "Kurzform von /think", "en-GB": "Short for /think", "en-US": "Short for /think",
        "zh-CN": "/think 的简写", "zh-TW": "/think 的简写",
    });
    assert_eq!(short["description_localizations"], expected);
    assert_eq!(short["options"][0]["description_localizations"], expected);
}

#[test]
fn the_gateway_is_english_unless_a_client_asks() {
    let (fixture, daemon) = start(json!({"messages": {"language": "zh-CN"}}));
    let reply = |socket: &mut Socket, text: &str| {
        socket.call("chat.send", json!({"message": text}))["text"].take()
    };
    let (mut plain, mut german) = (daemon.socket(), Socket::open(&daemon.address(), &[]).unwrap());
    let connect = json!({
        "minProtocol": 1, "maxProtocol": 99, "scopes": ["operator.write"], "locale": "de-AT",
        "auth": {"token": GATEWAY_TOKEN},
    });
    german.call("connect", connect);
    assert_eq!(reply(&mut plain, "/t high"), SET_TO_HIGH);
    assert_eq!(reply(&mut german, "/t high"), SET_TO_HIGH_IN_GERMAN);

    fixture.model.next(refuse(404, json!({"error": {"message": "gone"}})));
    reply(&mut german, "Hallo");
    let error = |socket: &mut Socket| socket.event("chat", |it| it["state"] == "error").to_string();
    assert_has(error(&mut german), "Der Anbieter fake");
    assert_has(error(&mut plain), "The provider fake");
    reply(&mut plain, "/language zh");
    assert_eq!(reply(&mut plain, "/t high"), SET_TO_HIGH_IN_CHINESE);
}

#[test]
fn a_config_with_an_unknown_language_names_the_known_ones() {
    let fixture = Fixture::new(json!({"messages": {"language": "fr"}}));
    assert_has(fixture.run(&["doctor"]).stdout, "must be one of en, de, zh-CN");
}
