//! A gateway frame survives being written again, and no parameters get a call past its scope.
#![no_main]

use serde_json::{Value, from_str, from_value, to_value};
use thinkd::protocol::{Connect, ErrorCode, Frame, Method, MethodCall, OperatorScope};

fn check(text: &str) {
    let params = match from_str::<Frame>(text) {
        Ok(frame) => {
            assert_eq!(from_value::<Frame>(to_value(&frame).unwrap()).unwrap(), frame);
            let Frame::Req { method, params, .. } = frame else { return };
            let is_known = MethodCall::NAMES.contains(&&*method);
            assert!(
                is_known
                    || MethodCall::read(&method, params.clone(), Some(OperatorScope::Admin))
                        .is_err()
            );
            params
        }
        Err(_) => from_str::<Value>(text).ok(),
    };
    if let Err(error) = Connect::read(params.clone()) {
        assert_eq!(error.code, ErrorCode::InvalidRequest);
    }
    for method in MethodCall::NAMES {
        let is_forbidden = |params, scope| {
            MethodCall::read(method, params, scope)
                .is_err_and(|error| error.code == ErrorCode::Forbidden)
        };
        assert!(is_forbidden(params.clone(), None));
        for &scope in OperatorScope::ALL {
            assert_eq!(is_forbidden(params.clone(), Some(scope)), is_forbidden(None, Some(scope)));
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| check(text));
