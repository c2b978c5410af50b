//! Prints the index and the name of the device under test, for the bundle's run script.

use std::process::ExitCode;

use ocl::{Device, Selector};

fn describe_device() -> ocl::Result<String> {
    let device = Selector::from_env().best()?;
    let index = Device::all()?.iter().take_while(|other| **other != device).count();
    Ok(format!("{index} {device}"))
}

fn main() -> ExitCode {
    match describe_device() {
        Ok(description) => {
            println!("{description}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
