//! HTTP/2 connections to one server.
//!
//! reqwest's own pool is not used for them. It queues requests once the server's limit on streams is
//! reached, and it connects only for a request, which would wake a server that bills by the second.

mod connection;
mod dialer;
mod pool;

pub(super) use self::{connection::StreamError, dialer::Dialer, pool::Pool};
