//! The scheduler's notices are in their recipient's language, and its records in English.

use super::*;

#[test]
fn a_failing_heartbeat_is_explained_in_the_owner_s_language() {
    let bot = ClockedDaemon::with_heartbeat(json!({}));
    bot.owner().ask("/language de");
    bot.model.always(|_| refuse(401, json!({"error": {"message": "bad key"}})));
    let [.., last] = [(); 4].map(|()| bot.run_heartbeat());
    assert_has(last["detail"].as_str().unwrap(), "rejected the API key");
    let notice = bot.owner().expect("Der Heartbeat schlägt immer wieder fehl");
    assert_has(notice.text, "hat den API-Schlüssel abgelehnt");
}
