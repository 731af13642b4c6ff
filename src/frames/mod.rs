//! The gateway's protocol, as both of its ends know it.
