//! Gives buffers and scalars the names that an expression uses.

use ocl::{Buffer, Builtin, Queue};

use super::element::{Element, format_bits, name};
use super::graph::{Graph, Step, Text, builtin};
use super::map::{Input, Map};
use crate::GPUResult;

/// Inputs of one length, and scalars and tables, each with a name for [`map`](Self::map).
///
/// ```
/// # use gpu_tools::ocl::{Buffer, Session};
/// use gpu_tools::algorithms::{Zip, sum};
///
/// # let session = Session::builder().program_src("kernel void k() {}").build()?;
/// let x = Buffer::from_slice(&session, &[1.0f32, 2.0, 3.0])?;
/// let y = Buffer::from_slice(&session, &[10.0f32, 20.0, 30.0])?;
/// let inputs = Zip::new("x", &x).and("y", &y).scalar("a", 2.0f32);
/// // SAFETY: the expression is plain arithmetic.
/// let saxpy = unsafe { inputs.map::<f32>("a * x + y")? };
/// assert_eq!(saxpy.to_buffer()?.to_vec()?, [12.0, 24.0, 36.0]);
/// assert_eq!(sum(&saxpy)?, 72.0);
/// # Ok::<(), gpu_tools::GPUError>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Zip(GPUResult<Named>);

#[derive(Debug)]
struct Named {
    graph: Graph,
    parameters: Vec<(Text, usize)>,
}

impl Zip {
    /// Calls each element of `input` by `name`. The work runs on that input's queue.
    pub fn new<T: Element>(name: impl Into<Text>, input: &impl Input<T>) -> Self {
        let named = input.graph().map(|graph| Named { graph, parameters: Vec::new() });
        Self(named).with(name, |graph| Ok(graph.steps.len() - 1))
    }

    /// Starts with no input but the index `i`, from 0 up to `len`.
    pub fn indices(queue: &impl AsRef<Queue>, len: usize) -> Self {
        Self(Ok(Named { graph: Graph::new(queue.as_ref(), len), parameters: Vec::new() }))
    }

    /// Adds another input of the same length.
    pub fn and<T: Element>(self, name: impl Into<Text>, input: &impl Input<T>) -> Self {
        self.with(name, |graph| graph.add_graph(input.graph()?))
    }

    /// Adds a value that is the same for all elements. Another value needs no new kernel.
    pub fn scalar<T: Element>(self, name: impl Into<Text>, value: T) -> Self {
        self.with(name, |graph| graph.add_scalar(value))
    }

    /// Adds a buffer of any length for the expression to index itself, as in `table[x]`.
    pub fn table<T: Element>(self, name: impl Into<Text>, buffer: &Buffer<T>) -> Self {
        self.with(name, |graph| graph.add_table(buffer))
    }

    /// An OpenCL C expression for each element, converted to `T` as C does. It sees the names that
    /// were given, and the element's index as the `ulong` `i`, and otherwise only what OpenCL C
    /// defines.
    ///
    /// Nothing runs yet: the expression becomes part of the kernel of whichever algorithm reads the
    /// map, and that is also when it is compiled.
    ///
    /// # Errors
    ///
    /// The inputs differ in length, a name is no identifier or is taken, or more than 100 buffers,
    /// scalars and expressions would be fused.
    ///
    /// # Safety
    ///
    /// The expression is device code. Whatever the inputs hold when it runs, it must finish, write
    /// no memory, and read none outside its tables.
    pub unsafe fn map<T: Element>(self, expression: impl Into<Text>) -> GPUResult<Map<T>> {
        self.apply(expression)
    }

    /// [`map`](Self::map), for this module's own expressions.
    pub(super) fn apply<T: Element>(self, code: impl Into<Text>) -> GPUResult<Map<T>> {
        Ok(Map::new(self.call(builtin::<T>(), code)?))
    }

    /// Pairs each element of `input` with the expression `tag`, as the `Tagged` of `input.cl`.
    /// `tag` sees the elements of `tag_input` as `y`.
    pub(super) fn tag_elements<T: Element, Y: Element, Tag: Element>(
        input: &impl Input<T>,
        tag_input: &impl Input<Y>,
        tag: &str,
    ) -> GPUResult<Graph> {
        let (pair, tag_type) = (Builtin { scalar: Tag::SCALAR, lanes: 2 }, name::<Tag>());
        let code = format!("({pair})(({tag_type}){}, ({tag_type})({tag}))", format_bits::<T>("x"));
        Self::new("x", input).and("y", tag_input).call(pair, code)
    }

    pub(super) fn call(self, gives: Builtin, code: impl Into<Text>) -> GPUResult<Graph> {
        let Named { mut graph, parameters } = self.0?;
        let result = graph.add(Step::Call { gives, code: code.into(), parameters })?;
        // It is not last only if an input computes the same, and then no later step is needed.
        graph.steps.truncate(result + 1);
        Ok(graph)
    }

    fn with(self, name: impl Into<Text>, add: impl FnOnce(&mut Graph) -> GPUResult<usize>) -> Self {
        Self(self.0.and_then(|mut named| {
            let name = name.into();
            let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_identifier
                || name == "i"
                || named.parameters.iter().any(|(taken, _)| *taken == name)
            {
                let expected =
                    "a C identifier that differs from `i` and from the other inputs' names";
                return Err(ocl::Error::Parse { text: name.into_owned(), expected }.into());
            }
            let step = add(&mut named.graph)?;
            named.parameters.push((name, step));
            Ok(named)
        }))
    }
}
