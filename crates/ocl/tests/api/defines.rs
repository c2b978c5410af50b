//! Rust numbers keep their type and their value in `define`.

use std::fmt::Display;

use ocl::{Builtin, Pod};

use super::*;

/// Asserts that each of `values`, as a macro, has the size of `T` and the bits of the value.
fn assert_exact<T: Pod + Display>(values: &[T]) {
    let type_name = Builtin::of::<T>().unwrap().to_string();
    let mut builder = Session::builder().define("T", &type_name);
    let mut body = String::new();
    for (index, value) in values.iter().enumerate() {
        builder = builder.define(&format!("V{index}"), value);
        // `as_T` rejects another size, and would reinterpret an integer as a float.
        body += &format!("out[{index}] = as_{type_name}(V{index});\n");
    }
    let session = builder.program_src(&format!("kernel void k(global T* out) {{ {body} }}"));
    let session = session.build().unwrap();
    let out = Buffer::<T>::zeros(&session, values.len()).unwrap();
    run(session.kernel("k").unwrap().launch().arg(&out).items(1)).unwrap();
    for (actual, expected) in out.to_vec().unwrap().iter().zip(values) {
        assert!(
            bytemuck::bytes_of(actual) == bytemuck::bytes_of(expected),
            "{actual} != {expected}"
        );
    }
}

#[test]
fn integers_are_exact() {
    macro_rules! check {
        ($($type:ty)*) => {$(assert_exact(&[<$type>::MIN, <$type>::MIN + 1, 0, 5, <$type>::MAX]);)*};
    }
    check!(i8 u8 i16 u16 i32 u32 i64 u64);
}

#[test]
fn floats_are_exact() {
    macro_rules! check {
        ($type:ident) => {
            let limits = [$type::MAX, $type::MIN, $type::MIN_POSITIVE, $type::from_bits(1)];
            let others = [2.0, 0.1, -2.5, 1e20, 0.0, -0.0, $type::INFINITY, $type::NEG_INFINITY];
            assert_exact(&[&limits[..], &others].concat());
        };
    }
    check!(f32);
    if testkit::get_device().has_extension("cl_khr_fp64").unwrap() {
        check!(f64);
    }
}

#[test]
fn numbers_keep_their_type_in_expressions_and_conditions() -> Result<()> {
    let conditions = [
        "1 / WIDTH == 0.5f",
        "isnan(not_a_number)",
        "1 / ERASED == 0.5f && BOXED == 0.1f && sizeof(BOXED) == 4 && HALF == 1.5f",
        "NON_ZERO * NON_ZERO == 0x100000000",
        "(BIT << 40) == 0x10000000000 && sizeof(LEN) == HOST_INDEX_SIZE",
        "-UNSIGNED > 0 && 5-NEGATIVE == 8",
        "sizeof(PASTE(float, LANES)) == 16 && sizeof(PASTE(float, TEXT)) == 32",
    ];
    let bits = conditions.iter().enumerate().map(|(bit, it)| format!(" | ({it}) << {bit}"));
    let source = format!(
        "#if !(BYTE == 200 && SHORT == -7 && NEGATIVE < 0 && LEN * BIT == 3 && FLAG)
         #error the preprocessor sees another value
         #endif
         #define PASTE_EXPANDED(a, b) a ## b
         #define PASTE(a, b) PASTE_EXPANDED(a, b)
         constant float not_a_number = NOT_A_NUMBER;
         kernel void k(global uint* out) {{ *out = 0 {}; }}",
        bits.collect::<String>()
    );
    let session = (Session::builder().program_src(&source))
        .define("WIDTH", 2.0f32)
        .define("NOT_A_NUMBER", f32::NAN)
        .define("ERASED", &2.0f32 as &dyn Display)
        .define("BOXED", Box::new(0.1f32))
        .define("HALF", ocl::f16::from_f32(1.5))
        .define("NON_ZERO", std::num::NonZero::new(1u64 << 16).unwrap())
        .define("BIT", 1u64)
        .define("LEN", 3usize)
        .define("HOST_INDEX_SIZE", size_of::<usize>())
        .define("UNSIGNED", 1u32)
        .define("NEGATIVE", -3)
        .define("BYTE", 200u8)
        .define("SHORT", -7i16)
        .define("FLAG", true)
        .define("LANES", 4)
        .define("TEXT", "8")
        .build()?;
    assert_eq!(output_of(&session.kernel("k")?, &session), (1 << conditions.len()) - 1);
    Ok(())
}
