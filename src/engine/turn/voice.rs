//! Transcribes a voice note or an audio file, and shows the chat what was heard.

use thinkd_channel::{Attachment, Content};
use tokio::sync::Semaphore;

use super::{
    attachment::{AttachmentReader, LARGE_FILE_BYTES, too_large},
    context::TurnContext,
    host::AgentHost,
};
use crate::{
    agent::{Abandoned, TurnError},
    conversation::{Question, Sources},
    provider::Audio,
    text::{self, Text, single_line, truncate},
};

/// The most that Telegram lets a bot download, and less than OpenAI accepts.
const MAX_AUDIO_BYTES: u64 = 20 << 20;
/// A long recording must not fill the chat.
const MAX_SHOWN_CHARS: usize = 3000;

/// Bounds the memory that long recordings take. Ordinary voice notes do not wait for them.
static LONG_RECORDINGS: Semaphore = Semaphore::const_new(2);

pub(super) fn is_audio(file: &Attachment) -> bool {
    file.mime.as_deref().is_some_and(|label| label.starts_with("audio/"))
}

/// Makes the transcript the text of `question`, or its context if it already has a text. Directives
/// were parsed at admission, so none is read in it. The inner error says why the file is left out.
pub(super) async fn add_to(
    question: &mut Question,
    turn: &TurnContext<'_>,
    reader: &AttachmentReader<'_>,
    file: &Attachment,
) -> Result<Result<(), Text>, Abandoned> {
    let transcript = match transcribe(turn, reader, file).await {
        Ok(transcript) => transcript,
        Err(TurnError::Abandoned(abandoned)) => return Err(abandoned),
        Err(TurnError::Model(why) | TurnError::TokenLimit(why) | TurnError::OverBudget(why)) => {
            return Ok(Err(why));
        }
    };
    let body = truncate(&transcript, MAX_SHOWN_CHARS);
    let title = text::transcript_title().render(turn.queued.language);
    turn.output.send(&Content::Aside { title, body }).await?;
    if question.text.trim().is_empty() {
        question.context.push("[This message was transcribed from speech.]".into());
        (question.text, question.sources) = (transcript, Sources::default());
    } else {
        let name = single_line(&file.name, 200);
        question.context.push(format!("<transcript name={name:?}>\n{transcript}\n</transcript>"));
    }
    Ok(Ok(()))
}

async fn transcribe(
    turn: &TurnContext<'_>,
    reader: &AttachmentReader<'_>,
    file: &Attachment,
) -> Result<String, TurnError> {
    let (config, size) = (&turn.snapshot.config, file.size.unwrap_or_default());
    if !config.tools.media.audio.enabled {
        return Err(TurnError::Model(text::transcription_off()));
    }
    let models = config.tools.media.audio.speech_models(&config.models, reader.model);
    if models.is_empty() {
        return Err(TurnError::Model(text::no_speech_model()));
    }
    if size > MAX_AUDIO_BYTES {
        return Err(TurnError::Model(too_large(MAX_AUDIO_BYTES)));
    }
    let _permit = if size > LARGE_FILE_BYTES { LONG_RECORDINGS.acquire().await.ok() } else { None };
    let content = reader.download(file, MAX_AUDIO_BYTES).await.map_err(TurnError::Model)?;
    let audio = Audio::new(content).ok_or_else(|| TurnError::Model(text::audio_unsupported()))?;
    let host = AgentHost { turn, owns_history: false, left_out: None };
    match turn.snapshot.agent.transcribe(&models, &audio, &host).await {
        Ok(heard) if heard.trim().is_empty() => Err(TurnError::Model(text::no_speech())),
        Ok(heard) => Ok(heard.trim().into()),
        Err(TurnError::Model(cause) | TurnError::OverBudget(cause)) => {
            let cause = cause.render(turn.queued.language);
            Err(TurnError::Model(text::transcription_failed(
                cause.trim_end_matches(['.', '。']).to_owned(),
            )))
        }
        Err(other) => Err(other),
    }
}
