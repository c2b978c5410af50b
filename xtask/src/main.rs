//! The project's own commands.

mod artifacts;
mod bundle;
mod codegen;
mod demo;
mod install_check;
mod setup;
mod shell;
mod test;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

/// The project's own commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Run the main job on the best device, installing PoCL if there is no driver
    Demo,
    /// Run the tests, installing PoCL if it is missing
    Test(test::Args),
    /// Pack the tests, the benchmarks and the command for a machine that has a driver and no Rust
    Bundle(bundle::Args),
    /// Use the committed crates from outside: by git URL, as packages, and with `cargo install`
    InstallCheck,
    /// Regenerate constants, enums, flags and the function table from `xtask/tables`
    Codegen(codegen::Args),
}

/// The root of the checkout.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask sits in the workspace")
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Demo => demo::run(),
        Command::Test(args) => test::run(&args),
        Command::Bundle(args) => bundle::run(&args),
        Command::InstallCheck => install_check::run(),
        Command::Codegen(args) => codegen::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let causes: Vec<_> = error.iter_chain().map(ToString::to_string).collect();
            eprintln!("error: {}", causes.join(": "));
            ExitCode::FAILURE
        }
    }
}
