use gpu_tools::GPUResult;
use gpu_tools::algorithms::{Map, Operator, Zip, filter, inclusive_scan, iota, reduce, sum};
use gpu_tools::ocl::core::Feature;
use gpu_tools::ocl::{Buffer, Error, Grain, SvmVec};
use testkit::sized;

use crate::support::*;

fn map<T: gpu_tools::algorithms::Element>(
    inputs: Zip,
    expression: &'static str,
) -> GPUResult<Map<T>> {
    // SAFETY: these tests' expressions are arithmetic, and index only within their tables.
    unsafe { inputs.map(expression) }
}

#[test]
fn inputs_of_different_widths_fuse_with_scalars_tables_and_the_index() {
    let table = [5u16, 7, 11, 13];
    sweep(&REAL, |len| {
        let (x, y) = (random::<u8>(len), random::<u64>(len));
        let inputs = Zip::new("x", &upload(&x))
            .and("y", &upload(&y))
            .scalar("a", -3i16)
            .table("t", &upload(&table));
        let twin = |i: usize| (y[i] ^ (x[i] as i64 * -3) as u64 ^ table[i % 4] as u64) as u32;
        assert_holds(
            &map(inputs, "y ^ x * a ^ t[i % 4]")?.to_buffer()?,
            &(0..len).map(twin).collect::<Vec<_>>(),
        );
        Ok(())
    });
}

#[test]
fn a_map_can_overwrite_its_input_and_sees_the_new_contents() -> GPUResult<()> {
    let mut x = upload(&[1.0f32, 2.0, 3.0]);
    let doubled = map::<f32>(Zip::new("x", &x), "2 * x // with a comment")?;
    doubled.write_to(&mut x)?;
    doubled.write_to(&mut x)?;
    assert_holds(&x, &[4.0, 8.0, 12.0]);
    assert_mismatch(doubled.write_to(&mut upload(&[0.0; 2])), (3, 2));
    Ok(())
}

#[test]
fn a_view_is_written_only_within_itself() -> GPUResult<()> {
    let start = queue().device().limits().view_alignment;
    let whole = upload(&vec![9u8; start + 100]);
    map::<u8>(Zip::indices(queue(), 37), "i")?.write_to(&mut whole.view(start..start + 37)?)?;
    assert_holds(&whole, &[vec![9; start], (0..37).collect(), vec![9; 63]].concat());
    Ok(())
}

#[test]
fn a_map_used_twice_is_computed_once_and_nesting_has_a_limit() -> GPUResult<()> {
    let twice = |x: &Map<u64>| map::<u64>(Zip::new("a", x).and("b", x), "a + b");
    let mut x = map::<u64>(Zip::new("x", &upload(&[1u64, 2])), "x")?;
    for _ in 0..60 {
        x = twice(&x)?;
    }
    assert_eq!(sum(&x)?, 3 << 60);
    let deeper = (0..60).try_fold(x, |x, _| twice(&x));
    assert!(matches!(error_of(deeper), Error::TooMany { limit: 100, .. }));
    Ok(())
}

#[test]
fn iota_counts_and_wraps() -> GPUResult<()> {
    assert_holds(&iota::<i8>(queue(), 300)?, &(0..300).map(|i| i as i8).collect::<Vec<_>>());
    with_f64(|| {
        assert_holds(&iota::<f64>(queue(), 3)?, &[0.0, 1.0, 2.0]);
        Ok(())
    });
    Ok(())
}

#[test]
fn bad_names_and_lengths_are_refused() {
    let x = upload(&[1u32, 2, 3]);
    for name in ["", "i", "x", "2x", "é", "y) { return 0; } void f(int z"] {
        let error = error_of(map::<u32>(Zip::new("x", &x).scalar(name, 1u32), "x"));
        assert!(matches!(&error, Error::Parse { text, .. } if text == name), "{error}");
    }
    assert_mismatch(map::<u32>(Zip::new("x", &x).and("y", &upload(&[1u8])), "x + y"), (3, 1));
}

#[test]
fn names_do_not_collide_with_kernel_identifiers() -> GPUResult<()> {
    let names = "BITS TAG TILE PACK GROUP INLINE INDEX ITEM AT IDENTITY EXCLUSIVE Item Input Tagged \
                 tagged combine input len s0 evaluate expression0 operator_apply";
    let names: Vec<&str> = names.split(' ').collect();
    let x = upload(&[300i64, 301]);
    let inputs = names.iter().fold(Zip::new("T", &x), |inputs, name| inputs.scalar(*name, 1i64));
    // If `T` were expanded to a type, `(T) - 273` would compile as a cast.
    let expression = format!("(T) - 273 + {}", names.join(" * "));
    // SAFETY: the expression is arithmetic.
    let mapped = unsafe { inputs.map::<i64>(expression)? };
    assert_holds(&mapped.to_buffer()?, &[28, 29]);
    assert_eq!(sum(&mapped)?, 57);
    assert_holds(&inclusive_scan(&mapped)?, &[28, 57]);
    assert_holds(&filter(&mapped, &mapped)?, &[28, 29]);
    Ok(())
}

#[test]
fn expressions_cannot_use_kernel_macros_or_types() -> GPUResult<()> {
    let x = upload(&[1u32, 2]);
    for (expression, identifier) in [("a + TILE", "TILE"), ("a + sizeof(Item)", "Item")] {
        // SAFETY: the expression is arithmetic.
        let operator = unsafe { Operator::custom(expression, 0) };
        for result in [sum(&map::<u32>(Zip::new("a", &x), expression)?), reduce(&x, &operator)] {
            let error = error_of(result);
            assert!(matches!(error, Error::Build(_)), "{error}");
            assert!(error.to_string().contains(identifier), "{error}");
        }
    }
    Ok(())
}

#[test]
fn each_scalar_counts_once_toward_limit() -> GPUResult<()> {
    let x = upload(&[1000u32]);
    let add_scalars = |scalar_count: u32| {
        let add_scalar = |inputs: Zip, n| inputs.scalar(format!("c{n}"), n);
        map::<u32>((0..scalar_count).fold(Zip::new("x", &x), add_scalar), "x + c1 + c97")
    };
    // The buffer and the expression are the other two.
    assert_eq!(sum(&add_scalars(98)?)?, 1098);
    assert!(matches!(error_of(add_scalars(99)), Error::TooMany { limit: 100, .. }));
    Ok(())
}

#[test]
fn a_bad_expression_gives_the_compilers_message() -> GPUResult<()> {
    let error = error_of(map::<u32>(Zip::indices(queue(), 1), "no_such_name")?.to_buffer());
    assert!(
        matches!(error, Error::Build(_)) && error.to_string().contains("no_such_name"),
        "{error}"
    );
    Ok(())
}

#[test]
fn buffers_of_two_contexts_are_refused() -> GPUResult<()> {
    let foreign = Buffer::from_slice(&new_queue(), &[1u32])?;
    let both = map::<u32>(Zip::new("x", &upload(&[1u32])).and("y", &foreign), "x + y")?;
    assert!(error_of(both.to_buffer()).to_string().contains("another context"));
    Ok(())
}

#[test]
fn a_map_can_overwrite_its_table_or_a_shifted_view_of_its_input() -> GPUResult<()> {
    let (values, shift) =
        (random::<u32>(sized(100_003, 9001)), queue().device().limits().view_alignment);
    let (mut x, last) = (upload(&values), values.len() as u64 - 1);
    let inputs = Zip::indices(queue(), x.len()).table("xs", &x).scalar("last", last);
    map::<u32>(inputs, "xs[last - i]")?.write_to(&mut x)?;
    assert_holds(&x, &Vec::from_iter(values.iter().rev().copied()));

    let (x, kept) = (upload(&values), values.len() - shift);
    map::<u32>(Zip::new("x", &x.view(..kept)?), "x")?.write_to(&mut x.view(shift..)?)?;
    assert_holds(&x, &[&values[..shift], &values[..kept]].concat());
    Ok(())
}

#[test]
fn a_misaligned_view_is_refused_in_shared_virtual_memory_too() -> GPUResult<()> {
    let (plain, shared) =
        (upload(&[1u32; 9001]), SvmVec::from_slice(queue(), Grain::Coarse, &[1u32; 9001]));
    assert_eq!(shared.is_ok(), queue().device().supports(Feature::Svm));
    for buffer in shared.as_deref().into_iter().chain([&plain]) {
        assert!(matches!(error_of(sum(&buffer.view(1..)?)), Error::Misaligned { .. }));
    }
    Ok(())
}

#[test]
fn write_to_overwrites_a_failed_buffer() -> GPUResult<()> {
    let queue = new_queue();
    let squares = map::<u32>(Zip::indices(&queue, 3), "i * i")?;
    let mut out = squares.to_buffer()?;
    let user_event = gpu_tools::ocl::UserEvent::new(queue.context())?;
    let other_queue = gpu_tools::ocl::Queue::new(queue.context(), queue.device())?;
    other_queue.barrier(&[user_event.event()])?;
    out.on(&other_queue)?.fill(7)?;
    user_event.fail()?;
    assert!(out.to_vec().is_err());
    squares.write_to(&mut out)?;
    assert_eq!(out.to_vec()?, [0, 1, 4]);
    Ok(())
}
