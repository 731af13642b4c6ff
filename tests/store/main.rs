//! The suite that every store backend passes, and what is particular to each.
#![allow(clippy::unwrap_used, reason = "a failed step fails its test")]

mod attachments;
mod commits;
mod compaction;
mod concurrency;
mod damage;
mod folder;
mod helpers;
mod listing;
#[path = "../support/postgres.rs"]
mod postgres;
mod replicas;
mod server;
mod transfer;

/// Runs each case on a fresh store of each backend.
macro_rules! suite {
    ($($module:ident: [$($case:ident),* $(,)?])*) => {
        mod on_sled {
            $($(
                #[tokio::test(flavor = "multi_thread")]
                async fn $case() {
                    crate::$module::$case(&crate::helpers::Backend::folder()).await;
                }
            )*)*
        }

        mod on_postgres {
            $($(
                #[tokio::test(flavor = "multi_thread")]
                #[ignore = "needs PostgreSQL"]
                async fn $case() {
                    crate::$module::$case(&crate::helpers::Backend::database()).await;
                }
            )*)*
        }
    };
}

suite! {
    attachments: [
        an_attachment_is_stored_once_and_survives_reopening,
        removing_attachments_leaves_those_of_other_sessions,
        a_damaged_attachment_is_reported_until_it_is_stored_again,
    ]
    commits: [
        a_commit_needs_the_current_version,
        a_refused_commit_changes_nothing,
        a_repeat_takes_precedence_over_a_conflict,
        items_are_removed_and_then_put,
        removing_a_session_removes_only_its_own_lists,
        values_change_in_order,
        content_of_any_size_comes_back_exactly,
        a_commit_past_a_limit_is_refused,
        everything_is_there_after_reopening,
        unfinished_work_is_reported_after_reopening,
        a_role_can_be_taken_again,
    ]
    listing: [
        pages_give_each_session_once_and_the_latest_first,
        the_listing_follows_changes,
        a_search_is_plain_text_in_any_case,
        a_search_finds_names_in_any_script_and_follows_their_changes,
        a_search_reaches_the_oldest_of_many,
    ]
    compaction: [compaction_keeps_what_is_committed_meanwhile]
    concurrency: [
        racing_writers_lose_no_update,
        one_of_many_copies_of_a_request_is_stored,
        readers_never_see_half_a_commit,
        only_the_latest_ids_are_remembered,
    ]
    transfer: [
        an_export_comes_back_the_same,
        an_import_keeps_what_is_there_and_says_so,
        imported_unfinished_work_is_reported,
        a_large_session_moves_in_parts_with_its_attachments,
        a_session_that_is_cleared_during_an_export_is_exported_as_it_then_is,
        an_interrupted_import_of_a_large_session_can_be_repeated,
    ]
}
