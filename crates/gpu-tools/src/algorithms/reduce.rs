//! Reductions: one value from many.

use ocl::vector::Ulong2;
use ocl::{Buffer, Builtin, Overwrite, Pod, Scalar};

use super::element::{Element, wrapping};
use super::graph::Graph;
use super::map::Input;
use super::operator::{Operator, OperatorCode};
use super::order::Extremum;
use super::recipe::Recipe;
use super::strategy::{Shape, Strategy};
use super::zip::Zip;
use crate::GPUResult;

/// All elements combined by `operator`; its identity if there are none.
pub fn reduce<T: Element>(input: &impl Input<T>, operator: &Operator<T>) -> GPUResult<T> {
    Ok(fold_elements(input, operator)?.unwrap_or(operator.identity))
}

/// The sum. Integers wrap. Floats are added in a fixed, shallow tree, so the result is accurate,
/// and the same every time on one device.
pub fn sum<T: Element>(input: &impl Input<T>) -> GPUResult<T> {
    reduce(input, &Operator::sum())
}

/// The sum of the products of two inputs of one length.
pub fn dot<T: Element>(a: &impl Input<T>, b: &impl Input<T>) -> GPUResult<T> {
    sum(&Zip::new("a", a).and("b", b).apply(wrapping::<T>('*'))?)
}

/// The least element, if there is any. It is a NaN if any element is, and -0 is less than +0.
pub fn min<T: Element>(input: &impl Input<T>) -> GPUResult<Option<T>> {
    fold_elements(input, &Operator::min())
}

/// The greatest element, if there is any. It is a NaN if any element is, and +0 is greater than -0.
pub fn max<T: Element>(input: &impl Input<T>) -> GPUResult<Option<T>> {
    fold_elements(input, &Operator::max())
}

/// The first position of the [`min`]; that of the first NaN, if there is one.
pub fn min_position<T: Element>(input: &impl Input<T>) -> GPUResult<Option<usize>> {
    find_position(input, Extremum::Min)
}

/// The first position of the [`max`]; that of the first NaN, if there is one.
pub fn max_position<T: Element>(input: &impl Input<T>) -> GPUResult<Option<usize>> {
    find_position(input, Extremum::Max)
}

/// How many elements are not zero.
pub fn count<T: Element>(mask: &impl Input<T>) -> GPUResult<usize> {
    sum(&Zip::new("x", mask).apply("x != 0")?)
}

/// Whether some element is not zero.
pub fn any<T: Element>(mask: &impl Input<T>) -> GPUResult<bool> {
    Ok(count(mask)? > 0)
}

/// Whether no element is zero.
pub fn all<T: Element>(mask: &impl Input<T>) -> GPUResult<bool> {
    Ok(count(mask)? == mask.graph()?.len)
}

fn find_position<T: Element>(
    input: &impl Input<T>,
    extremum: Extremum,
) -> GPUResult<Option<usize>> {
    let key = extremum.format_position_key::<T>();
    let pair = least_pair(Zip::new("x", input), format!("(ulong2)({key}, i)"))?;
    Ok(pair.map(|[_, position]| position as usize))
}

/// The least of the `ulong2`s that `code` gives, compared as Rust compares pairs.
pub(super) fn least_pair(inputs: Zip, code: String) -> GPUResult<Option<[u64; 2]>> {
    const PAIR: Builtin = Builtin { scalar: Scalar::U64, lanes: 2 };
    let lesser = OperatorCode {
        operand_type: PAIR,
        apply: "(b.x < a.x) | (b.x == a.x) & (b.y < a.y) ? b : a".into(),
        identity: "(ulong2)(ULONG_MAX)".into(),
        commutative: true,
    };
    Ok(fold::<Ulong2>(inputs.call(PAIR, code)?, &lesser)?.map(Into::into))
}

fn fold_elements<T: Element>(
    input: &impl Input<T>,
    operator: &Operator<T>,
) -> GPUResult<Option<T>> {
    fold(input.graph()?, &operator.code)
}

/// Reduces tiles until one value is left. `T` is the host type of the operands of `operator`.
fn fold<T: Pod>(mut input: Graph, operator: &OperatorCode) -> GPUResult<Option<T>> {
    while input.len > 0 {
        let widest = input.widest(1);
        // In order, a work-item reads one stretch, and a long one would overrun a GPU's cache.
        let on_gpu = (if operator.commutative { 128 } else { 64 } / widest).min(64);
        let shape = Strategy::on(&input.queue).shape(widest, on_gpu, 4096);
        let totals = tile_totals::<T>(&input, operator, shape)?;
        if totals.len() == 1 {
            return Ok(Some(element_at(&totals, 0)?));
        }
        input = Graph::of_buffer(&totals, operator.operand_type)?;
    }
    Ok(None)
}

/// Each tile of the input, reduced.
pub(super) fn tile_totals<T: Pod>(
    input: &Graph,
    operator: &OperatorCode,
    shape: Shape,
) -> GPUResult<Buffer<T>> {
    let tiles = shape.tiles(input.len);
    let mut totals = Buffer::zeros(&input.queue, tiles)?;
    let recipe = Recipe::new("reduce.cl", shape)
        .define("T", operator.operand_type.to_string())
        .define_flag("COMMUTATIVE", operator.commutative)
        .operator(operator);
    // SAFETY: each work-group writes its own element of `totals`.
    unsafe { recipe.launch("reduce", tiles, input)?.arg(Overwrite(&mut totals)).run()? };
    Ok(totals)
}

/// Waits for one element.
pub(super) fn element_at<T: Pod>(buffer: &Buffer<T>, index: usize) -> GPUResult<T> {
    let mut element = [T::zeroed()];
    buffer.read_at(index, &mut element)?;
    Ok(element[0])
}
