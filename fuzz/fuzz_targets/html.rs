//! A page becomes text of bounded size, and a script in it never does.
#![no_main]

use thinkd::agent::parsers::html_to_markdown;

fn check(html: &str) {
    let url = "https://a.test/b/c".parse().unwrap();
    assert!(html_to_markdown(html, &url).len() < 5_100_000);
    let scripted = format!("<script>Ж</script>{}", html.replace(['Ж', '&'], ""));
    assert!(!html_to_markdown(&scripted, &url).contains('Ж'));
}

libfuzzer_sys::fuzz_target!(|html: &str| check(html));
