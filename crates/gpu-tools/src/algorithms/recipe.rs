//! Builds and launches the kernels of `kernels/`.

use std::sync::Arc;

use ocl::{Launch, Program, Queue, Scalar};

use super::element::{Element, name};
use super::expressions::generate_source;
use super::graph::{Graph, Step, Text};
use super::operator::OperatorCode;
use super::strategy::Shape;
use crate::GPUResult;

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("kernels/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "bins.cl" "common.cl" "counting.cl" "group.cl" "histogram.cl" "input.cl" "look_back.cl" "map.cl"
    "partition.cl" "random.cl" "real.cl" "reduce.cl" "scan.cl" "scan_cpu.cl" "scan_gpu.cl"
    "scatter.cl" "sort.cl" "sort_cpu.cl" "sort_gpu.cl"
];

/// The most work-groups that NVIDIA's driver launches. It also keeps the numbers of tiles and chunks
/// within the `int`s and `uint`s that the kernels count them in.
const MAX_GROUP_COUNT: usize = i32::MAX as usize;

/// All that decides a program's source, and so its key in the context.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    file: &'static str,
    shape: Shape,
    defines: Vec<(&'static str, Text)>,
    steps: Vec<Step>,
    operator: Option<OperatorCode>,
}

impl Recipe {
    pub(super) fn new(file: &'static str, shape: Shape) -> Self {
        Self { file, shape, defines: Vec::with_capacity(8), steps: Vec::new(), operator: None }
    }

    pub(super) fn define(mut self, name: &'static str, value: impl Into<Text>) -> Self {
        self.defines.push((name, value.into()));
        self
    }

    pub(super) fn define_type<T: Element>(self, as_name: &'static str) -> Self {
        self.define(as_name, name::<T>())
    }

    /// Defines `T`, and `BITS` as the unsigned integer of its width.
    pub(super) fn define_element<T: Element>(self) -> Self {
        self.define_type::<T>("T").define_type::<T::Bits>("BITS")
    }

    pub(super) fn define_number(self, name: &'static str, value: usize) -> Self {
        self.define(name, value.to_string())
    }

    pub(super) fn define_flag(self, name: &'static str, on: bool) -> Self {
        self.define(name, if on { "1" } else { "0" })
    }

    pub(super) fn operator(mut self, operator: &OperatorCode) -> Self {
        self.operator = Some(operator.clone());
        self
    }

    /// The program, built on the first call in this context.
    pub(super) fn build(self, queue: &Queue) -> GPUResult<Kernels> {
        if self.uses_f64() {
            let device = queue.device();
            if !device.double_fp_config().is_ok_and(|config| !config.is_empty()) {
                return Err(ocl::Error::NoDoubles { device: device.to_string() }.into());
            }
        }
        let recipe = Arc::new(self);
        let program = queue.context().program_for(recipe.clone(), |builder| {
            let expressions = generate_source(recipe.operator.as_ref(), &recipe.steps);
            let builder = builder.source(&recipe.source()).header("expressions.cl", &expressions);
            // PoCL prints warnings, such as that a loop was not unrolled.
            let builder = builder.build_options("-w");
            FILES.iter().fold(builder, |builder, (name, text)| builder.header(name, text))
        })?;
        Ok(Kernels { program, queue: queue.clone(), group: recipe.shape.group() })
    }

    /// Starts a launch of the kernel called `name` on `input`. Its other arguments are yet to come.
    ///
    /// Kernels read `input` only below its length, which all its buffers have, and whoever made its
    /// expressions has vouched for them.
    pub(super) fn launch(mut self, name: &str, groups: usize, input: &Graph) -> GPUResult<Launch> {
        self.steps.clone_from(&input.steps);
        Ok(input.pass_to(self.build(&input.queue)?.launch(name, groups)?))
    }

    fn uses_f64(&self) -> bool {
        self.defines.iter().any(|(_, value)| value == Scalar::F64.name())
            || self.steps.iter().any(|step| step.builtin().scalar == Scalar::F64)
    }

    fn source(&self) -> String {
        let Shape { rake, rows, pack } = self.shape;
        let defines: String =
            self.defines.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
        format!(
            "#include \"expressions.cl\"\n\
             #define RAKE {rake}\n#define ROWS {rows}\n#define PACK {pack}\n{defines}\
             #include \"{}\"\n",
            self.file
        )
    }
}

/// A built recipe.
pub(super) struct Kernels {
    program: Program,
    queue: Queue,
    group: usize,
}

impl Kernels {
    /// Starts a launch of `groups` work-groups of the kernel called `name`.
    pub(super) fn launch(&self, name: &str, groups: usize) -> GPUResult<Launch> {
        if groups > MAX_GROUP_COUNT {
            let what = "work-groups in a launch, which limits the length of an algorithm's input";
            return Err(ocl::Error::TooMany { what, limit: MAX_GROUP_COUNT }.into());
        }
        Ok(self.program.kernel(name)?.launch().groups(groups).local(self.group).queue(&self.queue))
    }
}
