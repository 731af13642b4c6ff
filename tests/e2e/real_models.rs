//! Whole turns against real model servers.
//!
//! SmolLM2 is too small to reason. Its templates here open a think block for it, so that the
//! servers' own parsers stream what it writes first as reasoning. They leave out the system
//! prompt and each question's time, so that it always writes the same.

use std::net::TcpListener;

use parking_lot::Mutex;

use crate::harness::*;

const QUESTION: &str = "What is the capital of France?";
const NEXT_QUESTION: &str = "Where is the Eiffel Tower?";

const LLAMA_TEMPLATE: &str = "\
{% for message in messages if message.role != 'system' %}<|im_start|>{{ message.role + '\\n' }}\
{% if message.reasoning_content %}<think>{{ message.reasoning_content }}</think>{% endif %}\
{{ message.content.split('UTC]')[-1].strip() + '<|im_end|>\\n' }}{% endfor %}\
{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}\
{% if enable_thinking %}<think>{% endif %}{% endif %}";

/// The model never writes a closing tag, so a full stop ends its reasoning.
const OLLAMA_TEMPLATE: &str = "\
{{ range .Messages }}{{ if ne .Role \"system\" }}<|im_start|>{{ .Role }}
{{ if .Thinking }}<think>{{ .Thinking }}.{{ end }}\
{{ if eq .Role \"user\" }}{{ slice .Content 28 }}{{ else }}{{ .Content }}{{ end }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
{{ if .Think }}<think>{{ end }}";

/// A server takes every core, so one runs at a time.
static PROCESSOR: Mutex<()> = Mutex::new(());

/// A model server. It is stopped gently, so that it takes its own children along.
struct ModelServer(Daemon);

impl ModelServer {
    fn start(fixture: &Fixture, name: &str, arguments: &[&str], ready_at: &str) -> Self {
        let server = Self(Daemon::spawn(fixture.command(program(name), arguments)));
        eventually(name, || http("GET", ready_at, &[], "").ok().filter(|it| it.status == 200));
        server
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        if self.0.is_running() {
            self.0.terminate();
        }
    }
}

fn free_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

/// Returns the reasoning message, if there is one, and the answer with its usage footer.
#[track_caller]
fn turn(chat: &Chat<'_>, message: &str) -> (Option<String>, String) {
    let before = chat.messages().len();
    chat.say(message);
    let answer = chat.expect(" tokens · ").text;
    chat.say("/whoami");
    chat.expect("You are telegram");
    let reasoning = chat.texts()[before].strip_prefix("Thinking\n").map(str::to_owned);
    (reasoning, answer)
}

/// The model always picks its likeliest word, so a retry reasons as the first try did.
fn assert_reasoning_streams(chat: &Chat<'_>, question: &str) {
    chat.ask("/reasoning stream /usage on");
    let (kept, answer) = turn(chat, question);
    let first =
        chat.calls().into_iter().find(|it| it.kind == CallKind::Draft && !it.text.is_empty());
    let draft = first.expect("a draft with text").text;
    chat.ask("/reasoning on");
    let reasoning = turn(chat, "/retry").0.expect("a reasoning message");
    println!("draft: {draft:?}\nreasoning: {reasoning:?}\nanswer: {answer:?}");
    assert_eq!(kept, None);
    assert!(reasoning.starts_with(&draft));
}

fn with_llama(api: &str, scene: impl FnOnce(&Chat<'_>)) {
    let compat = json!({"thinkingFormat": (api == "openai-completions").then_some("qwen-chat-template"), "supportsTools": false});
    let model = json!({"id": "m1", "reasoning": true, "contextWindow": 4096, "maxTokens": 64, "compat": compat});
    with_llama_model(api, model, scene);
}

fn with_llama_model(api: &str, model: Value, scene: impl FnOnce(&Chat<'_>)) {
    let (_alone, port) = (PROCESSOR.lock(), free_port());
    let provider =
        json!({"baseUrl": format!("http://127.0.0.1:{port}/v1"), "api": api, "models": [model]});
    let fixture = Fixture::new(json!({"models": {"providers": {"fake": provider}}}));
    fixture.write("template.jinja", LLAMA_TEMPLATE);
    let model = program("smol/smol.gguf");
    let options = "--host 127.0.0.1 -c 4096 -np 1 -t 1 -n 64 --temp 0 --chat-template-file template.jinja \
        --reasoning-format deepseek --reasoning-budget 5";
    let arguments: Vec<_> = ["-m", model.to_str().unwrap(), "--port", &port]
        .into_iter()
        .chain(options.split(' '))
        .collect();
    let _server = ModelServer::start(
        &fixture,
        "bin/llama-server",
        &arguments,
        &format!("http://127.0.0.1:{port}/health"),
    );
    let _daemon = fixture.start();
    scene(&fixture.telegram.direct(7));
}

#[test]
#[ignore = "needs llama.cpp, from .ci/programs"]
fn llama_servers_reasoning_reaches_the_draft_on_each_of_its_endpoints() {
    for api in ["openai-completions", "anthropic-messages", "openai-responses"] {
        with_llama(api, |chat| {
            assert_reasoning_streams(chat, QUESTION);
            assert_has(turn(chat, NEXT_QUESTION).1, "Paris");
        });
    }
}

#[test]
#[ignore = "needs llama.cpp, from .ci/programs"]
fn llama_server_stops_reasoning_at_off_and_runs_at_the_level_that_auto_shows() {
    with_llama("openai-completions", |chat| {
        chat.ask("/reasoning on /usage on /t off");
        let (reasoning, answer) = turn(chat, QUESTION);
        assert_eq!(reasoning, None);
        assert_has(answer, "Paris");

        chat.ask("/t auto");
        let (reasoning, answer) = turn(chat, NEXT_QUESTION);
        let level = answer.rsplit(" · ").nth(2).unwrap();
        assert_eq!(reasoning.is_none(), level == "off");
        assert_has(chat.ask("/status"), "Latest pick");
    });
}

#[test]
#[ignore = "needs llama.cpp, from .ci/programs"]
fn llama_server_tells_its_context_and_its_levels() {
    with_llama_model("openai-completions", json!({"id": "m1"}), |chat| {
        eventually("the levels", || chat.ask("/t").contains("Options: off, on").then_some(()));
        assert_has(chat.ask("/status").replace(',', ""), "4096");
    });
}

#[test]
#[ignore = "needs Ollama, from .ci/programs"]
fn ollama_is_found_without_any_model_config_and_obeys_the_level() {
    let (_alone, host) = (PROCESSOR.lock(), format!("127.0.0.1:{}", free_port()));
    let mut fixture = Fixture::new(json!({"agents": null, "models": null}));
    fixture.set("OLLAMA_HOST", &host);
    fixture.set("OLLAMA_NO_CLOUD", 1);
    let model = program("smol/smol.gguf");
    let parameters = "PARAMETER temperature 0\nPARAMETER num_predict 40\nPARAMETER num_thread 1";
    fixture.write(
        "Modelfile",
        format!("FROM {}\n{parameters}\nTEMPLATE \"\"\"{OLLAMA_TEMPLATE}\"\"\"", model.display()),
    );
    let _server = ModelServer::start(&fixture, "bin/ollama", &["serve"], &format!("http://{host}"));
    Output::of(fixture.command(program("bin/ollama"), &["create", "smol"]), "").ok();

    let _daemon = fixture.start();
    let chat = fixture.telegram.direct(7);
    assert_has(chat.ask("/status"), "ollama/smol");
    assert_reasoning_streams(&chat, "Tell me about the capital of France.");
    chat.ask("/t off");
    let (reasoning, answer) = turn(&chat, "/retry");
    assert_eq!(reasoning, None);
    assert_has(answer, "Paris");
}

#[test]
#[ignore = "needs whisper.cpp, from .ci/programs"]
fn whisper_server_transcribes_an_opus_voice_note() {
    let (_alone, port) = (PROCESSOR.lock(), free_port());
    let audio = json!({"models": [{"provider": "whisper", "model": "whisper"}]});
    let mut fixture = Fixture::new(json!({
        "models": {"providers": {"whisper": {"baseUrl": format!("http://127.0.0.1:{port}/v1")}}},
        "tools": {"media": {"audio": audio}},
    }));
    // The server runs ffmpeg through the shell.
    fixture.set("PATH", format!("{}:/usr/bin:/bin", program("bin").display()));
    let model = program("whisper/tiny.bin");
    // It hears five seconds in place of thirty, which makes it that much quicker.
    let options =
        "--host 127.0.0.1 -t 1 --audio-ctx 256 --inference-path /v1/audio/transcriptions --convert";
    let arguments: Vec<_> = ["-m", model.to_str().unwrap(), "--port", &port]
        .into_iter()
        .chain(options.split(' '))
        .collect();
    let health = format!("http://127.0.0.1:{port}/health");
    let _server = ModelServer::start(&fixture, "bin/whisper-server", &arguments, &health);
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(7));
    let clip = crate::chat::documents::sample("voice.ogg");
    chat.post(UserMessage::new("").with_file("voice.oga", "audio/ogg", &clip));
    assert_has(chat.next().text, "weather like today");
    assert_eq!(chat.next().text, "ok");
    assert_has(fixture.model.last().question(), "weather like today");
}
