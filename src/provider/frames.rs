//! Cuts a stream of bytes into events.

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

use super::Fault;

/// The most bytes in one event.
const MAX_EVENT: usize = 16 << 20;

/// How events are laid out in a stream.
#[derive(Clone, Copy)]
pub(super) enum Framing {
    /// Server-sent events.
    Sse,
    /// One to a line.
    Lines,
    /// Amazon's binary event stream.
    Amazon,
}

pub(super) struct Event {
    /// Its type, where only the framing tells it.
    pub(super) name: String,
    /// Its JSON.
    pub(super) data: String,
}

pub(super) fn events(
    bytes: impl Stream<Item = Result<Bytes, Fault>> + Send + 'static,
    framing: Framing,
) -> BoxStream<'static, Result<Event, Fault>> {
    let pending = Arc::new(AtomicUsize::new(0));
    let read = pending.clone();
    let bytes = bytes.map(move |chunk| match chunk {
        Ok(chunk) if read.fetch_add(chunk.len(), Relaxed) <= MAX_EVENT => Ok(chunk),
        Ok(_) => Err(io::Error::other(Fault::Endless)),
        Err(fault) => Err(io::Error::other(fault)),
    });
    let unnamed = |data: String| {
        ready(Ok((!data.trim().is_empty()).then(|| Event { name: String::new(), data })))
    };
    let events = match framing {
        Framing::Sse => SseStream::from_bytes_stream(bytes)
            .map_err(|error| match error {
                sse_stream::Error::Body(error) => {
                    error.downcast().map_or(Fault::Cut, |error| inner(*error))
                }
                _ => Fault::Garbled,
            })
            .try_filter_map(move |event| unnamed(event.data.unwrap_or_default()))
            .boxed(),
        Framing::Lines => FramedRead::new(StreamReader::new(bytes), LinesCodec::new())
            .map_err(|error| match error {
                LinesCodecError::Io(error) => inner(error),
                LinesCodecError::MaxLineLengthExceeded => Fault::Endless,
            })
            .try_filter_map(unnamed)
            .boxed(),
        Framing::Amazon => {
            FramedRead::new(StreamReader::new(bytes), Amazon::default()).map_err(inner).boxed()
        }
    };
    events.inspect(move |_| pending.store(0, Relaxed)).boxed()
}

fn inner(error: io::Error) -> Fault {
    error.downcast().unwrap_or(Fault::Garbled)
}

#[derive(Default)]
struct Amazon(MessageFrameDecoder);

impl Decoder for Amazon {
    type Item = Event;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Event>> {
        let DecodedFrame::Complete(message) =
            self.0.decode_frame(buffer).map_err(io::Error::other)?
        else {
            return Ok(None);
        };
        let names = [":event-type", ":exception-type", ":error-code"];
        let header =
            message.headers().iter().find(|header| names.contains(&header.name().as_str()));
        let name = header.and_then(|header| header.value().as_string().ok());
        Ok(Some(Event {
            name: name.map(|name| name.as_str().into()).unwrap_or_default(),
            data: String::from_utf8_lossy(message.payload()).into(),
        }))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Event>> {
        self.decode(buffer)
    }
}
