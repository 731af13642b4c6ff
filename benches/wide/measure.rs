//! Measures time, CPU and memory, and prints tables.

use std::{
    fs,
    time::{Duration, Instant},
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::harness::Daemon;

/// The median of `rounds` results in milliseconds, after one warm-up round.
pub(crate) fn median(rounds: usize, mut round: impl FnMut() -> Duration) -> f64 {
    round();
    let mut times: Vec<_> = (0..rounds).map(|_| round()).collect();
    times.sort();
    ms(times[rounds / 2])
}

pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

pub(crate) fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// The daemon's total CPU time, with a resolution of 10 ms.
pub(crate) fn cpu(daemon: &Daemon) -> Duration {
    let stat = fs::read_to_string(format!("/proc/{}/stat", daemon.id())).unwrap();
    let ticks = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
    Duration::from_millis(10) * ticks.map(|ticks| ticks.parse::<u32>().unwrap()).sum::<u32>()
}

/// `VmRSS` or `VmHWM`, in MB.
pub(crate) fn memory(daemon: &Daemon, field: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", daemon.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

/// Each stream holds a connection to the fakes.
pub(crate) fn raise_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).unwrap();
}

pub(crate) fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub(crate) fn row(name: &str, figures: impl IntoIterator<Item = f64>) {
    let digits = |figure: f64| usize::from(figure < 10.0) + usize::from(figure < 100.0);
    let cells: Vec<_> = figures.into_iter().map(|it| format!("{it:.0$}", digits(it))).collect();
    println!("| {name} | {} |", cells.join(" | "));
}

/// Prints a row for each name: its result at `size`, at ten times `size`, and their ratio.
pub(crate) fn scaling_rows<const N: usize>(
    names: [&str; N],
    size: usize,
    measure: impl Fn(usize) -> [f64; N],
) {
    let (small, large) = (measure(size), measure(size * 10));
    for (name, (small, large)) in names.into_iter().zip(small.into_iter().zip(large)) {
        row(name, [small, large, if large == small { 1.0 } else { large / small }]);
    }
}
