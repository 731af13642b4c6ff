//! The Telegram adapter of thinkd.
