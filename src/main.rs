//! The `thinkd` program.

fn main() -> std::process::ExitCode {
    thinkd::cli::main(Vec::new())
}
