//! Interprets the text operators of a page (ISO 32000-1, section 9.4).

use std::{collections::HashMap, ptr, rc::Rc};

use lopdf::{Dictionary, Document, Object, ObjectId, content::Content};

use super::font::Font;
use crate::documents::{DocumentError, MAX_TEXT_BYTES};

/// A wider gap than this share of the font size separates two words.
const WORD_GAP: f32 = 0.15;
/// A larger vertical step than this share of the font size begins a new line.
const LINE_GAP: f32 = 0.6;
/// How deep form objects may nest. One may also contain itself.
const MAX_DEPTH: usize = 8;

/// An affine transformation, in the order in which a PDF writes it.
type Matrix = [f32; 6];
const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

fn multiply([a, b, c, d, e, f]: Matrix, m: Matrix) -> Matrix {
    let apply = |x: f32, y: f32| (x * m[0] + y * m[2], x * m[1] + y * m[3]);
    let ((a, b), (c, d), (e, f)) = (apply(a, b), apply(c, d), apply(e, f));
    [a, b, c, d, e + m[4], f + m[5]]
}

fn translate(matrix: Matrix, x: f32, y: f32) -> Matrix {
    multiply([1.0, 0.0, 0.0, 1.0, x, y], matrix)
}

/// The part of the graphics state that places text.
#[derive(Clone, Default)]
struct State<'a> {
    font: Option<Rc<Font<'a>>>,
    size: f32,
    leading: f32,
    char_spacing: f32,
    word_spacing: f32,
    horizontal_scale: f32,
    transform: Matrix,
    line_start: Matrix,
    cursor: Matrix,
}

impl State<'_> {
    fn start_line(&mut self, at: Matrix) {
        (self.line_start, self.cursor) = (at, at);
    }

    fn move_line(&mut self, x: f32, y: f32) {
        self.start_line(translate(self.line_start, x, y));
    }

    fn advance(&mut self, width: f32) {
        self.cursor = translate(self.cursor, width * self.horizontal_scale, 0.0);
    }

    /// Applies an operator whose operands are all numbers.
    fn apply(&mut self, operator: &str, numbers: &[f32]) {
        match (operator, numbers) {
            ("cm", &[a, b, c, d, e, f]) => {
                self.transform = multiply([a, b, c, d, e, f], self.transform);
            }
            ("BT", _) => self.start_line(IDENTITY),
            ("Tm", &[a, b, c, d, e, f]) => self.start_line([a, b, c, d, e, f]),
            ("Td", &[x, y]) => self.move_line(x, y),
            ("TD", &[x, y]) => {
                self.leading = -y;
                self.move_line(x, y);
            }
            ("T*", _) => self.move_line(0.0, -self.leading),
            ("TL", &[leading]) => self.leading = leading,
            ("Tc", &[spacing]) => self.char_spacing = spacing,
            ("Tw", &[spacing]) => self.word_spacing = spacing,
            ("Tz", &[percent]) => self.horizontal_scale = percent / 100.0,
            _ => {}
        }
    }
}

pub(super) struct PageReader<'a> {
    document: &'a Document,
    /// By the address of the font's dictionary, since not every font has an id.
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    text: String,
    /// Where on the page the last string ended.
    end: (f32, f32),
}

impl<'a> PageReader<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, fonts: HashMap::new(), text: String::new(), end: (0.0, 0.0) }
    }

    pub(super) fn read(&mut self, page: ObjectId) -> Result<String, DocumentError> {
        let document = self.document;
        let (own, referenced) = document.get_page_resources(page).unwrap_or_default();
        let referenced = referenced.into_iter().filter_map(|id| document.get_dictionary(id).ok());
        let resources: Vec<_> = own.into_iter().chain(referenced).collect();
        let state = State { transform: IDENTITY, horizontal_scale: 1.0, ..State::default() };
        self.interpret(&document.get_page_content(page), &resources, state, 0)?;
        Ok(std::mem::take(&mut self.text))
    }

    fn interpret(
        &mut self,
        content: &[u8],
        resources: &[&'a Dictionary],
        mut state: State<'a>,
        depth: usize,
    ) -> Result<(), DocumentError> {
        let mut saved = Vec::new();
        for operation in Content::decode_iter(content).map_while(Result::ok) {
            match (operation.operator.as_str(), operation.operands.as_slice()) {
                ("q", _) => saved.push(state.clone()),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("Tf", [Object::Name(name), size]) => {
                    state.font = self.font(resources, name);
                    state.size = size.as_float().unwrap_or_default();
                }
                ("Tj", items) => self.show(&mut state, items),
                ("TJ", [Object::Array(items)]) => self.show(&mut state, items),
                ("'" | "\"", [.., string]) => {
                    state.apply("T*", &[]);
                    self.show(&mut state, std::slice::from_ref(string));
                }
                ("Do", [Object::Name(name)]) if depth < MAX_DEPTH => {
                    self.draw_form(resources, name, state.clone(), depth + 1)?;
                }
                (operator, operands) => state.apply(operator, &numbers(operands)),
            }
            if self.text.len() > MAX_TEXT_BYTES {
                return Err(DocumentError::TooMuchText);
            }
        }
        Ok(())
    }

    fn resource(&self, from: &[&'a Dictionary], kind: &[u8], name: &[u8]) -> Option<&'a Object> {
        from.iter().find_map(|resources| {
            let named = resources.get_deref(kind, self.document).ok()?.as_dict().ok()?;
            named.get_deref(name, self.document).ok()
        })
    }

    fn font(&mut self, resources: &[&'a Dictionary], name: &[u8]) -> Option<Rc<Font<'a>>> {
        let font = self.resource(resources, b"Font", name)?.as_dict().ok()?;
        let cached = self.fonts.entry(ptr::from_ref(font));
        Some(cached.or_insert_with(|| Rc::new(Font::new(font, self.document))).clone())
    }

    fn draw_form(
        &mut self,
        resources: &[&'a Dictionary],
        name: &[u8],
        mut state: State<'a>,
        depth: usize,
    ) -> Result<(), DocumentError> {
        let Some(Object::Stream(form)) = self.resource(resources, b"XObject", name) else {
            return Ok(());
        };
        let entry = |key: &[u8]| form.dict.get_deref(key, self.document);
        if !matches!(entry(b"Subtype").and_then(Object::as_name), Ok(b"Form")) {
            return Ok(());
        }
        if let Ok(Object::Array(matrix)) = entry(b"Matrix") {
            state.apply("cm", &numbers(matrix));
        }
        let own = entry(b"Resources").and_then(Object::as_dict).ok();
        let resources: Vec<_> = own.into_iter().chain(resources.iter().copied()).collect();
        self.interpret(&form.get_plain_content().unwrap_or_default(), &resources, state, depth)
    }

    /// Shows strings. A number between them moves the cursor back.
    fn show(&mut self, state: &mut State<'a>, items: &[Object]) {
        let Some(font) = state.font.clone() else { return };
        for item in items {
            let Object::String(codes, _) = item else {
                state.advance(-item.as_float().unwrap_or_default() / 1000.0 * state.size);
                continue;
            };
            self.separate(state);
            self.text.push_str(&font.decode(codes));
            for code in codes.chunks(font.code_bytes) {
                let word_spacing = if code == b" " { state.word_spacing } else { 0.0 };
                state.advance(font.width(code) * state.size + state.char_spacing + word_spacing);
            }
            let [.., x, y] = multiply(state.cursor, state.transform);
            self.end = (x, y);
        }
    }

    /// Adds the line break or the space that lies between the last string and the cursor.
    fn separate(&mut self, state: &State<'_>) {
        let [a, b, _, _, x, y] = multiply(state.cursor, state.transform);
        let (dx, dy, scale) = (x - self.end.0, y - self.end.1, (a * a + b * b) * state.size);
        let (along, across) = ((dx * a + dy * b) / scale, (dy * a - dx * b) / scale);
        if across.abs() > LINE_GAP {
            self.text.push('\n');
        } else if along > WORD_GAP && !self.text.ends_with(' ') {
            self.text.push(' ');
        }
    }
}

fn numbers(operands: &[Object]) -> Vec<f32> {
    operands.iter().filter_map(|operand| operand.as_float().ok()).collect()
}
