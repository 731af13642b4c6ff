use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;

use super::*;

/// Names that the methods know, so that random parameters get past their first field.
const FIELDS: &[&str] = &[
    "key",
    "sessionKey",
    "sessionKeys",
    "message",
    "limit",
    "cursor",
    "before",
    "thinkingLevel",
    "fastMode",
    "attachments",
    "id",
    "allow",
    "code",
    "start",
    "data",
    "every",
    "text",
    "device",
];

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        "(?s).{0,12}".prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 12, 4, |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            4 => prop::collection::vec((select(FIELDS), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn events() -> impl Strategy<Value = Vec<GatewayEvent>> {
    ("(?s).{0,20}", any::<u64>(), any::<bool>()).prop_map(|(text, seq, flag)| {
        fn of_run<T>(text: &str, seq: u64, what: T) -> RunEvent<T> {
            RunEvent { run_id: text.into(), session_key: text.into(), seq, what }
        }
        let said = || text.clone();
        let content = vec![ChatPart::Thinking(said()), ChatPart::Text(said())];
        let states = [
            ChatState::Delta { delta_text: said(), replace: flag },
            ChatState::Final {
                message: ChatMessage { role: ChatRole::Assistant, content, files: Vec::new() },
                notice: flag,
            },
            ChatState::Aborted,
            ChatState::Error { error_message: said() },
        ];
        let phase = ToolPhase::End;
        let streams = [
            RunUpdate::Lifecycle(RunLifecycle::Start { message: said() }),
            RunUpdate::Lifecycle(RunLifecycle::End { aborted: flag }),
            RunUpdate::Thinking(RunDelta { delta: said(), replace: flag }),
            RunUpdate::Tool {
                phase,
                tool_call_id: said(),
                name: said(),
                text: said(),
                lasting: flag,
                failed: flag,
            },
            RunUpdate::Notice { text: said() },
        ];
        let mut events = vec![
            GatewayEvent::Challenge { nonce: said(), ts: seq },
            GatewayEvent::Tick { ts: seq },
        ];
        events.extend(states.map(|state| GatewayEvent::Chat(of_run(&text, seq, state))));
        events.extend(streams.map(|stream| GatewayEvent::Agent(of_run(&text, seq, stream))));
        events.extend([
            GatewayEvent::SessionChanged { session_key: said() },
            GatewayEvent::ConfigChanged {},
            GatewayEvent::PairingChanged {},
            GatewayEvent::ApprovalsChanged {},
            GatewayEvent::SchedulesChanged {},
        ]);
        events
    })
}

fn over_the_wire<T: Serialize + serde::de::DeserializeOwned>(sent: &T) -> T {
    serde_json::from_str(&serde_json::to_string(sent).unwrap()).unwrap()
}

fn changes() -> impl Strategy<Value = Option<Option<OverrideValue>>> {
    let word = prop_oneof![
        any::<bool>().prop_map(OverrideValue::Switch),
        ".{0,8}".prop_map(OverrideValue::Text)
    ];
    prop::option::of(prop::option::of(word))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_event_arrives_as_it_was_sent_under_an_announced_name(events in events(), seq: u64) {
        let mut names = Vec::new();
        for event in events {
            let frame = Frame::<Value>::Event { event, seq };
            prop_assert_eq!(&over_the_wire(&frame), &frame);
            names.push(json!(frame)["event"].take());
        }
        names.dedup();
        prop_assert_eq!(names, GatewayEvent::NAMES);
    }

    #[test]
    fn an_answer_has_a_payload_or_an_error(id: String, payload in values(), ok: bool) {
        let result = if ok { Ok(json!({ "it": payload })) } else { Err(GatewayError::invalid(payload)) };
        let frame = Frame::response(id, result);
        prop_assert_eq!(&over_the_wire(&frame), &frame);
        let frame = json!(frame);
        prop_assert_eq!((frame.get("payload").is_some(), frame.get("error").is_none()), (ok, ok));
    }

    #[test]
    fn a_patch_tells_null_from_absent(model in changes(), fast_mode in changes()) {
        let patch = PatchSession { model, fast_mode, ..PatchSession::default() };
        prop_assert_eq!(PatchSession::read(Some(json!(patch))), Ok(patch));
    }

    #[test]
    fn any_parameters_are_read_or_refused_and_never_without_a_scope(params in values()) {
        for method in MethodCall::NAMES {
            let read = |scope| MethodCall::read(method, Some(params.clone()), scope).err();
            prop_assert_eq!(read(None).map(|error| error.code), Some(ErrorCode::Forbidden));
            if let Some(error) = read(Some(OperatorScope::Admin)) {
                prop_assert_eq!(error.code, ErrorCode::InvalidRequest);
                prop_assert!(error.message.contains(method));
            }
        }
    }
}
