//! Running and timing a kernel on fresh inputs.

use gpu_tools::Device;
use gpu_tools::ocl::{Kernel, Session};

use super::Arguments;
use super::argument::{Argument, bind};
use super::array::Array;
use super::syntax::Size;
use crate::Failure;
use crate::clock::Lap;

/// A kernel with its arguments and its size.
pub struct Job {
    pub device: Device,
    session: Session,
    pub kernel: Kernel,
    pub arguments: Vec<Argument>,
    pub items: Size,
    has_run: bool,
}

impl Job {
    /// Builds the program and reads the inputs. Without `--items`, there is one work-item for each
    /// element of the arrays.
    pub fn load(options: &Arguments) -> Result<Self, Failure> {
        let (device, session) = options.source.build(true)?;
        let kernel = session.kernel(&options.kernel).map_err(|e| Failure::Usage(e.to_string()))?;
        let arguments = bind(&session, kernel.signature(), &options.values)?;
        let items = options.items.clone().map_or_else(|| infer_items(&arguments), Ok)?;
        Ok(Self { device, session, kernel, arguments, items, has_run: false })
    }

    /// The query needs OpenCL 2.0, as such variables do.
    fn has_program_scope_variables(&self) -> bool {
        let program = self.session.program().as_core();
        program.build_global_variable_total_size(&self.device).is_ok_and(|size| size > 0)
    }

    pub fn iter_arrays(&self) -> impl Iterator<Item = &Array> {
        self.arguments.iter().filter_map(Argument::as_array)
    }

    pub fn find_array(&self, name: &str) -> Result<&Array, Failure> {
        let array = self.iter_arrays().find(|array| array.get_name() == name);
        array.ok_or_else(|| Failure::Usage(format!("there is no array `{name}` to save")))
    }

    /// The kernel's seconds in the fastest of `--repeat` runs. Each starts from the initial
    /// inputs, so the arrays end with the output of exactly one.
    pub fn measure_seconds(
        &mut self,
        group: Option<&Size>,
        options: &Arguments,
    ) -> Result<f64, Failure> {
        let mut seconds = f64::INFINITY;
        for _ in 0..options.repeat.get() {
            // Only a new build resets program-scope variables.
            if self.has_run && self.has_program_scope_variables() {
                *self = Self::load(options)?;
            }
            self.has_run = true;
            let arguments = self.arguments.iter_mut().map(|argument| argument.fresh(group));
            let mut launch = self.kernel.launch().args(arguments.collect::<Result<Vec<_>, _>>()?);
            launch = group.into_iter().fold(launch.items(&self.items), |it, size| it.local(size));
            // SAFETY: the user vouches for the kernel by asking to run it. This process holds
            // nothing else, and changes no file until the kernel has ended.
            seconds = seconds.min(unsafe { Lap::of(&launch, &self.session)? }.kernel.as_secs_f64());
        }
        Ok(seconds)
    }
}

fn infer_items(arguments: &[Argument]) -> Result<Size, Failure> {
    let usage =
        |reason| Failure::Usage(format!("{reason}say how many work-items to run with --items"));
    let lens = arguments.iter().filter_map(Argument::as_array).map(Array::count_elements);
    let mut lens: Vec<usize> =
        lens.collect::<Result<_, _>>().map_err(|unknown| usage(format!("{unknown}, or ")))?;
    lens.dedup();
    match lens[..] {
        [_] => Ok(Size(lens)),
        [] => Err(usage(String::new())),
        _ => Err(usage(format!("the arrays differ in length, {lens:?}; "))),
    }
}
