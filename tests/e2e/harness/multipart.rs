//! Reads the body of a call to a fake platform.

use axum::http::HeaderMap;
use serde_json::{Value, json};

/// The fields of a multipart body, or `None` for another kind. The fields of `payload_json` stand
/// beside the others. A file has its name as its value, and is described under `upload`.
pub(super) fn fields(headers: &HeaderMap, body: &[u8]) -> Option<Value> {
    let boundary = headers.get("content-type")?.to_str().ok()?.split_once("boundary=")?.1;
    let (body, mut fields) = (String::from_utf8_lossy(body), json!({}));
    for part in body.split(&format!("--{boundary}")) {
        let Some((head, content)) = part.split_once("\r\n\r\n") else { continue };
        let content = content.strip_suffix("\r\n").unwrap();
        let quoted = |key: &str| head.split_once(&format!(" {key}=\""))?.1.split('"').next();
        match (quoted("name").unwrap(), quoted("filename")) {
            ("payload_json", _) => json_patch::merge(&mut fields, &content.parse().unwrap()),
            (field, Some(name)) => {
                fields[field] = name.into();
                fields["upload"] = json!({"field": field, "name": name, "content": content});
            }
            (field, None) if field.ends_with("_id") => fields[field] = content.parse().unwrap(),
            (field, None) => fields[field] = content.into(),
        }
    }
    Some(fields)
}
