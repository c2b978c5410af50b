//! Devices of other hosts, through PoCL's remote driver.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use testkit::Child;

use crate::Running;

/// Each server also takes the two ports after its own.
const PORTS: [u16; 2] = [11000, 11010];
/// The client connects to each of these, and to the port after it.
const PROXY_PORTS: [u16; 2] = [11020, 11030];
const PROXY_THREAD_NAME: &str = "proxy";
const VENDORS: &str = "etc/OpenCL/vendors";

fn serve(prefix: &Path, port: u16) -> Running {
    let server = Running::start(
        Command::new(prefix.join("bin/pocld"))
            .args(["-a", "127.0.0.1", "-p", &port.to_string()])
            .env("OCL_ICD_VENDORS", prefix.join(VENDORS))
            .env("POCL_DEVICES", "cpu")
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    );
    let (listening, start) = (format!(":{:04X} 00000000:0000 0A", port + 2), Instant::now());
    while !std::fs::read_to_string("/proc/net/tcp").unwrap().contains(&listening) {
        assert!(start.elapsed() < Duration::from_secs(30), "pocld does not listen on {port}");
        thread::sleep(Duration::from_millis(20));
    }
    server
}

/// Forwards one connection from `proxy_port` to `server_port`, and delays each reply until the
/// client's threads have blocked.
///
/// This excludes a race in PoCL 6.0's client: its writer thread stores a timestamp in a request
/// after sending it. A synchronous request is on the caller's stack, so if the reply is handled
/// first, the store corrupts the frames of a later call.
fn start_proxy(proxy_port: u16, server_port: u16) {
    let listener = TcpListener::bind(("127.0.0.1", proxy_port)).unwrap();
    spawn_proxy_thread(move || {
        let (mut client, _) = listener.accept()?;
        let mut server = TcpStream::connect(("127.0.0.1", server_port))?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let (mut source, mut destination) = (client.try_clone()?, server.try_clone()?);
        spawn_proxy_thread(move || io::copy(&mut source, &mut destination).map(drop));
        let mut buffer = vec![0; 1 << 20];
        while let byte_count @ 1.. = server.read(&mut buffer)? {
            wait_for_threads_to_block()?;
            client.write_all(&buffer[..byte_count])?;
        }
        Ok(())
    });
}

fn spawn_proxy_thread(body: impl FnOnce() -> io::Result<()> + Send + 'static) {
    thread::Builder::new().name(PROXY_THREAD_NAME.into()).spawn(|| body().unwrap()).unwrap();
}

/// Returns once each thread of this process, except the proxies', has been asleep or has exited.
fn wait_for_threads_to_block() -> io::Result<()> {
    let is_active =
        |stat: String| !stat.contains(&format!("({PROXY_THREAD_NAME})")) && !stat.contains(") S ");
    for task in std::fs::read_dir("/proc/self/task")? {
        let stat_path = task?.path().join("stat");
        while std::fs::read_to_string(&stat_path).is_ok_and(is_active) {
            thread::sleep(Duration::from_micros(100));
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs pocld"]
fn one_stream_runs_on_two_servers() {
    let prefix = PathBuf::from(std::env::var_os("POCL_REMOTE_PREFIX").expect(
        "set POCL_REMOTE_PREFIX to where PoCL's remote driver is installed: docs/many-devices.md",
    ));
    crate::on_loopback_alone(|| {
        let is_client = std::env::var_os("POCL_REMOTE0_PARAMETERS").is_some();
        let _servers = (!is_client).then(|| PORTS.map(|port| serve(&prefix, port)));
        let client = (Child::new().timeout(Duration::from_secs(120)))
            .env("OCL_ICD_VENDORS", prefix.join(VENDORS))
            .env("POCL_DEVICES", "remote remote")
            .env("POCL_REMOTE0_PARAMETERS", format!("127.0.0.1:{}/0", PROXY_PORTS[0]))
            .env("POCL_REMOTE1_PARAMETERS", format!("127.0.0.1:{}/0", PROXY_PORTS[1]));
        client.run(|| {
            for (proxy_port, server_port) in PROXY_PORTS.into_iter().zip(PORTS) {
                start_proxy(proxy_port, server_port);
                start_proxy(proxy_port + 1, server_port + 1);
            }
            assert_eq!(gpu_tools::find_all("").unwrap().len(), 2);
            let sessions = [crate::session("0"), crate::session("1")];
            let progress = crate::stream::assert_maps(&sessions, 2_000_003, 1 << 16);
            assert!(progress.by_device.iter().all(|&share| share > 0), "{progress:?}");
        });
    });
}
