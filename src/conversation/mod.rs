//! A session's conversation, independent of any provider. Entries are stored in this form.

mod background;
mod budget;
mod content;
mod file;
mod format_1;
mod media;
mod shown;
pub mod silence;
mod sources;
mod turns;
mod withhold;

use std::{borrow::Cow, ops::AddAssign};

use crate::money::Usd;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
pub use sources::Sources;

pub use self::{
    background::{BACKGROUND_HEADING, Background, PERSON_QUOTE_HEADING, quote},
    budget::{MAX_MEDIA_BYTES, MAX_PDF_PAGES, omit_oldest_media},
    content::{ContentPart, Pdf},
    file::{MAX_FILE_BYTES, MAX_FILES, StoredFile},
    format_1::{ConvertedEntry, extract_inline_images},
    media::{AttachmentId, Media, MediaContent},
    shown::{Shown, ShownStep},
    turns::{Turns, drop_reasoning_notes, earlier_reasoning_note},
    withhold::WITHHELD_NOTE,
};
use crate::{level::Level, overrides::InlineValues};

/// The part of a session's past that a model sees.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The summary of everything before `entries`.
    pub summary: Option<String>,
    /// Whole turns, oldest first. Each starts with a question and ends with a reply.
    pub entries: Vec<Entry>,
}

/// One step of a conversation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    /// What a person, a heartbeat or a job asked.
    Question(Question),
    /// The output of one model call.
    Reply(Reply),
    /// One result for each tool call of the preceding reply.
    Results(Vec<ToolResult>),
}

impl Entry {
    pub fn as_question(&self) -> Option<&Question> {
        if let Self::Question(question) = self { Some(question) } else { None }
    }

    /// Whether it is the last entry of its turn.
    pub fn ends_turn(&self) -> bool {
        matches!(self, Self::Reply(reply) if reply.calls.is_empty())
    }

    /// The attachments of a question, or the output of tools.
    pub fn parts(&self) -> impl Iterator<Item = &ContentPart> {
        let (attached, results): (&[ContentPart], &[ToolResult]) = match self {
            Self::Question(question) => (&question.parts, &[]),
            Self::Reply(_) => (&[], &[]),
            Self::Results(results) => (&[], results),
        };
        attached.iter().chain(results.iter().flat_map(|result| &result.parts))
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut ContentPart> {
        let (attached, results): (&mut [ContentPart], &mut [ToolResult]) = match self {
            Self::Question(question) => (&mut question.parts, &mut []),
            Self::Reply(_) => (&mut [], &mut []),
            Self::Results(results) => (&mut [], results),
        };
        attached.iter_mut().chain(results.iter_mut().flat_map(|result| &mut result.parts))
    }

    /// The files that came with a question, or that were sent during a reply's turn.
    pub fn files(&self) -> &[StoredFile] {
        match self {
            Self::Question(Question { files, .. }) | Self::Reply(Reply { files, .. }) => files,
            Self::Results(_) => &[],
        }
    }

    /// Every attachment that the entry refers to.
    pub fn attachment_ids(&self) -> impl Iterator<Item = AttachmentId> {
        let media = self.parts().filter_map(ContentPart::media).map(|media| media.id);
        media.chain(self.files().iter().map(|file| file.id))
    }

    /// Removes the provider-specific blocks from a reply and returns them.
    pub fn take_raw(&mut self) -> Option<Raw> {
        if let Self::Reply(reply) = self { reply.raw.take() } else { None }
    }
}

/// The message that starts a turn.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Question {
    /// Extra paragraphs for the model: the time, the sender, quoted text, files and guidance.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    /// The message text without its directives.
    pub text: String,
    /// The attachments. Their stored name dates from when all of them were images.
    #[serde(rename = "images", skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<ContentPart>,
    /// The files as the person sent them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<StoredFile>,
    /// The id of the run that answered it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// Who asked it, in a chat that several people share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// The group's other messages that its context has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<Background>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inline: Option<Box<InlineValues>>,
    /// The runs whose messages have joined it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joined: Vec<String>,
    /// What the model had thought before its call was interrupted. The next call gets it as notes.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub earlier_reasoning: String,
    /// `earlier_reasoning` once the turn has ended. It is shown to people, and sent to no model.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub used_reasoning: String,
    /// The level that it was being thought about at, if its answer was hurried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hurried_from: Option<Level>,
    /// Whether it was asked again through "Think harder".
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub thought_harder: bool,
    /// How many items of `context` came with the message. Plugins added the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_context: Option<usize>,
    #[serde(skip_serializing_if = "Sources::is_empty")]
    pub sources: Sources,
    /// How its turn ended, if that turn is not in the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<Box<Shown>>,
}

impl Question {
    /// Splits the question into one text and the loaded media that the model `accepts`. Any other
    /// media become a note in the text.
    pub fn prompt(&self, accepts: impl Fn(&ContentPart) -> bool) -> ModelPrompt<'_> {
        let (media, rest) = content::partition(&self.parts, accepts);
        let context = self.context.iter().map(String::as_str);
        let notes = (!self.earlier_reasoning.is_empty())
            .then(|| earlier_reasoning_note(&self.earlier_reasoning));
        let paragraphs =
            context.chain(notes.as_deref()).chain(content::as_text(rest)).chain([&*self.text]);
        let text = paragraphs.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
        ModelPrompt { text, media }
    }
}

/// A question or a tool result, as one model receives it.
#[derive(Debug)]
pub struct ModelPrompt<'a> {
    pub text: String,
    /// Never contains a [`ContentPart::Text`].
    pub media: Vec<&'a ContentPart>,
}

/// The output of one model call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    /// The visible text, without reasoning tags.
    pub text: String,
    /// The reasoning, from the provider's own field and from tags.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// The reply in the provider's format, if that holds more, such as signatures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<Raw>,
    #[serde(skip_serializing_if = "ReplyStatus::is_complete")]
    pub status: ReplyStatus,
    /// The level that it was written at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// The model that wrote it, if it is a turn's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The files that its turn has sent, if it is that turn's last reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<StoredFile>,
    /// What else people saw of its turn, if it is that turn's last reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<Box<Shown>>,
}

/// The text of a reply that is not complete is a note for the model, which says what happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReplyStatus {
    #[default]
    Complete,
    Stopped,
    Failed,
    /// A further message came during the tool steps, and the next turn answers both.
    Joined,
}

impl ReplyStatus {
    fn is_complete(&self) -> bool {
        *self == Self::Complete
    }
}

impl Reply {
    /// Returns the raw blocks if `author` wrote them. Any other model would reject them.
    pub fn blocks_by(&self, author: &str) -> Option<Vec<Value>> {
        serde_json::from_str(self.raw.as_ref().filter(|raw| raw.author == author)?.blocks.get())
            .ok()
    }
}

/// A reply in the form in which it must be sent back to its provider.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Raw {
    /// The model that wrote it, and the wire format or runtime that it came in.
    pub author: String,
    /// JSON that only that wire format or runtime reads.
    pub blocks: Box<RawValue>,
}

/// A model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Ties the result to the call.
    pub id: String,
    pub name: String,
    /// The arguments as the model wrote them, which may not be valid JSON.
    pub arguments: String,
}

/// The outcome of one tool call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    /// The id of the call.
    pub id: String,
    pub name: String,
    /// The output, or the error message.
    #[serde(rename = "output", with = "content::text_or_parts")]
    pub parts: Vec<ContentPart>,
    pub failed: bool,
}

impl ToolResult {
    /// A result of `call` that consists of `text`.
    pub fn new(call: &ToolCall, text: String, failed: bool) -> Self {
        let parts = vec![ContentPart::Text(text)];
        Self { id: call.id.clone(), name: call.name.clone(), parts, failed }
    }

    /// The output as one text, with a note in place of any media.
    pub fn text(&self) -> Cow<'_, str> {
        match self.parts.as_slice() {
            [ContentPart::Text(text)] => text.into(),
            parts => content::as_text(parts).join("\n\n").into(),
        }
    }

    /// Splits the output as [`Question::prompt`] splits a question.
    pub fn prompt(&self, accepts: impl Fn(&ContentPart) -> bool) -> ModelPrompt<'_> {
        let (media, rest) = content::partition(&self.parts, accepts);
        ModelPrompt { text: content::as_text(rest).join("\n\n"), media }
    }

    /// The text parts, for editing in place.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.parts.iter_mut().filter_map(|part| match part {
            ContentPart::Text(text) => Some(text),
            _ => None,
        })
    }
}

/// Token counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// The whole prompt, cached or not.
    pub input: u64,
    /// The part of `input` that was read from the prompt cache.
    pub cache_read: u64,
    /// The part of `input` that was written to the prompt cache.
    pub cache_write: u64,
    /// Everything generated, thinking included.
    pub output: u64,
    /// The part of `output` that was thinking, if the provider reports it.
    pub thinking: u64,
    /// What the provider says that one call cost. It is not summed.
    #[serde(skip)]
    pub billed: Option<Usd>,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

/// About how many bytes of text make a token.
pub const BYTES_PER_TOKEN: usize = 4;

/// Estimates the tokens in `bytes` bytes of text.
pub fn estimate_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
        self.cache_write = self.cache_write.saturating_add(more.cache_write);
        self.output = self.output.saturating_add(more.output);
        self.thinking = self.thinking.saturating_add(more.thinking);
    }
}

/// Adds a result for each interrupted tool call, so that the turn can resume without running the
/// call again.
pub fn close_interrupted_calls(steps: &mut Vec<Entry>) {
    let Some(Entry::Reply(reply)) = steps.last() else { return };
    let note = "Interrupted. The call may or may not have taken effect; check before repeating it.";
    let unknown = |call| ToolResult::new(call, note.into(), true);
    let results: Vec<_> = reply.calls.iter().map(unknown).collect();
    if !results.is_empty() {
        steps.push(Entry::Results(results));
    }
}
