//! Writes Amazon's binary event stream, without the library that reads it.

/// One frame. A `name` that ends in `Exception` makes it an exception.
pub(crate) fn frame(name: &str, payload: &[u8]) -> Vec<u8> {
    let kind = if name.ends_with("Exception") { "exception" } else { "event" };
    let mut headers = Vec::new();
    for (key, value) in [(":message-type", kind), (&format!(":{kind}-type"), name)] {
        headers.push(key.len() as u8);
        headers.extend(key.bytes().chain([7]).chain((value.len() as u16).to_be_bytes()));
        headers.extend(value.bytes());
    }
    let lengths = [16 + headers.len() + payload.len(), headers.len()];
    let prelude =
        with_checksum(lengths.iter().flat_map(|length| (*length as u32).to_be_bytes()).collect());
    with_checksum([&prelude, &headers, payload].concat())
}

/// A frame for each line of `text` that holds a name, a space and a payload.
#[allow(dead_code, reason = "the fake model server frames each event by itself")]
pub(crate) fn frames(text: &str) -> Vec<u8> {
    let events = text.lines().filter_map(|line| line.split_once(' '));
    events.flat_map(|(name, payload)| frame(name, payload.as_bytes())).collect()
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes
}
