//! The one parser for numbers on the command line, which takes the literals of C and Rust.
//!
//! A literal of any radix first becomes an exact decimal, so an integer never passes through a
//! floating-point type, and a `float` is not rounded to a `double` first.

use std::num::NonZeroUsize;
use std::time::Duration;

use gpu_tools::ocl::f16;

/// They are accepted and ignored, since the destination decides the type.
const SUFFIXES: [&str; 24] = [
    "", "f", "u", "l", "ul", "lu", "ll", "ull", "llu", "i8", "u8", "i16", "u16", "i32", "u32",
    "i64", "u64", "i128", "u128", "isize", "usize", "f16", "f32", "f64",
];
/// 2 to this power overflows a `double`, and its reciprocal underflows.
const MAX_BINARY_EXPONENT: i64 = 1100;

/// A type that [`parse_number`] can produce.
pub trait Number: Sized {
    /// A suffix that only this type accepts.
    const SUFFIX: &str = "";

    /// The error continues a sentence that starts with the literal.
    fn from_literal(literal: &Literal) -> Result<Self, String>;
}

/// Parses `text` as a `T`. The error names the text and, if it is out of range, the type.
pub fn parse_number<T: Number>(text: &str) -> Result<T, String> {
    Literal::parse(text, T::SUFFIX)
        .and_then(|literal| T::from_literal(&literal))
        .map_err(|reason| format!("`{}` {reason}", text.trim()))
}

/// Parses the lengths of `1024`, `64x64` or `0x40x0x40`: an `x` after a lone `0` is a hexadecimal
/// prefix, and any other separates two lengths.
pub fn parse_dimensions<T: Number>(text: &str) -> Result<Vec<T>, String> {
    let (mut lengths, mut start) = (Vec::new(), 0);
    for (index, _) in text.match_indices(['x', 'X']) {
        if !matches!(text[start..index].trim_start(), "0" | "+0" | "-0") {
            lengths.push(parse_number(&text[start..index])?);
            start = index + 1;
        }
    }
    lengths.push(parse_number(&text[start..])?);
    Ok(lengths)
}

/// The exact value of a literal.
pub enum Literal {
    NonFinite(f64),
    /// `digits` times 10 to the `exponent`. `digits` ends in 0 only if it is `"0"`.
    Finite {
        is_negative: bool,
        digits: String,
        exponent: i64,
    },
}

impl Literal {
    fn parse(text: &str, extra_suffix: &str) -> Result<Self, String> {
        let invalid = || "is not a number".to_owned();
        let text = text.trim().to_ascii_lowercase();
        let unsigned = text.trim_prefix(['+', '-']);
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            // What remains of Rust's grammar is `inf`, `infinity` and `nan`.
            return text.parse().map(Self::NonFinite).map_err(|_| invalid());
        }
        let unsigned = unsigned.replace(['_', '\''], "");
        let (radix, rest) = match unsigned.split_at_checked(2) {
            Some(("0x", rest)) => (16, rest),
            Some(("0o", rest)) => (8, rest),
            Some(("0b", rest)) => (2, rest),
            _ => (10, &*unsigned),
        };
        let (mantissa, rest) = split_prefix(rest, |c| c.is_digit(radix) || c == '.');
        let (exponent, suffix) = match (radix, rest.split_at_checked(1)) {
            (10, Some(("e", rest))) | (16, Some(("p", rest))) => {
                let (exponent, suffix) = split_prefix(rest, |c| matches!(c, '0'..='9' | '+' | '-'));
                (Some(exponent.parse::<i32>().map_err(|_| invalid())?), suffix)
            }
            _ => (None, rest),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let has_point = mantissa.contains('.');
        if digits.is_empty()
            || fraction.contains('.')
            || (has_point && radix != 10 && exponent.is_none())
            || !(SUFFIXES.contains(&suffix) || suffix == extra_suffix)
        {
            return Err(invalid());
        }
        let stripped = whole.trim_start_matches('0');
        let is_decimal_integer = radix == 10 && !has_point && exponent.is_none();
        if is_decimal_integer && stripped != whole && stripped.len() > 1 {
            return Err(format!(
                "has a leading zero, which means octal in C but not in Rust; \
                 write {stripped} for decimal or 0o{stripped} for octal"
            ));
        }

        let (exponent, fraction_len) = (i64::from(exponent.unwrap_or(0)), fraction.len() as i64);
        let (digits, exponent) = match radix {
            10 => (digits, exponent - fraction_len),
            _ => convert_to_decimal(&digits, radix, exponent - 4 * fraction_len),
        };
        let (digits, exponent) = match digits.trim_end_matches('0') {
            "" => ("0", 0),
            trimmed => (trimmed, exponent + (digits.len() - trimmed.len()) as i64),
        };
        Ok(Self::Finite { is_negative: text.starts_with('-'), digits: digits.into(), exponent })
    }

    fn to_integer<T: TryFrom<i128>>(&self, name: &str, min: i128, max: i128) -> Result<T, String> {
        let Self::Finite { is_negative, digits, exponent: exponent @ 0.. } = self else {
            return Err(format!("is not an integer, as {name} requires"));
        };
        let convert = || {
            let scale = 10i128.checked_pow((*exponent).try_into().ok()?)?;
            let magnitude = digits.parse::<i128>().ok()?.checked_mul(scale)?;
            T::try_from(if *is_negative { -magnitude } else { magnitude }).ok()
        };
        convert().ok_or_else(|| format!("is out of range for {name} ({min} to {max})"))
    }

    /// `round` gives the nearest `T` to a text in the grammar of `f64::from_str`.
    fn to_float<T: Copy + Into<f64>>(
        &self,
        name: &str,
        max: T,
        round: impl Fn(&str) -> Option<T>,
    ) -> Result<T, String> {
        let round = |text: String| round(&text).expect("the text is in Rust's grammar");
        match self {
            Self::NonFinite(value) => {
                let sign = if value.is_sign_negative() { "-" } else { "" };
                Ok(round(format!("{sign}{}", value.abs())))
            }
            Self::Finite { is_negative, digits, exponent } => {
                let sign = if *is_negative { "-" } else { "" };
                let value = round(format!("{sign}{digits}e{exponent}"));
                if value.into().is_infinite() {
                    Err(format!("is out of range for {name}, whose maximum is {:.4e}", max.into()))
                } else if value.into() == 0.0 && digits != "0" {
                    Err(format!("is out of range for {name}, in which it underflows to 0"))
                } else {
                    Ok(value)
                }
            }
        }
    }
}

fn split_prefix(text: &str, predicate: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !predicate(c)).unwrap_or(text.len()))
}

/// The decimal digits and exponent of `digits` in `radix`, times 2 to the `binary_exponent`.
fn convert_to_decimal(digits: &str, radix: u32, binary_exponent: i64) -> (String, i64) {
    // Least significant first.
    let mut decimal = Vec::new();
    let mut multiply_add = |factor: u32, mut carry: u32| {
        for digit in &mut decimal {
            carry += *digit * factor;
            (*digit, carry) = (carry % 10, carry / 10);
        }
        while carry > 0 {
            decimal.push(carry % 10);
            carry /= 10;
        }
    };
    digits.chars().flat_map(|c| c.to_digit(radix)).for_each(|digit| multiply_add(radix, digit));
    let limit = MAX_BINARY_EXPONENT + 4 * digits.len() as i64;
    let exponent = binary_exponent.clamp(-limit, limit);
    // Halving is multiplying by 5 and dividing by 10.
    (0..exponent.abs()).for_each(|_| multiply_add(if exponent < 0 { 5 } else { 2 }, 0));
    (decimal.iter().rev().map(u32::to_string).collect(), exponent.min(0))
}

macro_rules! impl_integers {
    ($($integer:ty: $name:literal),*) => {$(
        impl Number for $integer {
            fn from_literal(literal: &Literal) -> Result<Self, String> {
                literal.to_integer($name, Self::MIN as i128, Self::MAX as i128)
            }
        }
    )*};
}

impl_integers!(i8: "char", u8: "uchar", i16: "short", u16: "ushort", i32: "int", u32: "uint");
impl_integers!(i64: "long", u64: "ulong", usize: "size_t");

impl Number for f16 {
    /// Elsewhere `1.5h` could be meant as hours, or `10h` as hexadecimal.
    const SUFFIX: &str = "h";

    fn from_literal(literal: &Literal) -> Result<Self, String> {
        literal.to_float("half", Self::MAX, |text| {
            // `from_f64` may round to `f32` first, so it gets a value that needs no rounding.
            let value: f64 = text.parse().ok()?;
            let spacing = 2f64.powi(value.abs().log2().floor().clamp(-14.0, 16.0) as i32 - 10);
            Some(Self::from_f64((value / spacing).round_ties_even() * spacing))
        })
    }
}

impl Number for f32 {
    fn from_literal(literal: &Literal) -> Result<Self, String> {
        literal.to_float("float", Self::MAX, |text| text.parse().ok())
    }
}

impl Number for f64 {
    fn from_literal(literal: &Literal) -> Result<Self, String> {
        literal.to_float("double", Self::MAX, |text| text.parse().ok())
    }
}

impl Number for NonZeroUsize {
    fn from_literal(literal: &Literal) -> Result<Self, String> {
        Self::new(usize::from_literal(literal)?).ok_or_else(|| "must be at least 1".into())
    }
}

/// In seconds.
impl Number for Duration {
    fn from_literal(literal: &Literal) -> Result<Self, String> {
        let seconds = f64::from_literal(literal)?;
        let duration = Self::try_from_secs_f64(seconds).ok();
        (duration.filter(|duration| duration.is_zero() == (seconds == 0.0)))
            .ok_or_else(|| "is out of range for a time in seconds (0, or 1e-9 to 1.8e19)".into())
    }
}
