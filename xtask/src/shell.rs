//! Runs other programs.

use std::env;
use std::process::{Command, Stdio};

use failure::{Fallible, ResultExt, ensure};

/// The Cargo that runs this program, at the root of the checkout, with these words.
pub fn cargo(words: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(crate::root()).args(words.split(' '));
    cargo
}

/// Prints `command`, runs it, and fails if it does.
pub fn run(command: &mut Command) -> Fallible<()> {
    eprintln!("$ {}", format_command(command));
    capture(command.stdin(Stdio::inherit()).stdout(Stdio::inherit())).map(drop)
}

/// Runs `command` and gives its standard output, or fails if it does.
pub fn capture(command: &mut Command) -> Fallible<String> {
    let line = format_command(command);
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|_| format!("cannot start `{line}`"))?;
    ensure!(output.status.success(), "`{}` ended with {}", line, output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn format_command(command: &Command) -> String {
    let program = std::path::Path::new(command.get_program()).file_stem();
    let words = program.into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
