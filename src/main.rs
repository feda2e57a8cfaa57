//! The `paretree` command.

fn main() -> std::process::ExitCode {
    paretree::cli::run(std::env::args_os()).into()
}
