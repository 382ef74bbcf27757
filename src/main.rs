//! The `ksweep` command.

fn main() -> std::process::ExitCode {
    ksweep::cli::main(std::env::args_os()).into()
}
