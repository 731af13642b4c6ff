//! Progress bars on standard error. They are hidden unless that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Counts sessions, and shows its message after them.
pub(super) fn sessions() -> ProgressBar {
    bar(Some(0), "{bar:30} {human_pos}/{human_len} sessions, {msg}")
}

pub(super) fn answers(total: usize) -> ProgressBar {
    bar(Some(total as u64), "{bar:30} {human_pos}/{human_len} answers, about {eta} left")
}

/// Counts bytes, of which there are `total` if that is known.
pub(super) fn bytes(total: Option<u64>) -> ProgressBar {
    bar(total, if total.is_some() { "{bar:30} {bytes}/{total_bytes}" } else { "{spinner} {bytes}" })
}

fn bar(total: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
