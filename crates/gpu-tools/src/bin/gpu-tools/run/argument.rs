//! From text on the command line to a kernel's arguments.

use gpu_tools::ocl::{Arg, Local, Parameter, ParameterKind, Pod, Scalar, Session, Signature};

use super::array::Array;
use super::element::{Element, dispatch_scalar};
use super::syntax::{Assignment, Size};
use crate::Failure;
use crate::number::{Number, parse_number};

/// What one parameter gets.
pub enum Argument {
    /// The same in every run.
    Fixed(Arg),
    Array(Array),
    Local(LocalMemory),
}

/// The argument of a `local` pointer.
pub struct LocalMemory {
    /// The type that it is passed as: bytes, unless the parameter's type is built in.
    scalar: Scalar,
    element_size: usize,
    /// `None` for one element per work-item of the group.
    len: Option<usize>,
}

/// One argument for each parameter, in order.
pub fn bind(
    session: &Session,
    signature: &Signature,
    given: &[Assignment],
) -> Result<Vec<Argument>, Failure> {
    let parameters = signature.parameters();
    if parameters.iter().any(|parameter| parameter.kind() == ParameterKind::Unknown) {
        return Err(Failure::Job("this driver does not tell a kernel's parameters".into()));
    }
    let usage = |what| Failure::Usage(format!("{what}; the kernel is {signature}"));
    if let Some(stray) = given.iter().find(|it| parameters.iter().all(|p| p.name() != it.name)) {
        return Err(usage(format!("there is no parameter `{}`", stray.name)));
    }
    let assigned = |parameter: &Parameter| {
        let name = parameter.name();
        match given.iter().filter(|it| it.name == name).collect::<Vec<_>>()[..] {
            [assignment] => Ok(assignment),
            [] => Err(usage(format!("`{name}` has no value"))),
            _ => Err(usage(format!("`{name}` is given twice"))),
        }
    };
    let assignments: Vec<_> = parameters.iter().map(assigned).collect::<Result<_, _>>()?;
    parameters.iter().zip(assignments).map(|(p, given)| Argument::new(session, p, given)).collect()
}

impl Argument {
    fn new(
        session: &Session,
        parameter: &Parameter,
        assignment: &Assignment,
    ) -> Result<Self, Failure> {
        use ParameterKind::{Constant, Global, GlobalConst};
        let Assignment { name, annotation, value } = assignment;
        let usage = |reason: &str| Failure::Usage(format!("`{parameter}` {reason}"));
        let element = Element::new(parameter, *annotation)?;
        let builtin = element.get_builtin().ok_or_else(|| {
            usage(&format!("has no built-in type; say what it is, as in `{name}:float={value}`"))
        });
        match parameter.kind() {
            Global | GlobalConst | Constant => {
                Array::new(session, element, builtin?, value).map(Self::Array)
            }
            ParameterKind::Local => {
                let len = (value != "group").then(|| parse_number(value)).transpose();
                Ok(Self::Local(LocalMemory {
                    len: len
                        .map_err(|reason| usage(&format!("takes a length or `group`: {reason}")))?,
                    scalar: parameter.builtin().map_or(Scalar::U8, |builtin| builtin.scalar),
                    element_size: element.get_allocation_size()?,
                }))
            }
            ParameterKind::Value => {
                let builtin = builtin?;
                if let Some(size) = parameter.element_size()
                    && size != builtin.size()
                    && parameter.builtin().is_none()
                {
                    return Err(usage(&format!(
                        "has {size} bytes, but a {builtin} has {}; a struct can be passed by value \
                         only as a scalar or vector of its size",
                        builtin.size()
                    )));
                }
                let arg = dispatch_scalar!(builtin.scalar, parse_value(value, builtin.lanes));
                arg.map(Self::Fixed)
                    .map_err(|reason| usage(&format!("cannot be {value:?}: {reason}")))
            }
            _ => Err(usage("is of a kind that only a program can pass")),
        }
    }

    /// The argument for one run in groups of that size, with an array as it was at first.
    pub fn fresh(&mut self, group: Option<&Size>) -> Result<Arg, Failure> {
        fn create_local<T: Pod>(byte_count: usize) -> Arg {
            Local::<T>::new(byte_count / size_of::<T>()).into()
        }
        match self {
            Self::Fixed(arg) => Ok(arg.clone()),
            Self::Array(array) => array.reset_buffer(),
            Self::Local(memory) => {
                let byte_count = memory.count_bytes(group).ok_or_else(|| {
                    Failure::Usage("local memory of size `group` needs --local or --tune".into())
                })?;
                Ok(dispatch_scalar!(memory.scalar, create_local(byte_count)))
            }
        }
    }

    pub fn as_array(&self) -> Option<&Array> {
        match self {
            Self::Array(array) => Some(array),
            _ => None,
        }
    }

    pub fn as_local(&self) -> Option<&LocalMemory> {
        match self {
            Self::Local(memory) => Some(memory),
            _ => None,
        }
    }
}

impl LocalMemory {
    /// Its size, unless that depends on a `group` that is `None`. Overflow saturates, and so
    /// exceeds the device's limit.
    pub fn count_bytes(&self, group: Option<&Size>) -> Option<usize> {
        Some(self.len.or(group.map(Size::total))?.saturating_mul(self.element_size))
    }
}

/// A number, or a vector's lanes with commas between them.
fn parse_value<T: Pod + Number>(text: &str, lanes: u8) -> Result<Arg, String> {
    fn vector<T: Pod, const N: usize>(numbers: &[T]) -> Arg
    where
        [T; N]: Pod,
    {
        std::array::from_fn::<T, N, _>(|n| numbers.get(n).copied().unwrap_or(T::zeroed())).into()
    }
    let numbers: Vec<T> = text.split(',').map(parse_number).collect::<Result<_, _>>()?;
    Ok(match lanes {
        _ if numbers.len() != usize::from(lanes) => {
            return Err(format!("it takes {lanes} number(s), not {}", numbers.len()));
        }
        1 => numbers[0].into(),
        2 => vector::<T, 2>(&numbers),
        3 | 4 => vector::<T, 4>(&numbers),
        8 => vector::<T, 8>(&numbers),
        _ => vector::<T, 16>(&numbers),
    })
}
