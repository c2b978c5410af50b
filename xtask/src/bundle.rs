//! `cargo xtask bundle`: the tests, the benchmarks and the command, for a machine without Rust.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use failure::{Fallible, ensure};

use crate::artifacts::{self, Artifact};
use crate::{setup, shell};

/// The name of the archive, and of the directory in it.
const NAME: &str = "ocl-bundle";
const MAX_ARCHIVE_BYTES: u64 = 40 << 20;
/// Prefixes of the tests that need Cargo, or whose outcome does not depend on the chosen device.
const EXCLUDED_TESTS: [&str; 5] = [
    "compile_fail::",
    "discovery::a_card_that_two_platforms_offer",
    "rank::mpirun",
    "remote::",
    "sweep::",
];

#[derive(clap::Args)]
pub struct Args {
    /// Where to write `ocl-bundle.tar.gz`
    #[arg(long, value_name = "DIRECTORY", default_value = "target")]
    output_directory: PathBuf,
}

pub fn run(args: &Args) -> Fallible<()> {
    ensure!(cfg!(target_os = "linux"), "the bundle can be built only on Linux");
    setup::install_missing(&[setup::SDK])?;
    let staging = tempfile::tempdir()?;
    let root = staging.path().join(NAME);
    fs::create_dir_all(root.join("tests"))?;

    // The tests keep the overflow checks and debug assertions of the `test` profile.
    let mut test_list = String::new();
    let tests = artifacts::build("test --workspace --tests --no-run")?;
    for test in tests.iter().filter(|it| it.is_test && it.package != "xtask") {
        let name = format!("{}-{}", test.package, test.name);
        copy_stripped(test, &root.join("tests").join(&name))?;
        list_tests(&test.path)?.iter().try_for_each(|test| writeln!(test_list, "{name} {test}"))?;
    }
    for program in tests.iter().filter(|it| it.package == "testkit" && !it.is_test) {
        copy_stripped(program, &root.join("tests").join(&program.name))?;
    }
    fs::write(root.join("tests/list.txt"), test_list)?;
    copy_stripped(&artifacts::build_faulty_driver()?, &root.join("tests/libfaulty_driver.so"))?;
    let programs = "build --release --package gpu-tools --package benches --features benches/peers";
    for program in artifacts::build(programs)? {
        copy_stripped(&program, &root.join(&program.name))?;
    }
    fs::copy(crate::root().join("xtask/src/bundle.sh"), root.join("run"))?;
    let mut describe = Command::new("git");
    describe.args(["describe", "--always", "--dirty"]).current_dir(crate::root());
    // A source archive has no commit.
    fs::write(root.join("commit.txt"), shell::capture(&mut describe).unwrap_or_default())?;

    fs::create_dir_all(&args.output_directory)?;
    let archive = args.output_directory.join(format!("{NAME}.tar.gz"));
    shell::run(
        Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(staging.path()).arg(NAME),
    )?;
    let byte_count = archive.metadata()?.len();
    println!("{}: {:.1} MiB", archive.display(), byte_count as f64 / f64::from(1 << 20));
    ensure!(byte_count < MAX_ARCHIVE_BYTES, "the limit is {} MiB", MAX_ARCHIVE_BYTES >> 20);
    Ok(())
}

fn copy_stripped(artifact: &Artifact, destination: &Path) -> Fallible<()> {
    shell::capture(Command::new("strip").arg(&artifact.path).arg("-o").arg(destination)).map(drop)
}

/// The tests of `program` that the bundle runs, the ignored ones included.
fn list_tests(program: &Path) -> Fallible<Vec<String>> {
    let list = shell::capture(Command::new(program).args(["--list", "--format=terse"]))?;
    let is_included = |test: &&str| !EXCLUDED_TESTS.iter().any(|prefix| test.starts_with(prefix));
    let tests = list.lines().filter_map(|line| line.strip_suffix(": test"));
    Ok(tests.filter(is_included).map(Into::into).collect())
}
