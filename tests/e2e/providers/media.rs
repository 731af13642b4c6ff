//! PDFs, and the images in a tool's result.

use super::*;

/// How every PDF of these tests begins in base64.
const PDF_START: &str = "JVBERi0xLjQK";
const PAGE: &str = "BT /F 10 Tf (ferry times) Tj ET";
/// An image that is too short to decode, and is therefore passed on as it is.
const IMAGE: &str = "/9j/Y2F0";

/// An MCP server whose one tool returns [`IMAGE`].
const CAMERA: &str = r#"while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},
      "serverInfo":{"name":"camera","version":"1"}}' ;;
    *tools/call*) result='{"content":[{"type":"image","mimeType":"image/jpeg","data":"/9j/Y2F0"}]}' ;;
    *) result='{"tools":[{"name":"snap","inputSchema":{"type":"object"}}]}' ;;
  esac
  [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done"#;

fn post(chat: Chat<'_>, pages: &[&str]) -> String {
    chat.post(UserMessage::new("").with_file("times.pdf", "application/pdf", &pdf(pages)));
    chat.next().text
}

/// How many PDFs `request` has as files, and how many as text.
fn forms(request: &Request) -> [usize; 2] {
    [PDF_START, "ferry times"].map(|part| request.body.to_string().matches(part).count())
}

#[test]
fn a_pdf_is_a_file_for_a_model_that_takes_one_and_text_after_a_switch() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    for (model, place) in [
        (CLAUDE, "/messages/0/content/0/source/data"),
        (BEDROCK, "/messages/0/content/0/document/source/bytes"),
        (GPT, "/input/0/content/1/file_data"),
        (GEMINI, "/contents/0/parts/0/inlineData/data"),
        (ROUTED, "/messages/1/content/1/file/file_data"),
    ] {
        let chat = fresh(&fixture, model);
        assert_eq!(post(chat, &[PAGE]), "ok");
        let request = fixture.model.last();
        assert_has(request.body.pointer(place).expect(model).to_string(), PDF_START);
        assert_eq!(forms(&request), [1, 0], "{model}");
        chat.ask(&format!("/model {QWEN} and now?"));
        assert_eq!(forms(&fixture.model.last()), [0, 1], "{model}");
    }
    let chat = fresh(&fixture, QWEN);
    post(chat, &[PAGE]);
    chat.ask(&format!("/model {CLAUDE} and now?"));
    assert_eq!(forms(&fixture.model.last()), [1, 0]);
}

#[test]
fn a_pdf_becomes_text_when_it_is_rejected_or_a_fallback_answers() {
    let (fixture, _daemon) = open(json!({"primary": CLAUDE, "fallbacks": [QWEN]}), json!({}));
    for failure in [error(400, "The PDF specified was not valid."), error(401, "no")] {
        let chat = fresh(&fixture, CLAUDE);
        fixture.model.forget();
        fixture.model.next(failure);
        post(chat, &[PAGE]);
        assert_eq!([0, 1].map(|at| forms(&fixture.model.request(at))), [[1, 0], [0, 1]]);
    }
}

#[test]
fn the_pages_of_a_request_are_limited() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    let chat = fixture.telegram.direct(OWNER);
    for (pages, expected) in [(60, [1, 0]), (61, [1, 60]), (101, [1, 161])] {
        post(chat, &vec![PAGE; pages]);
        assert_eq!(forms(&fixture.model.last()), expected);
    }
}

#[test]
fn a_scan_is_read_as_a_file_or_else_costs_no_answer() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    assert_eq!(post(fresh(&fixture, CLAUDE), &[""]), "ok");
    assert_eq!(forms(&fixture.model.last()), [1, 0]);
    assert_has(post(fresh(&fixture, CLAUDE), &[""; 101]), "no text");
    assert_has(post(fresh(&fixture, QWEN), &[""]), "no text");
    assert_eq!(fixture.model.count(), 1);
    fixture.model.next(error(400, "The PDF specified was not valid."));
    assert_has(post(fresh(&fixture, CLAUDE), &[""]), "no text");
    assert_eq!(fixture.model.count(), 2);
}

#[test]
fn an_image_from_an_mcp_tool_reaches_a_model_that_can_see_it() {
    let servers = json!({"camera": {"command": "sh", "args": ["-c", CAMERA]}});
    let (fixture, mut daemon) = open(CLAUDE, json!({"mcp": {"servers": servers}}));
    let snap = || tool("camera__snap", json!({}));
    for (model, place) in [
        (CLAUDE, "/messages/2/content/0/content/1/source/data"),
        (BEDROCK, "/messages/2/content/2/image/source/bytes"),
        (GPT, "/input/2/output/1/image_url"),
        (GEMINI, "/contents/3/parts/1/inlineData/data"),
        (QWEN, "/messages/4/images/0"),
        (ROUTED, "/messages/4/content/1/image_url/url"),
    ] {
        let chat = fresh(&fixture, model);
        fixture.model.next(snap());
        assert_eq!(chat.ask("look"), "ok");
        let body = fixture.model.last().body;
        assert_has(body.pointer(place).expect(model).to_string(), IMAGE);
        assert_lacks(body.to_string(), "cannot see");
    }
    assert!(daemon.terminate().success());
    daemon.restart();
    let chat = fixture.telegram.direct(OWNER);
    chat.ask("again");
    assert_has(fixture.model.last().text(), IMAGE);
    chat.ask("/model fake/m1 again");
    assert_has(fixture.model.last().text(), "cannot see");
    fixture.model.next(error(400, "Unexpected role 'user' after role 'tool'"));
    assert_eq!(chat.ask("again"), "ok");
    assert_lacks(fixture.model.last().text(), IMAGE);
}
