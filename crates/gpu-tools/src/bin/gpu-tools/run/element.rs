//! The type and size of what a pointer parameter points to.

use gpu_tools::ocl::{Builtin, Parameter};

use super::syntax::Annotation;
use crate::Failure;

/// Calls a generic function with the Rust type of a [`Scalar`](gpu_tools::ocl::Scalar).
macro_rules! dispatch_scalar {
    ($scalar:expr, $function:ident $arguments:tt) => {
        dispatch_scalar!(@ $scalar, $function $arguments, I8 i8, U8 u8, I16 i16, U16 u16, I32 i32,
            U32 u32, I64 i64, U64 u64, F16 gpu_tools::ocl::f16, F32 f32, F64 f64)
    };
    (@ $scalar:expr, $function:ident $arguments:tt, $($variant:ident $rust_type:ty),*) => {
        match $scalar {
            $(gpu_tools::ocl::Scalar::$variant => $function::<$rust_type> $arguments,)*
        }
    };
}
pub(super) use dispatch_scalar;

/// A parameter's element type, as far as the compiler and the command line describe it.
#[derive(Clone)]
pub struct Element {
    pub parameter: Parameter,
    annotation: Option<Annotation>,
}

impl Element {
    pub fn new(parameter: &Parameter, annotation: Option<Annotation>) -> Result<Self, Failure> {
        let annotated_size = annotation.and_then(|annotation| annotation.size);
        if let Some((actual, annotated)) = parameter.element_size().zip(annotated_size)
            && actual != annotated
        {
            return Err(Failure::Usage(format!(
                "the type of `{parameter}` has {actual} bytes, but its annotation has {annotated}"
            )));
        }
        Ok(Self { parameter: parameter.clone(), annotation })
    }

    /// The scalar or vector type that it is, or is made of.
    pub fn get_builtin(&self) -> Option<Builtin> {
        self.annotation.map(|annotation| annotation.builtin).or(self.parameter.builtin())
    }

    /// Its size in bytes. That of a struct does not follow from the type that it is made of.
    pub fn get_size(&self) -> Result<usize, Failure> {
        let Self { parameter, annotation } = self;
        let is_void = parameter.type_name().trim_end_matches(['*', ' ']) == "void";
        let annotated_size = annotation
            .and_then(|annotation| annotation.size.or(is_void.then(|| annotation.builtin.size())));
        parameter.element_size().or(annotated_size).ok_or_else(|| {
            Failure::Usage(format!(
                "the element size of `{parameter}` is unknown; state it, padding included, as in \
                 `{}:float[4]=...` for 16 bytes",
                parameter.name()
            ))
        })
    }

    /// The bytes to allocate for each unit of a length on the command line. A wider annotation
    /// counts, as in `scratch:float=64` for a `uchar*` that the kernel casts.
    pub fn get_allocation_size(&self) -> Result<usize, Failure> {
        Ok(self.get_size()?.max(self.get_builtin().map_or(1, Builtin::size)))
    }
}
