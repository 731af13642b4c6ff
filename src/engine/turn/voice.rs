//! Transcribes a voice note or an audio file, and shows the chat what was heard.

use std::sync::Arc;

use bytes::Bytes;
use thinkd_channel::{Attachment, Content};

use super::{attachment::ReadError, context::TurnContext, host::AgentHost};
use crate::{
    agent::TurnError,
    catalog::Model,
    conversation::{Question, Sources, StoredFile},
    engine::session::SessionUpdate,
    provider::Audio,
    text::{self, Text, truncate},
};

/// A long recording must not fill the chat.
const MAX_SHOWN_CHARS: usize = 3000;

pub(super) fn is_audio(file: &Attachment) -> bool {
    file.mime.as_deref().is_some_and(|label| label.starts_with("audio/"))
}

/// Transcribes a recording and shows the result, unless an earlier attempt at this turn has done so.
pub(super) async fn transcript(
    turn: &TurnContext<'_>,
    model: &Model,
    file: &StoredFile,
    content: Bytes,
) -> Result<String, ReadError> {
    let record = turn.session.current();
    if let Some((_, known)) = record.running.transcripts.iter().find(|(id, _)| *id == file.id) {
        return Ok(known.clone());
    }
    let transcript = transcribe(turn, model, content).await?;
    let title = text::transcript_title().render(turn.queued.language);
    let shown = Content::Aside { title, body: truncate(&transcript, MAX_SHOWN_CHARS) };
    let remember = |update: &mut SessionUpdate| {
        update.session.running.transcripts.push((file.id, transcript.clone()));
    };
    turn.output.send(&shown, remember).await?;
    Ok(transcript)
}

/// Makes the transcript the text of `question`, or its context if the recording has a caption.
/// Directives were parsed at admission, so none is read in it.
pub(super) fn add_to(question: &mut Question, name: &str, transcript: &str) {
    if question.sources.len() <= 1 && question.text.trim().is_empty() {
        question.context.push("[This message was transcribed from speech.]".into());
        (question.text, question.sources) = (transcript.into(), Sources::default());
    } else if question.sources.fill_blank(&mut question.text, transcript) {
        question.context.push("[A part of this message was transcribed from speech.]".into());
    } else {
        question.context.push(format!("<transcript name={name:?}>\n{transcript}\n</transcript>"));
    }
}

/// The models to try in turn, or why there is none.
pub(super) fn speech_models(
    turn: &TurnContext<'_>,
    model: &Model,
) -> Result<Vec<Arc<Model>>, Text> {
    let config = &turn.snapshot.config;
    if !config.tools.media.audio.enabled {
        return Err(text::transcription_off());
    }
    let models = config.tools.media.audio.speech_models(&config.models, model);
    if models.is_empty() { Err(text::no_speech_model()) } else { Ok(models) }
}

async fn transcribe(
    turn: &TurnContext<'_>,
    model: &Model,
    content: Bytes,
) -> Result<String, ReadError> {
    let models = speech_models(turn, model)?;
    let audio = Audio::new(content).ok_or_else(text::audio_unsupported)?;
    let host = AgentHost { turn, owns_history: false, left_out: None };
    match turn.snapshot.agent.transcribe(&models, &audio, &host).await {
        Ok(heard) if heard.trim().is_empty() => Err(text::no_speech().into()),
        Ok(heard) => Ok(heard.trim().into()),
        Err(TurnError::Abandoned(abandoned)) => Err(abandoned.into()),
        Err(
            TurnError::Model(cause) | TurnError::TokenLimit(cause) | TurnError::OverBudget(cause),
        ) => {
            let cause = cause.render(turn.queued.language);
            Err(text::transcription_failed(cause.trim_end_matches(['.', '。']).to_owned()).into())
        }
    }
}
