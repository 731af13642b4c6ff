//! Measures questions that come with files.

use std::{io::Cursor, time::Duration};

use image::{RgbImage, codecs::jpeg::JpegEncoder};
use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::{
    client::{Client, File, Surface},
    harness::*,
    measure::{heading, median, memory, row},
};

pub(crate) fn run() {
    let model = json!({"id": "m1", "contextWindow": 10_000_000, "input": ["text", "image"]});
    let mut client = Client::open(crate::fixture(json!({
        "channels": {"discord": {}},
        "models": {"providers": {"fake": {"models": [model]}}},
    })));
    let mut user = 1000;
    let mut sample = |surface, files: &[File], part: &str| -> Duration {
        user += 1;
        let took = client.ask_about(surface, user, files);
        assert_has(client.fixture.model.last().body.to_string(), part);
        client.fixture.model.forget();
        took
    };
    heading(&["Files", "Telegram", "Discord", "Gateway", "CLI"]);
    for (pages, lines, part) in
        [(50, 40, "Page 50,"), (500, 6, "Page 500,"), (500, 40, "not be read")]
    {
        let files = [("report.pdf", "application/pdf", report(pages, lines))];
        let times = Surface::ALL.map(|surface| median(3, || sample(surface, &files, part)));
        row(&format!("a PDF of {pages} pages with {lines} lines each"), times);
    }
    for count in [1, 10] {
        let files: Vec<_> = (0..count).map(|seed| ("a.jpg", "image/jpeg", photo(seed))).collect();
        let megabytes = files[0].2.len() / 1_000_000;
        let fits = |surface| count == 1 || matches!(surface, Surface::Telegram);
        let surfaces = Surface::ALL.into_iter().filter(|surface| fits(*surface));
        let times = surfaces.map(|surface| median(1, || sample(surface, &files, "image/jpeg")));
        row(&format!("{count} × a photo of {megabytes} MB"), times);
    }
    row("the daemon's peak memory, MB", [memory(&client.daemon, "VmHWM")]);
}

fn report(pages: usize, lines: usize) -> Vec<u8> {
    let page = |page| {
        let line = |line| format!("(Page {page}, line {line}: sales rose in the third quarter.) '");
        format!("BT /F 10 Tf 14 TL 50 750 Td {} ET", (1..=lines).map(line).collect::<String>())
    };
    let pages: Vec<_> = (1..=pages).map(page).collect();
    pdf(&pages.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Twelve megapixels of noise, which compress as badly as a detailed photo does.
fn photo(seed: u64) -> Vec<u8> {
    let (mut image, mut file) = (RgbImage::new(4000, 3000), Cursor::new(Vec::new()));
    StdRng::seed_from_u64(seed).fill(&mut *image);
    image.write_with_encoder(JpegEncoder::new_with_quality(&mut file, 68)).unwrap();
    file.into_inner()
}
