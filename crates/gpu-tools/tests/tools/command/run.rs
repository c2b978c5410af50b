//! `run`, and the NumPy files that it reads and writes.

use gpu_tools::ocl::Pod;
use gpu_tools::ocl::bytemuck::{cast_slice, pod_read_unaligned};
use gpu_tools::ocl::core::sys::CL_DEVICE_LOCAL_MEM_SIZE;
use serde_json::json;
use testkit::Faults;

use super::{Desk, Tool};

const SIX: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];

/// A `.npy` file, made without the library that the program reads it with.
pub fn npy(dtype: &str, is_fortran: bool, shape: &str, data: &[impl Pod]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {dtype}, 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let len = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &len[..], header.as_bytes(), cast_slice(data)].concat()
}

impl Desk {
    fn with_kernels() -> Self {
        let desk = Self::new();
        desk.write("k.cl", include_str!("run.cl"));
        desk.write("x.npy", npy("'<f4'", false, "2, 3", &SIX));
        desk
    }

    pub(super) fn run(&self, words: &str) -> Tool {
        self.tool(&format!("run k.cl {words}"))
    }

    /// The values of a file, which must have this dtype and shape.
    #[track_caller]
    pub(super) fn load<T: Pod>(&self, name: &str, dtype: &str, shape: &str) -> Vec<T> {
        let file = self.read(name);
        let (header, data) = file[10..].split_at(u16::from_le_bytes([file[8], file[9]]).into());
        let header = str::from_utf8(header).unwrap().replace(' ', "").replace(",)", ")");
        let parts = [format!("'{dtype}'"), format!("({shape})"), "False".into()];
        assert!(parts.iter().all(|part| header.contains(part)), "{header}");
        data.chunks(size_of::<T>()).map(pod_read_unaligned).collect()
    }
}

#[test]
fn it_runs_on_named_arguments_and_may_save_over_its_input() {
    let desk = Desk::with_kernels();
    let report = desk.run("saxpy a=-2.5 y=x.npy x=x.npy --out y=x.npy").json();
    assert_eq!(desk.load::<f32>("x.npy", "<f4", "2,3"), SIX.map(|x| -1.5 * x));
    assert_eq!((&report["items"], &report["saved"]), (&json!([6]), &json!(["x.npy"])));
    assert!(report["timings"][0]["seconds"].is_number());
    desk.run("saxpy x=x.npy y=zeros:6 a=1").says(0, &["saxpy over 6 items", "B/s"]);
    desk.run("saxpy x=zeros:0 y=zeros:0 a=1 -o y=y.npy").exits(0);
    assert!(desk.load::<f32>("y.npy", "<f4", "0").is_empty());
}

#[test]
fn byte_order_and_memory_order_are_converted() {
    let desk = Desk::with_kernels();
    let in_c_order: Vec<f32> = (0..12u8).map(f32::from).collect();
    let in_fortran_order = [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11].map(|n| in_c_order[n]);
    let big_endian = in_fortran_order.map(f32::to_be_bytes);
    desk.write("x.npy", npy("'>f4'", true, "2, 3, 1, 2", &big_endian));
    desk.run("saxpy x=x.npy y=x.npy a=0 -o y=y.npy").exits(0);
    assert_eq!(desk.load::<f32>("y.npy", "<f4", "2,3,1,2"), in_c_order);
}

#[test]
fn vectors_typedefs_and_local_memory() {
    let desk = Desk::with_kernels();
    desk.write("z.npy", npy("'>c8'", false, "3,", &SIX.map(f32::to_be_bytes)));
    desk.run("shift x=z.npy y=zeros:3 by=10,20 -o y=y.npy -o x=z.npy").exits(0);
    assert_eq!(desk.load::<f32>("y.npy", "<f4", "3,2"), [10.0, 21.0, 12.0, 23.0, 14.0, 25.0]);
    assert_eq!(desk.load::<f32>("z.npy", "<c8", "3"), SIX);

    desk.run("number cells:int=zeros:2x3 first:int=4 --items 3x2 -o cells=c.npy").exits(0);
    assert_eq!(desk.load::<i32>("c.npy", "<i4", "2,3"), [4, 5, 6, 7, 8, 9]);
    for tile in ["2", "group"] {
        desk.run(&format!("mirror x=zeros:4 tile={tile} --local 2 -o x=m.npy")).exits(0);
        assert_eq!(desk.load::<i32>("m.npy", "<i4", "4"), [1, 0, 1, 0]);
    }
}

#[test]
fn tuning_tries_each_group_on_fresh_inputs() {
    let desk = Desk::with_kernels();
    let tune = desk.run("number cells:int=zeros:64 first:int=0 -n 32x2 --tune -o cells=c.npy");
    let report = tune.pocl(1).json();
    let timings = report["timings"].as_array().unwrap();
    let mut groups: Vec<_> = timings.iter().map(|timing| timing["group"].to_string()).collect();
    groups.sort();
    assert_eq!(groups, ["[16,2]", "[32,1]", "[32,2]", "null"]);
    assert!(timings.is_sorted_by_key(|timing| timing["seconds"].as_f64()));
    assert!(desk.load::<i32>("c.npy", "<i4", "64").into_iter().eq(0..64));
    assert_eq!(report["has_best"], true);
}

#[test]
fn a_file_that_does_not_fit_is_refused_by_name() {
    let (desk, good) = (Desk::with_kernels(), npy("'<f4'", false, "6,", &SIX));
    let deep = format!("{}{}", "[".repeat(4000), "]".repeat(4000));
    let files = [
        (npy("'<f8'", false, "3,", &SIX), "float64, but `global const float* x` needs float32"),
        (npy("'<i4'", false, "6,", &SIX), "it holds int32"),
        (npy("'<U1'", false, "6,", &SIX), "no type for its dtype <U1"),
        (npy("'|O'", false, "6,", &SIX), "no type for its dtype |O"),
        (npy("[('a', '<f4')]", false, "6,", &SIX), "structured"),
        (npy(&deep, false, "6,", &SIX), "structured"),
        (npy("'<f4'", false, "1099511627776,", &SIX), "needs 4398046511104 bytes of data"),
        (npy("'<f4'", false, "4294967296, 4294967296", &SIX), "too large"),
        (npy("'<f4'", false, "5,", &SIX), "needs 20 bytes of data, but it has 24"),
        (good[..good.len() - 1].into(), "needs 24 bytes of data, but it has 23"),
        (good[..30].into(), "its header is damaged"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "its header is over"),
        (b"0,1,2,3,4,5\n".into(), "not a .npy file"),
        (Vec::new(), "not a .npy file"),
    ];
    for (file, reason) in files {
        desk.write("bad.npy", file);
        desk.run("saxpy x=bad.npy y=x.npy a=1").says(1, &["error: bad.npy: ", reason]);
    }
    desk.write("xyz.npy", npy("'<f4'", false, "4, 3", &[0f32; 12]));
    desk.run("keep x=xyz.npy").says(1, &["the last axis must be 4 long"]);
    desk.write("odd.npy", npy("'<f4'", false, "3,", &SIX[..3]));
    desk.run("shift x=odd.npy y=zeros:1 by=0,0").says(1, &["does not make whole elements"]);
}

#[test]
fn a_wrong_command_line_names_the_mistake() {
    let desk = Desk::with_kernels();
    for (words, reason) in [
        ("sxapy", "no kernel \"sxapy\""),
        ("saxpy x=x.npy y=x.npy", "`a` has no value; the kernel is saxpy(global const float* x"),
        ("saxpy x=x.npy y=x.npy a=1 b=1", "there is no parameter `b`"),
        ("saxpy x=x.npy y=x.npy a=1 a=2", "`a` is given twice"),
        ("saxpy x=x.npy y=x.npy a=1,5", "`float a` cannot be \"1,5\""),
        ("saxpy x=x.npy y=zeros:7 a=1", "--items"),
        ("saxpy x=x.npy y=zeros:six a=1", "is no shape"),
        ("saxpy x=x.npy y=x.npy a=1 -o a=a.npy", "no array `a`"),
        ("saxpy x=x.npy y=x.npy a=1 -o x=a.npy -o y=a.npy", "saved twice"),
        ("number cells=zeros:1 first=1", "`cells:float=zeros:1`"),
        ("number cells:int=zeros:1 first:int=3000000000", "out of range for int"),
        ("mirror x=zeros:4 tile=group", "needs --local or --tune"),
    ] {
        desk.run(words).says(2, &[reason]);
    }
}

#[test]
fn a_failed_run_leaves_the_files_as_they_were() {
    let desk = Desk::with_kernels();
    desk.write("old.npy", "old");
    // Without the typedef, whose size the library would ask the device for.
    desk.write("k.cl", "kernel void saxpy(global float* x, global float* y, float a) {}");
    let run = |more| desk.run(&format!("saxpy x=x.npy y=x.npy a=1 -r 1 -o x=old.npy {more}"));
    run("--local 4").says(1, &["do not divide"]);
    run("-o y=missing/y.npy").says(1, &["missing/y.npy: cannot write"]);
    run("-o y=.").says(1, &["not a regular, writable file"]);
    // Two uploads, the kernel, and two downloads.
    for command in 0..5 {
        let faults = Faults { fail_command: Some(command), ..Faults::default() };
        run("-o y=new.npy").pocl(1).envs(faults.env()).exits(1);
    }
    assert_eq!(desk.read("old.npy"), b"old");
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 3);
}

#[test]
#[cfg(unix)]
fn a_saved_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::with_kernels();
    std::fs::set_permissions(desk.path("x.npy"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("x.npy", desk.path("link.npy")).unwrap();
    desk.run("saxpy x=x.npy y=x.npy a=1 -o y=link.npy").exits(0);
    assert_eq!(desk.load::<f32>("x.npy", "<f4", "2,3"), SIX.map(|x| 2.0 * x));
    assert_eq!(desk.path("x.npy").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_array_of_structs_has_one_work_item_for_each() {
    let desk = Desk::with_kernels();
    desk.write("x.npy", npy("'<f4'", false, "3, 2", &SIX));
    let report = desk.run("widths x:float=x.npy y:float=zeros:3 -o y=y.npy").json();
    assert_eq!(report["items"], json!([3]));
    assert_eq!(desk.load::<f32>("y.npy", "<f4", "3,2"), [0.0, 1.0, 0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn no_output_replaces_another_or_the_source() {
    let desk = Desk::with_kernels();
    desk.run("saxpy x=x.npy y=x.npy a=1 -o x=a.npy -o y=./a.npy").says(2, &["saved twice"]);
    desk.run("saxpy x=x.npy y=x.npy a=1 -o y=./k.cl").says(2, &["the source itself"]);
    desk.tool("build k.cl -o k.cl").says(2, &["the source itself"]);
    assert_eq!(desk.read("k.cl"), include_bytes!("run.cl"));
}

#[test]
fn tuning_leaves_out_groups_that_need_too_much_local_memory() {
    let small = Faults::default().reply(None, CL_DEVICE_LOCAL_MEM_SIZE, (6u64 << 10).to_ne_bytes());
    let desk = Desk::with_kernels();
    let report = desk.run("roomy x=zeros:128 tile=group --tune").envs(small.env()).json();
    assert_eq!(report["timings"].as_array().unwrap().len(), 1, "{report}");
    assert_eq!(report["timings"][0]["group"], json!([32]));
}
