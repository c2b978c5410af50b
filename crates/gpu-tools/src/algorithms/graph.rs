//! An algorithm's input as the kernels see it: buffers and scalars, and expressions over them.

use std::borrow::Cow;
use std::sync::Arc;

use ocl::{Buffer, Builtin, Launch, Pod, Queue};

use super::element::Element;
use crate::GPUResult;

/// The most buffers, scalars and expressions in one kernel. Every device has room for the
/// parameters of that many.
const MAX_STEPS: usize = 100;

/// `len` elements, each the result of the last of `steps`.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(super) queue: Queue,
    pub(super) len: usize,
    /// Each refers only to earlier ones, and none occurs twice. They decide the kernel's source.
    pub(super) steps: Vec<Step>,
    arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// The element of a buffer.
    Element { of: Builtin, argument: usize },
    /// A pointer to a whole buffer.
    Table { of: Builtin, argument: usize },
    /// A scalar, whose bits are passed as a `ulong`.
    Scalar { of: Builtin, argument: usize },
    /// An expression, whose parameters name earlier steps.
    Call { gives: Builtin, code: Text, parameters: Vec<(Text, usize)> },
}

pub(super) type Text = Cow<'static, str>;

#[derive(Clone, Debug)]
enum Argument {
    Buffer(Arc<Buffer<u8>>),
    /// Told apart by address, so that a program never depends on a scalar's value.
    Bits(Arc<u64>),
}

pub(super) fn builtin<T: Element>() -> Builtin {
    Builtin { scalar: T::SCALAR, lanes: 1 }
}

impl Graph {
    /// A graph with no steps yet.
    pub(super) fn new(queue: &Queue, len: usize) -> Self {
        Self { queue: queue.clone(), len, steps: Vec::new(), arguments: Vec::new() }
    }

    /// The elements of `buffer`, which have the type `of` on the device.
    pub(super) fn of_buffer<T: Pod>(buffer: &Buffer<T>, of: Builtin) -> GPUResult<Self> {
        let mut graph = Self::new(buffer.queue(), buffer.len());
        let argument = graph.add_argument(Argument::Buffer(Arc::new(buffer.cast()?)));
        graph.add(Step::Element { of, argument })?;
        Ok(graph)
    }

    pub(super) fn add_table<T: Element>(&mut self, buffer: &Buffer<T>) -> GPUResult<usize> {
        let argument = self.add_argument(Argument::Buffer(Arc::new(buffer.cast()?)));
        self.add(Step::Table { of: builtin::<T>(), argument })
    }

    pub(super) fn add_scalar<T: Element>(&mut self, value: T) -> GPUResult<usize> {
        let argument = self.add_argument(Argument::Bits(Arc::new(value.bits())));
        self.add(Step::Scalar { of: builtin::<T>(), argument })
    }

    /// Takes in what it lacks of `other`, and returns the step that is `other`'s result.
    pub(super) fn add_graph(&mut self, other: Self) -> GPUResult<usize> {
        if other.len != self.len {
            return Err(ocl::Error::LengthMismatch { expected: self.len, given: other.len }.into());
        }
        let arguments: Vec<_> =
            other.arguments.into_iter().map(|argument| self.add_argument(argument)).collect();
        let mut places = Vec::with_capacity(other.steps.len());
        for mut step in other.steps {
            match &mut step {
                Step::Element { argument, .. }
                | Step::Table { argument, .. }
                | Step::Scalar { argument, .. } => {
                    *argument = arguments[*argument];
                }
                Step::Call { parameters, .. } => {
                    parameters.iter_mut().for_each(|(_, step)| *step = places[*step])
                }
            }
            places.push(self.add(step)?);
        }
        Ok(places[places.len() - 1])
    }

    /// The place of `step`, which is added unless it is there already.
    pub(super) fn add(&mut self, step: Step) -> GPUResult<usize> {
        let place = find_or_push(&mut self.steps, step, Step::eq);
        if place >= MAX_STEPS {
            let what = "buffers, scalars and expressions in one kernel";
            return Err(ocl::Error::TooMany { what, limit: MAX_STEPS }.into());
        }
        Ok(place)
    }

    fn add_argument(&mut self, argument: Argument) -> usize {
        find_or_push(&mut self.arguments, argument, |a, b| match (a, b) {
            (Argument::Buffer(a), Argument::Buffer(b)) => a.same_as(b),
            (Argument::Bits(a), Argument::Bits(b)) => Arc::ptr_eq(a, b),
            _ => false,
        })
    }

    /// The size of the widest element that is read from a buffer, or `written` if that is more.
    pub(super) fn widest(&self, written: usize) -> usize {
        let read = self.steps.iter().filter_map(|step| match step {
            Step::Element { of, .. } => Some(of.size()),
            _ => None,
        });
        read.fold(written, usize::max)
    }

    /// Whether any element depends on bytes of `out`.
    pub(super) fn reads<T>(&self, out: &Buffer<T>) -> bool {
        self.buffers().any(|(_, buffer)| buffer.overlaps(out))
    }

    /// Whether any element depends on bytes of `out`, which is as long, at another index.
    pub(super) fn reads_across<T>(&self, out: &Buffer<T>) -> bool {
        self.buffers().any(|(step, buffer)| {
            buffer.overlaps(out) && !(matches!(step, Step::Element { .. }) && buffer.same_as(out))
        })
    }

    fn buffers(&self) -> impl Iterator<Item = (&Step, &Buffer<u8>)> {
        self.steps.iter().filter_map(|step| match &self.arguments[step.argument()?] {
            Argument::Buffer(buffer) => Some((step, &**buffer)),
            Argument::Bits(_) => None,
        })
    }

    /// Passes `INPUT_PARAMETERS`.
    pub(super) fn pass_to(&self, launch: Launch) -> Launch {
        let arguments =
            self.steps.iter().filter_map(Step::argument).map(|argument| &self.arguments[argument]);
        arguments.fold(launch.arg(self.len as u64), |launch, argument| match argument {
            Argument::Buffer(buffer) => launch.arg(&**buffer),
            Argument::Bits(bits) => launch.arg(**bits),
        })
    }
}

fn find_or_push<T>(list: &mut Vec<T>, new: T, same: impl Fn(&T, &T) -> bool) -> usize {
    list.iter().position(|old| same(old, &new)).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    })
}

impl Step {
    fn argument(&self) -> Option<usize> {
        match *self {
            Self::Element { argument, .. }
            | Self::Table { argument, .. }
            | Self::Scalar { argument, .. } => Some(argument),
            Self::Call { .. } => None,
        }
    }

    /// The built-in type that the step reads or gives.
    pub(super) fn builtin(&self) -> Builtin {
        match *self {
            Self::Element { of, .. }
            | Self::Table { of, .. }
            | Self::Scalar { of, .. }
            | Self::Call { gives: of, .. } => of,
        }
    }
}
