//! Numbers on the command line.

use gpu_tools::ocl::Pod;
use serde_json::json;

use super::Desk;

fn create_fixture() -> Desk {
    let fixture = Desk::new();
    fixture.write("k.cl", include_str!("numbers.cl"));
    fixture
}

/// Passes the literals as the lanes of a vector of `scalar`, and compares the bits that arrive.
#[track_caller]
fn assert_lanes<T: Pod>(kernel: &str, scalar: &str, dtype: &str, cases: &[(&str, T)]) {
    let (fixture, count) = (create_fixture(), cases.len());
    let lanes = cases.iter().map(|(literal, _)| *literal).collect::<Vec<_>>().join(",");
    let words = format!("{kernel} y:{scalar}=zeros:1 value:{scalar}{count}={lanes} -o y=y.npy");
    fixture.run(&words).exits(0);
    let values = fixture.load::<T>("y.npy", dtype, &format!("1,{count}"));
    for ((literal, expected), actual) in cases.iter().zip(&values) {
        let [actual, expected] = [actual, expected].map(gpu_tools::ocl::bytemuck::bytes_of);
        assert_eq!(actual, expected, "{literal}");
    }
}

#[test]
fn integer_literals_are_exact() {
    let signed = [
        ("0x10", 16),
        ("-0XfF", -255),
        ("0x1f32", 0x1f32),
        ("0x1e3_u16", 0x1e3),
        ("0b101", 5),
        ("0o17", 15),
        ("1_000", 1000),
        ("1'000'000", 1_000_000),
        ("10u", 10),
        ("10UL", 10),
        ("+1i32", 1),
        ("07", 7),
        ("1e3", 1000),
        ("2.50e1", 25),
        ("9.007199254740993e15", (1 << 53) + 1),
        ("-9223372036854775808LL", i64::MIN),
    ];
    assert_lanes("store_longs", "long", "<i8", &signed);
    let unsigned = [("18446744073709551615", u64::MAX), ("0xFFFF_FFFF_FFFF_FFFEull", u64::MAX - 1)];
    assert_lanes("store_ulongs", "ulong", "<u8", &unsigned);
}

#[test]
fn float_literals_are_rounded_once() {
    let floats = [
        ("2.5f", 2.5),
        ("1.F", 1.0),
        (".5", 0.5),
        ("1_0.2_5e+1_f32", 102.5),
        ("010.5", 10.5),
        ("0x10", 16.0),
        ("0x1.8p1f", 3.0),
        ("0x1p-149", f32::from_bits(1)),
        ("-0", -0.0),
        ("0e99", 0.0),
        ("3.4028235e38", f32::MAX),
        ("-inf", f32::NEG_INFINITY),
        ("INFINITY", f32::INFINITY),
        ("NaN", f32::from_bits(0x7fc0_0000)),
        // As doubles, these two are ties that round down.
        ("1.00000005960464477539062500001", 1f32.next_up()),
        ("0x1.000001000000000001p0", 1f32.next_up()),
    ];
    assert_lanes("store_floats", "float", "<f4", &floats);
    let doubles = [
        ("0.1", 0.1),
        ("1e300L", 1e300),
        ("0x1.fffffffffffffp1023", f64::MAX),
        ("0x1p-1074", f64::from_bits(1)),
    ];
    assert_lanes("store_doubles", "double", "<f8", &doubles);
    let halves = [
        ("1.5h", 0x3e00u16),
        ("65519", 0x7bff),
        ("3e-8", 1),
        ("-0.0", 0x8000),
        ("inf", 0x7c00),
        ("2049", 0x6800),
        ("2051", 0x6802),
        // As a float, this is a tie that rounds down.
        ("2049.00001", 0x6801),
    ];
    assert_lanes("store_halves", "half", "<f2", &halves);
}

#[test]
fn errors_name_the_literal_and_the_type() {
    let fixture = create_fixture();
    for (scalar, literal, reason) in [
        ("float", "1e40", "is out of range for float"),
        ("float", "-0x1p128", "is out of range for float"),
        ("float", "1e-50", "is out of range for float, in which it underflows to 0"),
        ("double", "1e309", "is out of range for double"),
        ("double", "0x1p-2000000000", "is out of range for double, in which it underflows"),
        ("half", "70000", "is out of range for half"),
        ("half", "65520", "is out of range for half"),
        ("half", "2e-8", "is out of range for half, in which it underflows"),
        ("uint", "1.5", "is not an integer, as uint requires"),
        ("uint", "nan", "is not an integer, as uint requires"),
        ("uint", "-1", "is out of range for uint (0 to 4294967295)"),
        ("uint", "4294967296", "is out of range for uint"),
        ("int", "0x80000000", "is out of range for int"),
        ("ulong", "1e2000000000", "is out of range for ulong"),
        ("uint", "010", "has a leading zero"),
    ] {
        let tool = fixture.run(&format!("store_uint y=zeros:1 value:{scalar}={literal}"));
        tool.says(2, &[&format!("`{literal}` {reason}")]);
    }
}

#[test]
fn malformed_literals_are_rejected() {
    let fixture = Desk::new();
    let literals =
        ["", ".", "0x", "0b12", "1e", "1e+-2", "1.2.3", "0x1.8", "+-1", "_1", "4k", "1h"];
    for literal in literals.into_iter().chain(["1é", "0b1.1", "1e3.5"]) {
        let tool = fixture.tool(&format!("doctor --timeout={literal}"));
        tool.says(2, &[&format!("`{literal}` is not a number")]);
    }
}

#[test]
fn sizes_take_the_same_literals() {
    let fixture = create_fixture();
    for (size, items) in [
        ("0x10", json!([16])),
        ("10x10", json!([10, 10])),
        ("0x10x0X2X3u", json!([16, 2, 3])),
        ("1e1x1_0", json!([10, 10])),
        ("00x10", json!([0, 10])),
    ] {
        let report = fixture.run(&format!("ignore_items unused=0 -r 1u --items {size}")).json();
        assert_eq!(report["items"], items, "{size}");
    }
    fixture.run("store_float y=zeros:0x10x2u value=1 -n 1 --local 0b1,1e0 -o y=y.npy").exits(0);
    assert_eq!(fixture.load::<f32>("y.npy", "<f4", "16,2")[..2], [1.0, 0.0]);
    fixture.run("ignore_items unused=0 -n 1024 --local 1,024").says(2, &["has a leading zero"]);
    fixture.tool("bench --size 0x0").says(2, &["`0x0` must be at least 1"]);
}
