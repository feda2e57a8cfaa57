//! The `paretree` command.

#[global_allocator]
static ALLOCATOR: paretree::cli::Allocator = paretree::cli::Allocator;

fn main() -> std::process::ExitCode {
    paretree::cli::run(std::env::args_os()).into()
}
