//! Converts a page's main text to Markdown. It works on tokens and builds no tree, so its time and
//! memory grow only with the page's size, however the page is nested. That does not hold for the
//! converters that are built on `html5ever`, such as `htmd`.

use std::{borrow::Cow, ops::Range};

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use url::Url;

use super::download::MAX_URL_BYTES;
use crate::text::single_line;

/// Resolving links can make the text much longer than the page.
const MAX_TEXT_BYTES: usize = 5_000_000;

/// Lists that are nested more deeply are not indented further.
const MAX_LIST_INDENT: usize = 6;

const SKIPPED: [&str; 11] = [
    "aside", "button", "dialog", "footer", "iframe", "nav", "noscript", "script", "select",
    "style", "template",
];
const BLOCKS: [&str; 11] = [
    "article",
    "blockquote",
    "details",
    "div",
    "dl",
    "figure",
    "header",
    "hr",
    "main",
    "p",
    "section",
];

pub fn to_markdown(html: &str, url: &Url) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut writer = Writer::default();
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::StartTag(tag) => writer.open(&tag, url),
            Token::EndTag(tag) => writer.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => writer.write(&String::from_utf8_lossy(&text.value)),
            _ => {}
        }
        if writer.text.len() > MAX_TEXT_BYTES {
            writer.text.push_str("\n[The rest of this page is cut.]");
            break;
        }
    }
    writer.finish()
}

#[derive(Default)]
struct Writer {
    text: String,
    title: String,
    /// The element whose content is left out, and how many of that name are open.
    skipped: Option<(String, usize)>,
    /// The URL of the first `<base>`.
    base: Option<Url>,
    /// The open link's target, and whether its `[` has been written.
    link: Option<(Url, bool)>,
    in_pre: bool,
    /// For each open list, the number of its next item if it is numbered.
    lists: Vec<Option<u32>>,
    /// Where the text of the latest list item starts.
    item_start: Option<usize>,
    /// The parts of `text` from the first start tag to the last end tag of these elements.
    main: Option<Range<usize>>,
    articles: Option<Range<usize>>,
}

impl Writer {
    fn open(&mut self, tag: &StartTag<()>, url: &Url) {
        let name = &*String::from_utf8_lossy(&tag.name);
        if let Some((skipped, depth)) = &mut self.skipped {
            *depth += usize::from(skipped == name);
            return;
        }
        // An element whose end tag is optional could hide the rest of the page.
        let is_hidden =
            matches!(name, "div" | "section" | "span") && attribute(tag, "hidden").is_some();
        let is_drawing = name == "svg" && !tag.self_closing;
        if SKIPPED.contains(&name) || name == "title" || is_hidden || is_drawing {
            self.skipped = Some((name.into(), 1));
            return;
        }
        let here = self.text.len();
        match name {
            "main" => _ = self.main.get_or_insert(here..here),
            "article" => _ = self.articles.get_or_insert(here..here),
            "base" if self.base.is_none() => self.base = target(tag, url),
            "a" if !self.in_pre => {
                self.end_link();
                self.link = target(tag, self.base.as_ref().unwrap_or(url)).map(|to| (to, false));
            }
            "img" => self.write(&attribute(tag, "alt").unwrap_or_default()),
            "br" if self.in_pre => self.text.push('\n'),
            "br" | "tr" | "dt" | "dd" => self.start_line(1, ""),
            "ul" | "ol" => {
                self.start_line(if self.lists.is_empty() { 2 } else { 1 }, "");
                let start = attribute(tag, "start").and_then(|number| number.parse().ok());
                self.lists.push((name == "ol").then_some(start.unwrap_or(1)));
            }
            "li" => self.start_item(),
            "td" | "th" => self.write(" | "),
            "pre" if !self.in_pre => {
                self.start_line(2, "```\n");
                self.in_pre = true;
            }
            "code" if !self.in_pre => self.write("`"),
            _ => {}
        }
        if let Some(level) = heading_level(name) {
            self.start_line(2, &format!("{} ", "#".repeat(level)));
        } else if BLOCKS.contains(&name) && self.item_start != Some(self.text.len()) {
            self.start_line(2, "");
        }
    }

    fn close(&mut self, name: &str) {
        if let Some((skipped, depth)) = &mut self.skipped {
            *depth -= usize::from(skipped == name);
            self.skipped.take_if(|(_, depth)| *depth == 0);
            return;
        }
        let here = self.text.len();
        match name {
            "main" => self.main.iter_mut().for_each(|range| range.end = here),
            "article" => self.articles.iter_mut().for_each(|range| range.end = here),
            "a" => self.end_link(),
            "ul" | "ol" => {
                self.lists.pop();
                self.start_line(if self.lists.is_empty() { 2 } else { 1 }, "");
            }
            "code" if !self.in_pre => self.write("`"),
            "pre" if self.in_pre => {
                self.in_pre = false;
                self.start_line(1, "```\n\n");
            }
            _ => {}
        }
        if BLOCKS.contains(&name) || name == "table" || heading_level(name).is_some() {
            self.start_line(2, "");
        }
    }

    fn write(&mut self, text: &str) {
        match &self.skipped {
            Some((name, _)) if name == "title" => self.title.push_str(text),
            Some(_) => {}
            None if self.in_pre => self.text.push_str(text),
            None => text.chars().for_each(|c| self.write_collapsed(c)),
        }
    }

    fn write_collapsed(&mut self, c: char) {
        if !c.is_whitespace() {
            if let Some((_, started @ false)) = &mut self.link {
                *started = true;
                self.text.push('[');
            }
            self.text.push(c);
        } else if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(' ');
        }
    }

    /// Ends the text with at least `breaks` line breaks, and then `prefix`.
    fn start_line(&mut self, breaks: usize, prefix: &str) {
        if self.in_pre {
            return;
        }
        if matches!(self.link, Some((_, true))) {
            return self.write_collapsed(' ');
        }
        let present = self.text.bytes().rev().take(breaks).take_while(|b| *b == b'\n').count();
        self.text.push_str(&"\n".repeat(breaks - present));
        self.text.push_str(prefix);
    }

    fn start_item(&mut self) {
        let indent = "   ".repeat(self.lists.len().saturating_sub(1).min(MAX_LIST_INDENT));
        let marker = match self.lists.last_mut() {
            Some(Some(next)) => format!("{}.", std::mem::replace(next, next.saturating_add(1))),
            _ => "-".into(),
        };
        self.start_line(1, &format!("{indent}{marker} "));
        self.item_start = Some(self.text.len());
    }

    fn end_link(&mut self) {
        if let Some((target, true)) = self.link.take() {
            self.text.push_str(&format!("]({})", link_target(&target)));
        }
    }

    /// A `<main>` or `<article>` with less than a quarter of the text is taken for a teaser.
    fn finish(self) -> String {
        let marked = [self.main, self.articles].into_iter().flatten();
        let mut parts = marked.filter_map(|range| self.text.get(range));
        let body =
            parts.find(|part| part.len() * 4 >= self.text.len()).unwrap_or(&self.text).trim();
        match single_line(&self.title, 300) {
            title if title.is_empty() || body.is_empty() => body.into(),
            title => format!("Title: {title}\n\n{body}"),
        }
    }
}

/// `url` in a form that cannot end a Markdown link early.
pub(super) fn link_target(url: &Url) -> String {
    url.as_str().replace('(', "%28").replace(')', "%29")
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Option<Cow<'a, str>> {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(&value.value))
}

/// The URL in `href`, if it leads to another page that could be fetched.
fn target(tag: &StartTag<()>, base: &Url) -> Option<Url> {
    let href = attribute(tag, "href").filter(|href| !href.starts_with('#'))?;
    let url = base.join(&href).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES).then_some(url)
}

fn heading_level(name: &str) -> Option<usize> {
    name.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    fn convert(html: &str) -> String {
        to_markdown(html, &"https://a.test/b/c".parse().unwrap())
    }

    #[test]
    fn structure_and_links_are_kept_and_the_rest_is_dropped() {
        for (html, expected) in [
            ("<title>T</title><h2>A &amp;\n B</h2><p>c<p>d", "Title: T\n\n## A & B\n\nc\n\nd"),
            ("<script>'<p>x'</script><nav><nav>x</nav>x</nav><div hidden>x</div>a", "a"),
            (
                "<ul><li><p>a<li>b</ul><pre><code> x\n  y</code></pre>",
                "- a\n- b\n\n```\n x\n  y\n```",
            ),
            ("<a href='../d?e=(1)'>f</a> <a href=#g>h</a>", "[f](https://a.test/d?e=%281%29) h"),
            ("<base href=/x/><a href=y><h1>z</h1></a><a href=w></a>", "# [z ](https://a.test/x/y)"),
            ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "| a | b\n| c | d"),
            ("<ol start=3><li><p>a<ul><li>b</ul><li>c</ol>d", "3. a\n   - b\n4. c\n\nd"),
            ("menu<main>The story.</main>legal", "The story."),
            ("<article>Ad</article>The story is out here.", "Ad\n\nThe story is out here."),
        ] {
            assert_eq!(convert(html), expected, "{html}");
        }
        assert_eq!(convert(&format!("{}deep", "<div>".repeat(50_000))), "deep");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_order_of_tags_lets_a_script_through(pieces in prop::collection::vec(select(&[
            "<main>", "</main>", "<article>", "</article>", "<pre>", "</pre>", "<a href=x>", "</a>",
            "<nav>", "</nav>", "<li>", "é ", "<script>junk</script>", "</script>",
        ][..]), 0..30)) {
            prop_assert!(!convert(&pieces.concat()).contains("junk"));
        }

        #[test]
        fn visible_words_keep_their_order_and_links_are_absolute(pieces in prop::collection::vec(select(&[
            "<p>", "</p>", "<ol>", "</ol>", "<li>", "<pre>", "</pre>", "<table><tr><td>", "</table>",
            "<h2>", "</h2>", "<code>", "<br>", "<!-- Ж -->", "<a href='../x y)'>", "</a>",
            "<a href=javascript:x>", "Ж", "Я ", "&#1070;",
        ][..]), 0..40)) {
            let letters = |text: &str| text.replace(|c: char| c.is_ascii(), "");
            let (html, text) = (pieces.concat(), convert(&pieces.concat()));
            let visible = html.replace("<!-- Ж -->", "").replace("&#1070;", "Ю");
            prop_assert_eq!(letters(&text), letters(&visible));
            prop_assert!(text.split("](").skip(1).all(|it| it.starts_with("https://a.test/x%20y%29)")));
        }
    }
}
