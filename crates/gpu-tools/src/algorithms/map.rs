//! Element-wise operations.

use std::marker::PhantomData;

use ocl::{Buffer, Launch, Overwrite, Queue};

use super::element::{Element, from_bits};
use super::graph::{Graph, builtin};
use super::recipe::Recipe;
use super::strategy::{Shape, Strategy};
use super::zip::Zip;
use crate::GPUResult;

/// What an algorithm can read: a [`Buffer`], a [`Map`] or a [`Mask`](super::Mask).
pub trait Input<T: Element>: Source<T> {}

impl<T: Element, S: Source<T>> Input<T> for S {}

/// Seals [`Input`]: kernels rely on the graph giving `T`s, or a narrower type that converts to `T`.
pub trait Source<T> {
    fn graph(&self) -> GPUResult<Graph>;
}

impl<T: Element> Source<T> for Buffer<T> {
    fn graph(&self) -> GPUResult<Graph> {
        Graph::of_buffer(self, builtin::<T>())
    }
}

impl<T: Element> Source<T> for Map<T> {
    fn graph(&self) -> GPUResult<Graph> {
        Ok(self.graph.clone())
    }
}

impl<T, S: Source<T>> Source<T> for &S {
    fn graph(&self) -> GPUResult<Graph> {
        S::graph(self)
    }
}

/// Elements that are computed inside the kernel that reads them, and take no memory. [`Zip::map`]
/// makes one.
///
/// A map shares its buffers: each use sees what they hold then.
#[derive(Clone, Debug)]
#[must_use = "a map does nothing until it is read"]
pub struct Map<T> {
    graph: Graph,
    element: PhantomData<T>,
}

impl<T: Element> Map<T> {
    pub(super) fn new(graph: Graph) -> Self {
        Self { graph, element: PhantomData }
    }

    /// Computes the elements into a new buffer.
    pub fn to_buffer(&self) -> GPUResult<Buffer<T>> {
        let mut out = Buffer::zeros(&self.graph.queue, self.graph.len)?;
        // SAFETY: `out` has the input's length.
        unsafe { self.launch()?.arg(Overwrite(&mut out)).run()? };
        Ok(out)
    }

    /// Computes the elements into `out`, which has their number, and may share memory with the
    /// inputs and tables.
    pub fn write_to(&self, out: &mut Buffer<T>) -> GPUResult<()> {
        if out.len() != self.graph.len {
            return Err(
                ocl::Error::LengthMismatch { expected: self.graph.len, given: out.len() }.into()
            );
        }
        if self.graph.reads_across(out) {
            return Ok(out.copy_from(&self.to_buffer()?)?);
        }
        let launch = self.launch()?;
        let launch =
            if self.graph.reads(out) { launch.arg(out) } else { launch.arg(Overwrite(out)) };
        // SAFETY: `out` has the input's length, and only its own work-item reads an element.
        unsafe { launch.run()? };
        Ok(())
    }

    fn launch(&self) -> GPUResult<Launch> {
        let shape = elementwise(&self.graph.queue, self.graph.widest(size_of::<T>()));
        Recipe::new("map.cl", shape).define_element::<T>().launch(
            "map",
            shape.tiles(self.graph.len),
            &self.graph,
        )
    }
}

/// The tile of a kernel whose work-items are independent.
pub(super) fn elementwise(queue: &Queue, widest: usize) -> Shape {
    Strategy::on(queue).shape(widest, 1, 4096)
}

/// The numbers from 0 up to `len`. Integers wrap and floats round.
pub fn iota<T: Element>(queue: &impl AsRef<Queue>, len: usize) -> GPUResult<Buffer<T>> {
    let code = if T::SCALAR.is_float() { "i".into() } else { from_bits::<T>("i") };
    Zip::indices(queue, len).apply::<T>(code)?.to_buffer()
}
