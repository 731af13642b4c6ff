//! Splits a byte stream into events.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use bytes::{Bytes, BytesMut};
use futures_util::{Stream, StreamExt, TryStreamExt, future::ready, stream::BoxStream};
use sse_stream::SseStream;
use tokio_util::{
    codec::{Decoder, FramedRead, LinesCodec, LinesCodecError},
    io::StreamReader,
};

use super::CallError;

/// The most bytes in one event.
const MAX_EVENT: usize = 16 << 20;

/// How events are laid out in a stream.
#[derive(Clone, Copy)]
pub(super) enum Framing {
    /// Server-sent events.
    Sse,
    /// One JSON value per line.
    Lines,
    /// Amazon's binary event stream.
    Amazon,
}

pub(super) struct StreamEvent {
    /// The event type, for a format that has it only in the framing.
    pub(super) name: String,
    /// The JSON payload.
    pub(super) data: String,
}

pub(super) fn events(
    bytes: impl Stream<Item = Result<Bytes, CallError>> + Send + 'static,
    framing: Framing,
) -> BoxStream<'static, Result<StreamEvent, CallError>> {
    let pending = Arc::new(AtomicUsize::new(0));
    let read = pending.clone();
    let bytes = bytes.map(move |chunk| match chunk {
        Ok(chunk) if read.fetch_add(chunk.len(), Relaxed) <= MAX_EVENT => Ok(chunk),
        Ok(_) => Err(io::Error::other(CallError::LimitExceeded)),
        Err(error) => Err(io::Error::other(error)),
    });
    let unnamed = |data: String| {
        ready(Ok((!data.trim().is_empty()).then(|| StreamEvent { name: String::new(), data })))
    };
    let events = match framing {
        Framing::Sse => SseStream::from_bytes_stream(bytes)
            .map_err(|error| match error {
                sse_stream::Error::Body(error) => {
                    error.downcast().map_or(CallError::Interrupted, |error| unwrap_io_error(*error))
                }
                _ => CallError::InvalidStream,
            })
            .try_filter_map(move |event| unnamed(event.data.unwrap_or_default()))
            .boxed(),
        Framing::Lines => FramedRead::new(StreamReader::new(bytes), LinesCodec::new())
            .map_err(|error| match error {
                LinesCodecError::Io(error) => unwrap_io_error(error),
                LinesCodecError::MaxLineLengthExceeded => CallError::LimitExceeded,
            })
            .try_filter_map(unnamed)
            .boxed(),
        Framing::Amazon => FramedRead::new(StreamReader::new(bytes), Amazon::default())
            .map_err(unwrap_io_error)
            .boxed(),
    };
    events.inspect(move |_| pending.store(0, Relaxed)).boxed()
}

fn unwrap_io_error(error: io::Error) -> CallError {
    error.downcast().unwrap_or(CallError::InvalidStream)
}

#[derive(Default)]
struct Amazon(MessageFrameDecoder);

impl Decoder for Amazon {
    type Item = StreamEvent;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<StreamEvent>> {
        let DecodedFrame::Complete(message) =
            self.0.decode_frame(buffer).map_err(io::Error::other)?
        else {
            return Ok(None);
        };
        let names = [":event-type", ":exception-type", ":error-code"];
        let header =
            message.headers().iter().find(|header| names.contains(&header.name().as_str()));
        let name = header.and_then(|header| header.value().as_string().ok());
        Ok(Some(StreamEvent {
            name: name.map(|name| name.as_str().into()).unwrap_or_default(),
            data: String::from_utf8_lossy(message.payload()).into(),
        }))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<StreamEvent>> {
        self.decode(buffer)
    }
}
