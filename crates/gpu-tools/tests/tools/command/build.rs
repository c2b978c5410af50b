//! `build`.

use gpu_tools::ocl::core::sys::CL_PROGRAM_BUILD_LOG;
use serde_json::json;
use testkit::Faults;

use super::Desk;

const TILED: &str = "\
#include \"tile.h\"
__attribute__((reqd_work_group_size(TILE, 1, 1)))
kernel void flip(global float* x, uint n) {
    local float tile[TILE];
    tile[get_local_id(0)] = x[get_global_id(0)] * FACTOR;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[(n - get_local_id(0)) % TILE];
}
";

#[test]
fn it_shows_each_kernel_however_the_file_was_saved() {
    let desk = Desk::new();
    desk.write("inc/tile.h", "#define TILE 32\n");
    desk.write("clean.cl", TILED);
    desk.write("fenêtres.cl", format!("\u{feff}// é\r\n{}", TILED.replace('\n', "\r\n")));
    for file in ["clean.cl", "fenêtres.cl"] {
        let report = desk.tool(&format!("build {file} -I inc -D FACTOR=2.0f")).json();
        let kernel = &report["kernels"][0];
        assert_eq!(kernel["signature"], "flip(global float* x, uint n)");
        assert!(kernel["local_bytes"].is_u64() && kernel["max_group_size"].as_u64() >= Some(32));
        assert_eq!(kernel["required_group"], json!([32, 1, 1]));
    }
    let build = desk.tool("build clean.cl -I inc -D FACTOR --options -cl-mad-enable").pocl(1);
    build.says(0, &["flip(global float* x, uint n)", "32x1x1"]);
}

#[test]
fn messages_have_the_file_and_the_line() {
    let desk = Desk::new();
    desk.write("bad.h", "\n\nint f() { return undeclared; }\n");
    desk.write("bad.cl", "#include \"bad.h\"\nkernel void k() {}\n");
    desk.write("old.bin", "old");
    desk.tool("build bad.cl -o old.bin").says(1, &["bad.h:3:", "undeclared"]);
    assert_eq!(desk.read("old.bin"), b"old");
    desk.write("warns.cl", "kernel void k(global int* x) {}\n#warning look here\n");
    desk.tool("build warns.cl").pocl(1).says(0, &["warns.cl:2:", "look here"]);
    desk.tool("build missing.cl").says(1, &["missing.cl"]);
}

#[test]
fn a_saved_binary_loads_again_unless_it_is_damaged() {
    let desk = Desk::new();
    desk.write("k.cl", "kernel void k(global int* x) { x[0] = 1; }");
    desk.tool("build k.cl --output k.bin").exits(0);
    desk.tool("run --binary k.bin k x=zeros:1").says(0, &["k over 1 items"]);
    desk.write("cut.bin", &desk.read("k.bin")[..100]);
    desk.tool("build --binary cut.bin").says(1, &["binary"]);
}

#[test]
fn driver_warning_on_clean_source_is_reported_and_is_not_a_failure() {
    // NVIDIA's compiler logs such a line for a kernel that has no fault.
    const WARNING: &str = "(): Warning: Function k is a kernel, so overriding noinline attribute.";
    let faults = Faults::default().reply(None, CL_PROGRAM_BUILD_LOG, format!("{WARNING}\0"));
    let fixture = Desk::new();
    fixture.write("k.cl", "kernel void k(global int* x) { x[0] = 1; }");
    let report = fixture.tool("build k.cl").envs(faults.env()).json();
    assert_eq!((&report["log"], &report["kernels"][0]["name"]), (&json!(WARNING), &json!("k")));
}
