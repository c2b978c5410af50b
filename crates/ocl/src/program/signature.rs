//! Kernels' signatures, as the driver reports them.

use std::fmt;

use crate::core::{
    self, KernelArgAccessQualifier as AccessQualifier, KernelArgAddressQualifier as Space,
    KernelArgTypeQualifier as TypeQualifier,
};
use crate::{Builtin, Result, Status};

/// A kernel's name and parameters. It displays as a declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    /// Whether the source shows that it never asks for its launch's shape.
    pub(crate) is_splittable: bool,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub(super) name: String,
    pub(super) type_name: String,
    pub(super) kind: ParameterKind,
    pub(crate) resolved: Resolved,
}

/// What a [`Parameter`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// The driver does not say, as on OpenCL 1.1. Any argument passes.
    Unknown,
    /// A scalar, vector or struct, by value.
    Value,
    /// A `global` pointer.
    Global,
    /// A `global const` pointer.
    GlobalConst,
    /// A `constant` pointer.
    Constant,
    /// A `local` pointer.
    Local,
    /// A `read_only` image.
    ReadImage,
    /// A `write_only` image.
    WriteImage,
    /// A `read_write` image.
    ReadWriteImage,
    /// A `sampler_t`.
    Sampler,
    /// A pipe or a device queue, which only `ocl-core` can pass.
    Other,
}

/// What is known of the type of a value, or of what a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resolved {
    Unknown,
    Builtin(Builtin),
    /// A typedef of a scalar.
    Number {
        size: usize,
        is_float: bool,
    },
    /// A struct, or a typedef of a vector or an array.
    Aggregate {
        size: usize,
    },
}

impl Signature {
    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The parameters, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Those of all kernels of a built program.
    pub(super) fn all(program: &core::Program) -> Result<Vec<Self>> {
        core::Kernel::all(program)?.iter().map(Self::read).collect()
    }

    fn read(kernel: &core::Kernel) -> Result<Self> {
        let parameter = |index| match Parameter::read(kernel, index) {
            Err(error) if !is_unavailable(&error) => Err(error),
            known => Ok(known.unwrap_or_else(|_| Parameter::new("", "", ParameterKind::Unknown))),
        };
        let parameters = (0..kernel.num_args()?).map(parameter).collect::<Result<_, _>>()?;
        Ok(Self { name: kernel.function_name()?, parameters, is_splittable: false })
    }
}

fn is_unavailable(error: &core::Error) -> bool {
    matches!(error, core::Error::Unsupported { .. })
        || error.status() == Some(Status::KERNEL_ARG_INFO_NOT_AVAILABLE)
}

impl Parameter {
    pub(super) fn new(name: &str, type_name: &str, kind: ParameterKind) -> Self {
        let mut parameter = Self {
            name: name.into(),
            type_name: type_name.into(),
            kind,
            resolved: Resolved::Unknown,
        };
        parameter.resolved =
            Builtin::named(parameter.element_name()).map_or(Resolved::Unknown, Resolved::Builtin);
        parameter
    }

    fn read(kernel: &core::Kernel, index: u32) -> core::OclCoreResult<Self> {
        let (type_name, qualifiers) =
            (kernel.arg_type_name(index)?, kernel.arg_type_qualifier(index)?);
        let kind = match kernel.arg_address_qualifier(index)? {
            _ if qualifiers.contains(TypeQualifier::PIPE) || type_name == "queue_t" => {
                ParameterKind::Other
            }
            _ if type_name == "sampler_t" => ParameterKind::Sampler,
            Space::Local => ParameterKind::Local,
            Space::Constant => ParameterKind::Constant,
            space => match kernel.arg_access_qualifier(index)? {
                AccessQualifier::ReadOnly if !type_name.ends_with('*') => ParameterKind::ReadImage,
                AccessQualifier::WriteOnly if !type_name.ends_with('*') => {
                    ParameterKind::WriteImage
                }
                AccessQualifier::ReadWrite if !type_name.ends_with('*') => {
                    ParameterKind::ReadWriteImage
                }
                _ if space == Space::Private => ParameterKind::Value,
                _ if qualifiers.contains(TypeQualifier::CONST) => ParameterKind::GlobalConst,
                _ => ParameterKind::Global,
            },
        };
        Ok(Self::new(&kernel.arg_name(index)?, &type_name, kind))
    }

    /// The name; empty if the driver does not say.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type without qualifiers, such as `float4*`; empty if the driver does not say.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// What it takes.
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// The type of the value, or of what it points to, if that is named as a built-in one.
    pub fn builtin(&self) -> Option<Builtin> {
        match self.resolved {
            Resolved::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }

    /// The size in bytes of the value, or of what it points to, if that is known.
    pub fn element_size(&self) -> Option<usize> {
        match self.resolved {
            Resolved::Unknown => None,
            Resolved::Builtin(builtin) => Some(builtin.size()),
            Resolved::Number { size, .. } | Resolved::Aggregate { size } => Some(size),
        }
    }

    pub(super) fn element_name(&self) -> &str {
        self.type_name.trim_suffix('*').trim()
    }
}

impl ParameterKind {
    /// Whether the kernel cannot write through it.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::GlobalConst | Self::Constant | Self::ReadImage)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let qualifiers = match self.kind {
            ParameterKind::Unknown => return f.write_str("?"),
            ParameterKind::Global => "global ",
            ParameterKind::GlobalConst => "global const ",
            ParameterKind::Constant => "constant ",
            ParameterKind::Local => "local ",
            ParameterKind::ReadImage => "read_only ",
            ParameterKind::WriteImage => "write_only ",
            ParameterKind::ReadWriteImage => "read_write ",
            ParameterKind::Value | ParameterKind::Sampler | ParameterKind::Other => "",
        };
        write!(f, "{qualifiers}{} {}", self.type_name, self.name)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}
