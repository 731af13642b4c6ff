//! How photos are scaled, stored, sent again and erased.

use std::{fs, io::Cursor};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{GenericImageView, GrayImage, ImageFormat};
use thinkd::conversation::AttachmentId;

use crate::harness::*;

fn seeing() -> Fixture {
    Fixture::new(json!({
        "agents": {"defaults": {"model": "fake/wide"}},
        "channels": {"telegram": {"streaming": "off"}},
    }))
}

fn encoded(width: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::from(GrayImage::new(width, 4))
        .into_rgb8()
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

/// Sends `content` under a wrong label, and returns the reply.
fn send(fixture: &Fixture, user: u64, caption: &str, content: &[u8]) -> String {
    let chat = fixture.telegram.direct(user);
    chat.post(UserMessage::new(caption).with_file("a.webp", "image/webp", content));
    chat.next().text
}

fn send_png(fixture: &Fixture, user: u64, width: u32) {
    assert_eq!(send(fixture, user, "look", &encoded(width, ImageFormat::Png)), "ok");
}

/// The widths of the images in the last request.
fn widths(fixture: &Fixture) -> Vec<u32> {
    let messages = json!(fixture.model.last().messages()).to_string();
    let width = |rest: &str| {
        let bytes = BASE64_STANDARD.decode(rest.split('"').next().unwrap()).unwrap();
        image::load_from_memory(&bytes).unwrap().dimensions().0
    };
    messages.split("data:image/png;base64,").skip(1).map(width).collect()
}

fn files(fixture: &Fixture) -> Vec<std::path::PathBuf> {
    let entries = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    entries(fixture.path("state/store/attachments")).flat_map(entries).collect()
}

#[test]
fn a_large_image_is_scaled_down_and_a_huge_one_is_refused() {
    let fixture = seeing();
    let _daemon = fixture.start();
    send_png(&fixture, 7, 4000);
    assert_eq!(widths(&fixture), [1568]);

    let mut huge = encoded(2, ImageFormat::Gif);
    huge[6..10].fill(0xff);
    assert_has(send(&fixture, 7, "", &huge), "too many pixels");
    let damaged = [&b"\xff\xd8\xff"[..], &[7; 900_000]].concat();
    assert_has(send(&fixture, 7, "", &damaged), "damaged");
}

#[test]
fn the_oldest_photos_leave_the_request_with_a_note() {
    let fixture = seeing();
    let _daemon = fixture.start();
    (1..=21).for_each(|width| send_png(&fixture, 7, width));
    assert_eq!(widths(&fixture), Vec::from_iter(12..=21));
    assert_eq!(fixture.model.last().text().matches("no longer included").count(), 11);
}

#[test]
fn new_erases_a_chat_s_photos_and_leaves_the_same_photo_in_another() {
    let fixture = seeing();
    let mut daemon = fixture.start();
    for user in [7, 7, 8] {
        send_png(&fixture, user, 5);
    }
    assert_eq!(files(&fixture).len(), 2);
    fixture.telegram.direct(7).ask("/new");
    fixture.telegram.direct(7).ask("gone?");
    assert_eq!((widths(&fixture).len(), files(&fixture).len()), (0, 1));

    daemon.terminate();
    let _daemon = fixture.start();
    fixture.telegram.direct(8).ask("still there?");
    assert_eq!(widths(&fixture), [5]);

    fs::write(&files(&fixture)[0], "damaged").unwrap();
    assert_eq!(fixture.telegram.direct(8).ask("and now?"), "ok");
    assert_has(fixture.model.last().text(), "no longer included");
}

#[test]
fn what_a_crash_left_is_removed_once_its_turn_has_ended() {
    let fixture = seeing();
    let (mut daemon, gate) = (fixture.start(), Gate::new());
    send_png(&fixture, 7, 5);
    let (chat, kept) = (fixture.telegram.direct(7), files(&fixture));
    fixture.model.next(think("Hm.").hold(&gate));
    chat.say("more");
    gate.reached();
    daemon.kill();
    for name in [".tmp1".into(), AttachmentId::of(b"orphan").to_string()] {
        fs::write(kept[0].with_file_name(name), "orphan").unwrap();
    }
    let _daemon = fixture.start();
    assert_eq!(chat.next().text, "ok");
    chat.ask("done?");
    assert_eq!(files(&fixture), kept);
}

#[test]
fn a_photo_that_cannot_be_stored_gets_a_notice_and_the_chat_goes_on() {
    let fixture = seeing();
    let _daemon = fixture.start();
    fixture.write("state/store/attachments", "not a folder");
    assert_has(send(&fixture, 7, "", &encoded(5, ImageFormat::Png)), "could not save it");
    fixture.telegram.direct(7).ask("/new");
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
}
