//! How `run` compares group sizes, and which output it saves.

use serde_json::{Value, json};

use super::Desk;
use super::run::npy;

const SUM_TILES: &str = "sum_tiles x=x.npy sums=zeros:4 len=128";

fn create_fixture() -> Desk {
    let fixture = Desk::new();
    fixture.write("k.cl", include_str!("groups.cl"));
    fixture.write("x.npy", npy("'<f4'", false, "128,", &[1f32; 128]));
    fixture
}

#[test]
fn first_listed_group_is_the_reference_and_is_saved() {
    let fixture = create_fixture();
    for (options, group, expected) in [
        ("--local 16,8,32", 16, [16.0, 16.0, 0.0, 0.0]),
        ("--local 8,16,32 --repeat 1", 8, [8.0; 4]),
        ("--local 16,8 --tune", 16, [16.0, 16.0, 0.0, 0.0]),
    ] {
        let report = fixture.run(&format!("{SUM_TILES} -n 32 {options} -o sums=sums.npy")).json();
        assert_eq!(fixture.load::<f32>("sums.npy", "<f4", "4"), expected, "{options}");
        let timings = report["timings"].as_array().unwrap();
        let find_timing = |size| timings.iter().find(|it| it["group"] == json!([size])).unwrap();
        assert_eq!(find_timing(group)["is_reference"], true);
        for size in [8, 16, 32] {
            assert_eq!(find_timing(size)["mismatch"].is_null(), size == group, "{report}");
        }
        assert!(timings.is_sorted_by_key(|timing| !timing["mismatch"].is_null()), "{report}");
        assert_eq!(report["has_best"], true);
    }
    let parts = ["reference", "differs in 4 value(s): sums[0] is 8.0, not 16.0", "best group: 16"];
    fixture.run(&format!("{SUM_TILES} -n 32 --local 16,8")).says(0, &parts);
}

#[test]
fn tuning_without_a_reference_times_all_but_saves_no_guess() {
    let fixture = create_fixture();
    let report = fixture.run(&format!("{SUM_TILES} -n 128 --tune")).pocl(1).json();
    assert_eq!(report["has_best"], false);
    assert_eq!(report["timings"].as_array().unwrap().len(), 4);
    fixture.write("old.npy", "old");
    let saving = fixture.run(&format!("{SUM_TILES} -n 128 --tune -o sums=old.npy")).pocl(1);
    saving.says(1, &["differs in", "no best group", "nothing was saved", "--local"]);
    assert_eq!(fixture.read("old.npy"), b"old");
}

#[test]
fn floats_match_within_the_tolerance() {
    let fixture = create_fixture();
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let reference = [1.0, 2.0, 3.0, 0.0, 1e30, nan, infinity, 1e-6];
    fixture.write("a.npy", npy("'<f4'", false, "8,", &reference));
    let find_mismatch = |values: [f32; 8], options: &str| {
        fixture.write("b.npy", npy("'<f4'", false, "8,", &values));
        let words = format!("add_floats y=zeros:8 first=a.npy second=b.npy --local 1,2 {options}");
        let report = fixture.run(&words).json();
        report["timings"][1]["mismatch"].clone()
    };
    let rounded = [1.00001, 2.0, 2.9999, 1e-5, 1.00001e30, -nan, infinity, -1e-6];
    assert_eq!(find_mismatch(rounded, "-o y=y.npy"), Value::Null);
    assert_eq!(fixture.load::<f32>("y.npy", "<f4", "8")[..5], reference[..5]);
    assert_eq!(find_mismatch(rounded, "--tolerance 0")["count"], 5);

    let different = [1.0, 2.001, nan, 0.01, infinity, 0.0, -infinity, 1e-6];
    let expected =
        json!({"array": "y", "count": 6, "first_index": 1, "expected": "2.0", "actual": "2.001"});
    assert_eq!(find_mismatch(different, ""), expected);
    assert_eq!(find_mismatch(different, "--tolerance 0.1")["count"], 4);
    fixture.run("add_longs --tolerance nan").says(2, &["out of range for a tolerance"]);
}

#[test]
fn integers_match_exactly_except_in_vector_padding() {
    let fixture = create_fixture();
    let report = fixture.run("add_longs y=zeros:2 base=1e18 --local 1,2").json();
    assert_eq!(report["timings"][1]["mismatch"]["actual"], "1000000000000000002");
    fixture.run("set_padding y=zeros:2 --local 1,2").says(0, &["matches"]);
}

#[test]
fn advice_for_indivisible_items_gives_the_right_result() {
    let fixture = create_fixture();
    fixture.write("x.npy", npy("'<f4'", false, "20,", &[1f32; 20]));
    let words = "sum_tiles x=x.npy sums=zeros:2 len=20 --local 16 -o sums=sums.npy";
    let [_, error] = fixture.run(&format!("{words} --items 20")).exits(1);
    let advice = error.split('`').nth(1).expect(&error);
    fixture.run(&format!("{words} {advice}")).exits(0);
    assert_eq!(fixture.load::<f32>("sums.npy", "<f4", "2"), [16.0, 4.0]);

    let several = fixture.run("add_longs y=zeros:1 base=0 --items 10x9 --local 4x3,6x2");
    several.says(1, &["groups of 4x3 do not divide 10x9", "`--items 12x12`"]);
    fixture.run("require_group y=zeros:12 tile=group").says(1, &["`--items 16`"]);
    let report = fixture.run("require_group y=zeros:16 tile=group").json();
    assert_eq!(report["timings"][0]["group"], json!([8]));
}

#[test]
fn program_scope_variables_are_reset_for_each_run() {
    let features = testkit::get_device().opencl_c_features().unwrap_or_default();
    if !features.iter().any(|it| it.name == "__opencl_c_program_scope_global_variables")
        && testkit::should_skip(&[testkit::Driver::current()], "it has no program-scope variables")
    {
        return;
    }
    let fixture = Desk::new();
    fixture
        .write("k.cl", "global int calls = 7; kernel void count(global int* y) { *y = calls++; }");
    fixture.run("count y=zeros:1 --options=-cl-std=CL3.0 -o y=y.npy").exits(0);
    assert_eq!(fixture.load::<i32>("y.npy", "<i4", "1"), [7]);
}
