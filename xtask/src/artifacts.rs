//! The files that Cargo builds, by its own report, since the layout of `target/` is not stable.

use std::path::{Path, PathBuf};

use failure::{Fallible, err_msg};
use serde_json::Value;

use crate::shell;

/// A program or a dynamic library.
pub struct Artifact {
    /// The name of the package's directory.
    pub package: String,
    pub name: String,
    pub is_test: bool,
    pub path: PathBuf,
}

/// Runs Cargo with `arguments`, and gives the programs and dynamic libraries that it built.
pub fn build(arguments: &str) -> Fallible<Vec<Artifact>> {
    let mut cargo = shell::cargo(arguments);
    let messages = shell::capture(cargo.arg("--message-format=json-render-diagnostics"))?;
    let messages = messages.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    Ok(messages.iter().filter_map(parse_artifact).collect())
}

pub fn build_faulty_driver() -> Fallible<Artifact> {
    build("build --package faulty-driver")?.pop().ok_or_else(|| err_msg("Cargo built no library"))
}

fn parse_artifact(message: &Value) -> Option<Artifact> {
    let is_library = message["target"]["kind"][0] == "cdylib";
    let path = if is_library { &message["filenames"][0] } else { &message["executable"] };
    let package_directory = Path::new(message["manifest_path"].as_str()?).parent()?;
    Some(Artifact {
        package: package_directory.file_name()?.to_str()?.into(),
        name: message["target"]["name"].as_str()?.into(),
        is_test: message["profile"]["test"] == true,
        path: path.as_str()?.into(),
    })
}
