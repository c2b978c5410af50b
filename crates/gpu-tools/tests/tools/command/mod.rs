//! The built program, as its users start it.

mod bench;
mod build;
mod doctor;
mod elements;
mod groups;
mod list;
mod numbers;
mod run;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder to work in, whose name has a space and an accent.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::with_prefix("mes données ").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `gpu-tools` with these arguments, started here.
    fn tool(&self, words: &str) -> Tool {
        // The bundle sets the variable, since it moves the program.
        let program = std::env::var_os("TESTKIT_GPU_TOOLS");
        let mut command =
            testkit::create_command(program.unwrap_or(env!("CARGO_BIN_EXE_gpu-tools").into()));
        command.args(words.split_whitespace()).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        Tool(command)
    }
}

struct Tool(Command);

impl Tool {
    fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.envs([(name, value)])
    }

    fn envs<'a>(mut self, all: impl IntoIterator<Item = (&'a str, impl AsRef<OsStr>)>) -> Self {
        self.0.envs(all);
        self
    }

    fn pocl(self, devices: usize) -> Self {
        self.envs(testkit::Driver::pocl_env(devices))
    }

    /// Its standard output and error, which are no terminals and so get no colour.
    #[track_caller]
    fn exits(mut self, code: i32) -> [String; 2] {
        let Output { status, stdout, stderr } = self.0.output().unwrap();
        let texts = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{:?}\n{}{}", self.0, texts[0], texts[1]);
        assert!(!texts.concat().contains('\x1b'), "{texts:?}");
        texts
    }

    #[track_caller]
    fn json(mut self) -> Value {
        self.0.arg("--json");
        serde_json::from_str(&self.exits(0)[0]).unwrap()
    }

    /// It exits with `code`, and prints each of `parts`.
    #[track_caller]
    fn says(self, code: i32, parts: &[&str]) {
        let text = self.exits(code).concat();
        for part in parts {
            assert!(text.contains(part), "{part:?} is not in:\n{text}");
        }
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    for words in ["", "lsit", "list extra", "build", "bench --size 0", "doctor --timeout=-1"] {
        let [out, error] = Desk::new().tool(words).exits(2);
        assert!(out.is_empty() && error.contains("--help"), "{words}: {error}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    for words in ["list", "info", "info --json", "cache"] {
        let mut tool = desk.tool(words);
        tool.0.stdout(std::io::pipe().unwrap().1);
        assert_eq!(tool.exits(0), ["", ""]);
    }
}

#[test]
fn the_cache_is_shown_and_cleared() {
    let desk = Desk::new();
    let faults = testkit::Faults::default().with_program_cache();
    let tool = |words| desk.tool(words).envs(faults.env()).env("OCL_CACHE_DIR", "programs");
    tool("cache").says(0, &["programs: 0 entries"]);
    desk.write("k.cl", "kernel void k() {}");
    desk.write("programs/notes.txt", "mine");
    tool("run k.cl k --items 1").exits(0);
    let shown = tool("cache show").json();
    assert!(shown["entries"] == 1 && shown["bytes"].as_u64() > Some(0), "{shown}");
    tool("cache clear").says(0, &["removed 1 entry"]);
    assert_eq!(tool("cache").json()["bytes"], 0);
    assert_eq!(desk.read("programs/notes.txt"), b"mine");
    tool("cache").env("OCL_CACHE_DIR", "off").says(0, &["The cache is off"]);
}
