use gpu_tools::GPUResult;
use gpu_tools::algorithms::*;
use gpu_tools::ocl::{Buffer, Program};
use testkit::sized;

use crate::support::*;

#[test]
fn comparisons_follow_rust() -> GPUResult<()> {
    let x = [-1.0f32, -0.0, 0.0, 1.0, f32::NAN];
    let references = [
        (Comparison::Less, f32::lt as fn(&f32, &f32) -> bool),
        (Comparison::LessOrEqual, f32::le),
        (Comparison::Equal, f32::eq),
        (Comparison::NotEqual, f32::ne),
        (Comparison::GreaterOrEqual, f32::ge),
        (Comparison::Greater, f32::gt),
    ];
    for (comparison, reference) in references {
        let stored = compare(&upload(&x), comparison, 0.0)?.to_buffer()?;
        assert_eq!(stored.to_vec()?, x.map(|x| reference(&x, &0.0)));
    }
    Ok(())
}

/// Asserts that each accumulation of `mask`, whose elements are `expected`, counts them.
fn assert_accumulations_count(mask: &impl Input<usize>, expected: &[bool]) -> GPUResult<()> {
    let add_element = |total: &mut usize, element: &bool| {
        *total += usize::from(*element);
        Some(*total)
    };
    let counts: Vec<usize> = expected.iter().scan(0, add_element).collect();
    let total = counts[counts.len() - 1];
    assert!(total > u8::MAX.into());
    assert_eq!([sum(mask)?, count(mask)?, dot(mask, mask)?], [total; 3]);
    assert_holds(&inclusive_scan(mask)?, &counts);
    let no_starts = Buffer::<Bool>::zeros(queue(), expected.len())?;
    let exclusive = segmented_scan(mask, &no_starts, &Operator::sum(), ScanKind::Exclusive)?;
    assert_holds(&exclusive, &[&[0], &counts[..counts.len() - 1]].concat());
    assert_eq!(max_position(mask)?, expected.iter().position(|element| *element));
    Ok(())
}

#[test]
fn fused_and_stored_masks_accumulate_without_wrapping() -> GPUResult<()> {
    let x = random_below(4, sized(100_003, 500));
    let expected: Vec<bool> = x.iter().map(|x| *x > 0).collect();
    let mask = compare(&upload(&x), Comparison::Greater, 0)?;
    let mut overwritten = Buffer::zeros(queue(), x.len())?;
    mask.write_to(&mut overwritten)?;
    assert_eq!(overwritten.to_vec()?, expected);
    for strategy in REAL {
        strategy.force(|| assert_accumulations_count(&mask, &expected))?;
        strategy.force(|| assert_accumulations_count(&mask.to_buffer()?, &expected))?;
    }
    Ok(())
}

#[test]
fn any_nonzero_byte_from_kernel_counts_as_one() -> GPUResult<()> {
    let source =
        "kernel void write_indices(global uchar* x) { x[get_global_id(0)] = get_global_id(0); }";
    let program = Program::builder(queue().context()).source(source).build()?;
    let mut stored = Buffer::<Bool>::zeros(queue(), 256)?;
    let launch = program.kernel("write_indices")?.launch().queue(queue()).items(stored.len());
    // SAFETY: each work-item writes its own element of `stored`.
    unsafe { launch.arg(&mut stored).run()? };
    assert_eq!(sum(&stored)?, 255);
    assert_eq!(stored.to_vec()?[..3], [false, true, true].map(Bool::from));
    Ok(())
}

#[test]
fn mask_in_expression_keeps_signed_arithmetic() -> GPUResult<()> {
    let x = upload(&[-3i32, 4]);
    let inputs = Zip::new("x", &x).and("mask", &compare(&x, Comparison::Less, 0)?);
    // SAFETY: the expression is arithmetic.
    assert_holds(&unsafe { inputs.map::<f32>("mask * x")? }.to_buffer()?, &[-3.0, 0.0]);
    Ok(())
}
