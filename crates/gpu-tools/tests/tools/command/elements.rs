//! The sizes that `run` gives to local and global memory.

use serde_json::json;

use super::Desk;
use super::run::npy;

fn create_fixture() -> Desk {
    let fixture = Desk::new();
    fixture.write("k.cl", include_str!("elements.cl"));
    fixture
}

#[test]
fn local_memory_is_sized_by_the_element_type() {
    let fixture = create_fixture();
    for arguments in [
        "reverse_quad first:float=group second:float=group",
        "reverse_quad first=32 second:float[4]=0x20",
        "reverse_padded first:long=group second=group",
        "reverse_odd first=group second:uchar=32",
        "reverse_point first:float=group second:float3=32",
        "reverse_sample first=group second:short=32",
        "reverse_float3 first:float=group second=32",
    ] {
        fixture.run(&format!("{arguments} y=zeros:32 --local 32 -o y=y.npy")).exits(0);
        let actual = fixture.load::<i32>("y.npy", "<i4", "32");
        assert_eq!(actual, Vec::from_iter((0..32).rev()), "{arguments}");
    }
}

/// The error for too much local memory shows the size, whatever the driver's layout is.
#[test]
fn local_memory_size_is_exact_beyond_32_bits_and_from_a_binary() {
    let fixture = create_fixture();
    fixture.tool("build k.cl -o k.bin").exits(0);
    for (arguments, element_size) in [
        ("k.cl reverse_padded second=0 first:char", 16),
        ("k.cl reverse_odd second=0 first", 3),
        ("k.cl cast_bytes scratch:float2", 8),
        ("--binary k.bin reverse_point second=0 first:float", 16),
    ] {
        let [_, error] = fixture.tool(&format!("run {arguments}=0x1_0000_0001 y=zeros:1")).exits(1);
        let byte_count: u64 = error.split(' ').find_map(|word| word.parse().ok()).expect(&error);
        // The driver may add a few bytes of its own.
        assert_eq!(byte_count >> 32, element_size, "{arguments}: {error}");
    }
}

#[test]
fn global_memory_is_sized_by_the_element_type() {
    let fixture = create_fixture();
    let arguments = "points:float=zeros:2 odds:uchar=zeros:2 -o points=p.npy -o odds=o.npy";
    assert_eq!(fixture.run(&format!("set_points {arguments}")).json()["items"], json!([2]));
    assert_eq!(fixture.load::<f32>("p.npy", "<f4", "2,4")[6], 1.0);
    assert_eq!(fixture.load::<u8>("o.npy", "<u1", "2,3"), [0, 0, 0, 0, 0, 1]);
    fixture.run("set_untyped y:int=zeros:3 -o y=y.npy").exits(0);
    assert_eq!(fixture.load::<i32>("y.npy", "<i4", "3"), [0, 1, 2]);
}

#[test]
fn data_that_contradicts_the_element_size_is_rejected() {
    let fixture = create_fixture();
    fixture.write("xyz.npy", npy("'<f4'", false, "4, 3", &[0f32; 12]));
    let unpadded = fixture.run("set_points points:float=xyz.npy odds:uchar=zeros:3");
    unpadded.says(1, &["xyz.npy: its rows have 3 numbers", "has 4"]);
    let indivisible = fixture.run("set_points points:float=zeros:1 odds:short=zeros:1");
    indivisible.says(2, &["3 bytes are not made of short"]);
    let packed = fixture.run("set_points points:float[3]=zeros:1 odds:uchar=zeros:1");
    packed.says(2, &["has 16 bytes, but its annotation has 12"]);
}

#[test]
fn unknown_element_size_must_be_stated() {
    let fixture = Desk::new();
    let source = "struct Incomplete;
        kernel void k(global struct Incomplete* x, local struct Incomplete* tile) {
            ((global int*)x)[2 * get_global_id(0) + 1] = 7;
        }";
    fixture.write("k.cl", source);
    fixture.write("x.npy", npy("'<i4'", false, "4,", &[1, 2, 3, 4]));
    for (arguments, remedy) in [
        ("x:int=zeros:2 tile:int[2]=1", "`x:float[4]=...`"),
        ("x:int[2]=zeros:2 tile:int=1", "`tile:float[4]=...`"),
        ("x:int=x.npy tile:int[2]=1", "--items"),
    ] {
        fixture.run(&format!("k {arguments}")).says(2, &["is unknown", remedy]);
    }
    fixture.run("k x:int[2]=zeros:2 tile:int[2]=1 -o x=y.npy").exits(0);
    assert_eq!(fixture.load::<i32>("y.npy", "<i4", "2,2"), [0, 7, 0, 7]);
    fixture.run("k x:int=x.npy tile:int[2]=1 --items 2 -o x=y.npy").exits(0);
    assert_eq!(fixture.load::<i32>("y.npy", "<i4", "4"), [1, 7, 3, 7]);
}

#[test]
fn lengths_beyond_32_bits_are_not_truncated() {
    let fixture = create_fixture();
    let indivisible = fixture.run("set_untyped y:int=zeros:1 --items 4294967312 --local 32");
    indivisible.says(1, &["4294967312 work-items", "--items 4294967328"]);
    fixture.run("set_untyped y:int=zeros:0x100_0000_0001").says(1, &["y`: ", "4398046511108"]);
    for arguments in ["y:int=zeros:0x4000_0000_0000_0000", "y:int=zeros:1 -n 4294967296x4294967296"]
    {
        fixture.run(&format!("set_untyped {arguments}")).says(2, &["out of range for size_t"]);
    }
    fixture.run("set_untyped y:int=zeros:4294967297x0 -o y=y.npy").exits(0);
    assert!(fixture.load::<i32>("y.npy", "<i4", "4294967297,0").is_empty());
}

#[test]
#[ignore = "needs a device with buffers of 5 GiB"]
fn huge_array_is_reset_for_each_run() {
    testkit::require_device_memory(5 << 30, 6 << 30);
    const LEN: u64 = (1 << 32) + 16;
    let fixture = create_fixture();
    let words = format!("probe_last bytes=zeros:{LEN} y=zeros:1 len={LEN} -n 1 -r 2 -o y=y.npy");
    fixture.run(&words).exits(0);
    assert_eq!(fixture.load::<u64>("y.npy", "<u8", "1"), [7 * LEN]);
}

#[test]
fn struct_by_value_needs_a_vector_of_its_size() {
    let fixture = Desk::new();
    fixture.write("k.cl", "typedef struct { float a, b, c; } P; kernel void k(P p) {}");
    fixture.run("k p:float=1,2,3 -n 1").says(2, &["has 12 bytes", "vector of its size"]);
}
