//! Generates `expressions.cl`, which holds a program's maps and its operator.
//!
//! A program starts with this file, and the file starts with the expressions, each in a function
//! whose parameters are its names. No macro or type of the kernels is defined at that point, so
//! expressions and their names can refer to none, and the library's own use only OpenCL C too.

use std::fmt::{self, Write};

use super::element::reinterpret_bits;
use super::graph::Step;
use super::operator::OperatorCode;

const ENABLE_F64: &str =
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";

const INLINE: &str = "static inline __attribute__((always_inline))";

/// The definitions that `input.cl` lists, for `operator` and for the last of `steps`.
pub(super) fn generate_source(operator: Option<&OperatorCode>, steps: &[Step]) -> String {
    let mut source = ENABLE_F64.to_owned();
    operator
        .map_or(Ok(()), |operator| write_operator(&mut source, operator))
        .and_then(|()| write_steps(&mut source, steps))
        .expect("writing to a String cannot fail");
    source
}

fn write_operator(out: &mut String, operator: &OperatorCode) -> fmt::Result {
    let OperatorCode { operand_type: of, apply, identity, .. } = operator;
    writeln!(out, "{INLINE} {of} operator_apply({of} a, {of} b) {{ return (\n{apply}\n); }}")?;
    writeln!(out, "{INLINE} {of} operator_identity(void) {{ return {identity}; }}")
}

/// Step n is called `sn`.
fn write_steps(out: &mut String, steps: &[Step]) -> fmt::Result {
    let Some(last) = steps.last() else { return Ok(()) };
    let [mut listed, mut declared, mut passed, mut body] = [const { String::new() }; 4];
    for (n, step) in steps.iter().enumerate() {
        let type_name = format_type(step);
        let (parameter, value) = match step {
            Step::Element { of, .. } => (format!("BUFFER({of}, s{n})"), format!("AT(s{n})")),
            Step::Table { of, .. } => (format!("TABLE({of}, s{n})"), format!("input->s{n}")),
            Step::Scalar { of, .. } => (
                format!("SCALAR(ulong, s{n})"),
                reinterpret_bits(of.scalar, format_args!("input->s{n}")),
            ),
            Step::Call { code, parameters, .. } => {
                write!(out, "{INLINE} {type_name} expression{n}(ulong i")?;
                write!(body, "{type_name} s{n} = expression{n}(i")?;
                for (name, from) in parameters {
                    write!(out, ", {} {name}", format_type(&steps[*from]))?;
                    write!(body, ", s{from}")?;
                }
                writeln!(out, ") {{ return (\n{code}\n); }}")?;
                writeln!(body, ");")?;
                continue;
            }
        };
        write!(listed, " {parameter}")?;
        write!(declared, ", {type_name} s{n}")?;
        write!(passed, ", {value}")?;
    }
    let (result_type, result) = (last.builtin(), steps.len() - 1);
    writeln!(out, "{INLINE} {result_type} evaluate(ulong i{declared}) {{")?;
    writeln!(out, "{body}return s{result};\n}}")?;
    writeln!(out, "#define ITEM(i, AT) evaluate(i{passed})")?;
    writeln!(out, "#define PARAMETERS(BUFFER, TABLE, SCALAR){listed}")
}

fn format_type(step: &Step) -> String {
    match step {
        Step::Table { of, .. } => format!("global const {of}*"),
        _ => step.builtin().to_string(),
    }
}
