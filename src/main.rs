//! The `ksweep` command.

/// It asks for huge pages and reuses them. Page faults are otherwise a tenth of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ksweep::cli::main(std::env::args_os()).into()
}
