//! The thinkd library.
