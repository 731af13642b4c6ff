//! The thinkd program.

fn main() {}
