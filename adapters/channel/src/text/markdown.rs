//! Markdown as text plus spans.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{
    emphasis::{FILLER, with_fillers},
    links::is_linkable,
    math::without_latex,
    nesting::with_code,
    table::Table,
};
use crate::{MessagePart, Span, Style};

/// Lists deeper than this are indented no further.
const MAX_INDENT: usize = 8;
/// The longest name of a code block's language, or of something like `__init__`.
const MAX_NAME: usize = 32;

/// Renders `source`, which may be unfinished. Only markup is removed: raw HTML, list numbers, line
/// breaks and signs that are likelier arithmetic than emphasis all stay.
pub fn styled(source: &str) -> MessagePart {
    render(&without_latex(source))
}

/// Like [`styled`], for Markdown whose formulas are replaced already.
pub(super) fn render(markdown: &str) -> MessagePart {
    let source = &*with_fillers(markdown);
    let parser = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let mut definitions: Vec<_> =
        parser.reference_definitions().iter().map(|(_, found)| found.span.clone()).collect();
    definitions.sort_by_key(|span| span.start);

    let mut writer = Writer { source, ..Writer::default() };
    for (event, range) in parser.into_offset_iter() {
        writer.event(event, range);
    }
    // The parser swallows `[1]: address` lines, which readers expect as footnotes.
    writer.gap(2);
    for definition in definitions {
        writer.write(&source[definition]);
        writer.gap(1);
    }
    if writer.part.text.trim().is_empty() {
        return MessagePart::plain(markdown);
    }
    with_code(writer.part, [])
}

/// The language that a code block's opening line names, if it holds nothing else.
pub(super) fn language(info: &str) -> Option<String> {
    let is_name = (1..=MAX_NAME).contains(&info.len())
        && info.chars().all(|c| c.is_ascii_alphanumeric() || "+#-_.".contains(c));
    is_name.then(|| info.to_owned())
}

#[derive(Default)]
struct Writer<'a> {
    source: &'a str,
    part: MessagePart,
    open: Vec<Open>,
    /// The styles of `open`, each kind at most once.
    styles: Vec<(Style, Option<usize>)>,
    /// Line breaks to write before the next text.
    breaks: usize,
    /// Whether the line holds only a list marker so far.
    after_marker: bool,
    lists: usize,
    /// Where in the source the last text ended.
    read: usize,
    table: Option<Table>,
}

/// What to do when an element ends.
#[derive(Default)]
struct Open {
    styled: bool,
    suffix: String,
}

impl Writer<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => {
                let open = self.start(tag, range);
                self.open.push(open);
            }
            Event::End(tag) => self.end(tag, range),
            Event::Text(text) => self.text(&text, range),
            Event::Code(code) => {
                let open = self.style(Style::Code);
                self.write(&code);
                self.close(&open);
            }
            Event::Html(html) | Event::InlineHtml(html) => self.write(&html),
            Event::SoftBreak | Event::HardBreak => self.line_break(range),
            Event::Rule => {
                self.block();
                self.write("———");
                self.block();
            }
            _ => self.write(&self.source[range]),
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) -> Open {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.block(),
            Tag::Heading { .. } => return self.styled_block(Style::Bold),
            Tag::BlockQuote(_) => return self.styled_block(Style::Quote),
            Tag::CodeBlock(CodeBlockKind::Indented) => return self.code_block(""),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => return self.code_block(&info),
            Tag::Table(alignments) => {
                let open = self.styled_block(Style::Block(None));
                self.table = Some(Table::new(alignments));
                return open;
            }
            Tag::List(_) => {
                self.block();
                self.lists += 1;
            }
            Tag::Item => self.item(range),
            Tag::Emphasis => return self.emphasis(Style::Italic, range),
            Tag::Strong => return self.emphasis(Style::Bold, range),
            Tag::Strikethrough => return self.emphasis(Style::Strike, range),
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {}
            Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
                return self.link(&dest_url, &title, range);
            }
            _ => {}
        }
        Open::default()
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match (tag, &mut self.table) {
            (TagEnd::TableCell, Some(table)) => table.end_cell(range.end),
            (TagEnd::TableHead | TagEnd::TableRow, Some(table)) => {
                table.end_row(&self.source[..range.end]);
            }
            (TagEnd::Table, table) => {
                let text = table.take().map(Table::finish).unwrap_or_default();
                self.write(&text);
            }
            (TagEnd::List(_), _) => self.lists -= 1,
            (TagEnd::Item, _) => self.after_marker = false,
            _ => {}
        }
        let open = self.open.pop().unwrap_or_default();
        self.close(&open);
        if matches!(tag, TagEnd::CodeBlock | TagEnd::BlockQuote(_) | TagEnd::Heading(_)) {
            self.block();
        }
    }

    fn code_block(&mut self, info: &str) -> Open {
        let language = language(info);
        let unnamed = language.is_none();
        let open = self.styled_block(Style::Block(language));
        if unnamed && !info.is_empty() {
            self.write(info);
            self.gap(1);
        }
        open
    }

    fn item(&mut self, range: Range<usize>) {
        let item = self.source[range.clone()]
            .trim_start_matches(|c: char| !c.is_ascii_digit() && !"-+*".contains(c));
        let digits = item.bytes().take_while(u8::is_ascii_digit).count();
        let marker = item.get(..=digits).filter(|_| digits > 0).unwrap_or("•");
        let spaced = self.source[..range.start].trim_end_matches([' ', '\t']).ends_with("\n\n");
        self.gap(if spaced { 2 } else { 1 });
        self.write(&format!("{}{marker} ", "  ".repeat((self.lists - 1).min(MAX_INDENT))));
        self.after_marker = true;
    }

    /// `2*3*4`, `__init__` and `~5 to ~9` keep their signs.
    fn emphasis(&mut self, style: Style, range: Range<usize>) -> Open {
        let whole = &self.source[range.clone()];
        let single = style == Style::Italic || whole.as_bytes()[0] != whole.as_bytes()[1];
        let sign = &whole[..if single { 1 } else { 2 }];
        let is_operand = |c: char| c.is_ascii_alphanumeric() || c == ')';
        let is_name = || {
            whole.len() <= MAX_NAME && whole.bytes().all(|b| b.is_ascii_lowercase() || b == b'_')
        };
        let inside = whole[sign.len()..].trim_start_matches(FILLER);
        let in_word = self.source[..range.start].ends_with(is_operand)
            && inside.starts_with(|c: char| c.is_ascii());
        if in_word || sign == "~" || (sign == "__" && is_name()) {
            self.write(sign);
            return Open { styled: false, suffix: sign.to_owned() };
        }
        self.style(style)
    }

    /// A URL that cannot be a link is written after its text.
    fn link(&mut self, url: &str, title: &str, range: Range<usize>) -> Open {
        let has_text = !self.source[range].trim_start_matches('!').starts_with("[]");
        let mut open = if is_linkable(url) && has_text {
            self.style(Style::Link(url.into()))
        } else {
            Open::default()
        };
        let shown = [if open.styled { "" } else { url }, title];
        open.suffix.extend(shown.iter().filter(|s| !s.is_empty()).map(|s| format!(" ({s})")));
        open
    }

    /// A backslash stays unless it escapes markup, so that `C:\.config` and `\\host` survive.
    fn text(&mut self, text: &str, range: Range<usize>) {
        let skipped = self.source.get(self.read..range.start).unwrap_or_default();
        let ends_number = || self.source[..range.start - 1].ends_with(|c: char| c.is_ascii_digit());
        if skipped.ends_with('\\')
            && !text.starts_with(|c| "*_`~#|<>[]()-+!$".contains(c))
            && !(text.starts_with('.') && ends_number())
        {
            self.write("\\");
        }
        self.read = range.end;
        self.write(text);
    }

    fn line_break(&mut self, range: Range<usize>) {
        if self.source[range.clone()].starts_with('\\') {
            self.write("\\");
        }
        self.gap(1);
        let next = &self.source[range.end..];
        self.write(&next[..next.len() - next.trim_start_matches([' ', '\t']).len()]);
    }

    fn styled_block(&mut self, style: Style) -> Open {
        self.block();
        self.style(style)
    }

    /// A style inside one of its own kind, or inside a table, adds nothing.
    fn style(&mut self, style: Style) -> Open {
        let kind = std::mem::discriminant(&style);
        let styled = self.table.is_none()
            && !self.styles.iter().any(|(open, _)| std::mem::discriminant(open) == kind);
        if styled {
            self.styles.push((style, None));
        }
        Open { styled, suffix: String::new() }
    }

    fn close(&mut self, open: &Open) {
        if open.styled
            && let Some((style, Some(start))) = self.styles.pop()
        {
            self.part.spans.push(Span { range: start..self.part.text.len(), style });
        }
        self.write(&open.suffix);
    }

    fn block(&mut self) {
        if !self.after_marker {
            self.gap(if self.lists == 0 { 2 } else { 1 });
        }
    }

    fn gap(&mut self, breaks: usize) {
        self.breaks = self.breaks.max(breaks);
    }

    /// Line breaks at the end wait for more text, so that no span and no message ends in one.
    fn write(&mut self, text: &str) {
        if text.contains(FILLER) {
            return self.write(&text.replace(FILLER, ""));
        }
        if let Some(table) = &mut self.table {
            return table.write(text);
        }
        let body = text.trim_end_matches('\n');
        if !body.is_empty() {
            let breaks = std::mem::take(&mut self.breaks);
            if !self.part.text.is_empty() {
                self.part.text.extend(std::iter::repeat_n('\n', breaks));
            }
            for (_, start) in &mut self.styles {
                start.get_or_insert(self.part.text.len());
            }
            self.part.text.push_str(body);
            self.after_marker = false;
        }
        self.breaks += text.len() - body.len();
    }
}
