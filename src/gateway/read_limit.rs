//! Limits what is read from a WebSocket before its client has shown a token.
//!
//! The WebSocket's own limit is fixed when it opens, and has to let the largest upload through.

use std::{
    io::{self, ErrorKind},
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf, join},
    net::{TcpStream, tcp::OwnedReadHalf},
};

/// How many more bytes may be read from one connection.
#[derive(Clone)]
pub(super) struct ReadLimit(Arc<AtomicUsize>);

impl ReadLimit {
    /// Wraps `stream`, at first without a limit. A read past the limit fails with
    /// [`ErrorKind::FileTooLarge`].
    pub(super) fn wrap(stream: TcpStream) -> (impl AsyncRead + AsyncWrite + Unpin, Self) {
        let (limit, (reader, writer)) = (Self(Arc::new(usize::MAX.into())), stream.into_split());
        (join(LimitedReader { reader, limit: limit.clone() }, writer), limit)
    }

    pub(super) fn set(&self, bytes: usize) {
        self.0.store(bytes, Relaxed);
    }
}

struct LimitedReader {
    reader: OwnedReadHalf,
    limit: ReadLimit,
}

impl AsyncRead for LimitedReader {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.reader).poll_read(context, buffer))?;
        let read = buffer.filled().len() - before;
        let left = self.limit.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(read));
        Poll::Ready(left.map(drop).map_err(|_| ErrorKind::FileTooLarge.into()))
    }
}
