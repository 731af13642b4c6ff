//! A gateway frame survives being written again, and no parameters get a call past its scope.
#![no_main]

use serde_json::{Value, from_str, from_value, to_value};
use thinkd::protocol::{Call, Code, Connect, Frame, Method, Scope};

fn check(text: &str) {
    let params = match from_str::<Frame>(text) {
        Ok(frame) => {
            assert_eq!(from_value::<Frame>(to_value(&frame).unwrap()).unwrap(), frame);
            let Frame::Req { method, params, .. } = frame else { return };
            let is_known = Call::NAMES.contains(&&*method);
            assert!(is_known || Call::read(&method, params.clone(), Some(Scope::Admin)).is_err());
            params
        }
        Err(_) => from_str::<Value>(text).ok(),
    };
    if let Err(fault) = Connect::read(params.clone()) {
        assert_eq!(fault.code, Code::InvalidRequest);
    }
    for method in Call::NAMES {
        let is_forbidden = |params, scope| {
            Call::read(method, params, scope).is_err_and(|fault| fault.code == Code::Forbidden)
        };
        assert!(is_forbidden(params.clone(), None));
        for &scope in Scope::ALL {
            assert_eq!(is_forbidden(params.clone(), Some(scope)), is_forbidden(None, Some(scope)));
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| check(text));
