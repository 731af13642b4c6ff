//! Files, and messages that are replied to.

use super::*;

on_each_platform! {
    a_photo_reaches_only_a_model_that_takes_images,
    a_text_file_is_inlined_and_holds_no_directive,
    any_other_file_is_refused_in_a_sentence,
    a_replied_to_message_is_context_and_holds_no_directive,
    a_reply_to_a_photo_shows_it_to_the_model_unless_it_is_only_a_directive,
}

fn a_photo_reaches_only_a_model_that_takes_images(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let photo =
        |caption| UserMessage::new(caption).with_file("cat.jpg", "image/jpeg", b"\xff\xd8\xffcat");
    chat.post(photo(""));
    assert_has(chat.next().text, "takes no images");
    chat.post(photo("/model wide /t high what is this?"));
    assert_eq!(chat.next().text, "ok");
    assert_has(bot.model().last().question(), "data:image/jpeg;base64,/9j/Y2F0");
    assert_eq!(bot.model().efforts(), ["high"]);
}

fn a_text_file_is_inlined_and_holds_no_directive(on: On) {
    let bot = on.start();
    let file = "\u{feff}milk\r\n/t high\r\n";
    bot.direct(7).post(UserMessage::new("sum it up").with_file(
        "list.txt",
        "text/plain",
        file.as_bytes(),
    ));
    assert_eq!(bot.direct(7).next().text, "ok");
    assert_has(bot.model().last().question(), "list.txt\">\nmilk\r\n/t high");
    assert_eq!(bot.model().efforts(), ["medium"]);
}

fn any_other_file_is_refused_in_a_sentence(on: On) {
    let bot = on.start();
    for (name, kind, content, why) in [
        ("a.zip", "application/zip", b"PK".to_vec(), "only text"),
        ("a.bin", "application/octet-stream", vec![0, 159], "only text"),
        ("a.txt", "text/plain", vec![b'a'; 200_001], "larger than 200 KB"),
    ] {
        bot.direct(7).post(UserMessage::new("").with_file(name, kind, &content));
        assert_has(bot.direct(7).expect("cannot read that").text, why);
    }
    assert_eq!(bot.model().count(), 0);
}

fn a_replied_to_message_is_context_and_holds_no_directive(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.say("/start");
    chat.post(UserMessage::new("what does that mean?").replying_to(&chat.expect("/t high")));
    assert_eq!(chat.next().text, "ok");
    assert_has(bot.model().last().question(), "/t high makes me");
    assert_eq!(bot.model().efforts(), ["medium"]);
}

fn a_reply_to_a_photo_shows_it_to_the_model_unless_it_is_only_a_directive(on: On) {
    let bot = on.start();
    let chat = bot.group(100, 7);
    let photo = UserMessage::new("").with_file("cat.jpg", "image/jpeg", b"\xff\xd8\xffcat");
    chat.post(UserMessage::new("/model wide").quoting(&photo));
    assert_has(chat.next().text, "fake/wide");
    chat.post(UserMessage::new(&format!("{} what is this?", bot.mention())).quoting(&photo));
    assert_eq!(chat.next().text, "ok");
    assert_has(bot.model().last().question(), "data:image/jpeg;base64,/9j/Y2F0");
    assert_eq!(bot.model().count(), 1);
}
