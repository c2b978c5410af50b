//! NumPy's `.npy` files, as arrays in the order and byte order that kernels expect.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use gpu_tools::ocl::Scalar;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};

/// NumPy itself refuses headers of over 10,000 bytes.
const MAX_HEADER: usize = 16 << 10;
/// A header of plain numbers has two brackets; deep nesting would overwhelm its parser.
const MAX_BRACKETS: usize = 8;
const STRUCTURED: &str = "it holds a structured dtype; save a view of plain numbers";

/// What an array is, apart from its values.
#[derive(Clone)]
pub struct Layout {
    pub scalar: Scalar,
    /// NumPy's class of the elements. A complex one is two scalars, and a boolean one a `uchar`.
    class: TypeChar,
    pub shape: Vec<u64>,
}

impl Layout {
    pub fn new(scalar: Scalar, shape: Vec<u64>) -> Self {
        let class = match scalar {
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => TypeChar::Int,
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => TypeChar::Uint,
            Scalar::F16 | Scalar::F32 | Scalar::F64 => TypeChar::Float,
        };
        Self { scalar, class, shape }
    }

    fn of(dtype: &TypeStr, shape: &[u64]) -> Option<Self> {
        use {Scalar::*, TypeChar::*};
        let scalar = match (dtype.type_char(), dtype.size_field()) {
            (Int, 1) => I8,
            (Int, 2) => I16,
            (Int, 4) => I32,
            (Int, 8) => I64,
            (Uint | Bool, 1) => U8,
            (Uint, 2) => U16,
            (Uint, 4) => U32,
            (Uint, 8) => U64,
            (Float, 2) => F16,
            (Float, 4) | (Complex, 8) => F32,
            (Float, 8) | (Complex, 16) => F64,
            _ => return None,
        };
        Some(Self { scalar, class: dtype.type_char(), shape: shape.to_vec() })
    }

    fn element_bytes(&self) -> usize {
        self.scalar.size() * if self.class == TypeChar::Complex { 2 } else { 1 }
    }

    /// The scalars along the innermost axis, if the array has several rows.
    pub fn get_row_len(&self) -> Option<u64> {
        let mut axes = self.shape.iter().filter(|len| **len != 1);
        let scalars_per_element = (self.element_bytes() / self.scalar.size()) as u64;
        let row_len = axes.next_back()?.saturating_mul(scalars_per_element);
        axes.next().map(|_| row_len)
    }

    /// The size of the whole array, if memory could hold it.
    pub fn bytes(&self) -> Option<usize> {
        let times = |bytes: usize, &len: &u64| bytes.checked_mul(len.try_into().ok()?);
        self.shape.iter().try_fold(self.element_bytes(), times)
    }

    /// NumPy's name for the elements, such as `float32`.
    pub fn dtype(&self) -> String {
        let class = match self.class {
            TypeChar::Bool => return "bool".into(),
            TypeChar::Int => "int",
            TypeChar::Uint => "uint",
            TypeChar::Complex => "complex",
            _ => "float",
        };
        format!("{class}{}", 8 * self.element_bytes())
    }
}

/// Reads an array, and brings it to C order and this machine's byte order.
pub fn read(path: &Path) -> io::Result<(Layout, Vec<u8>)> {
    let mut file = File::open(path)?;
    let header = read_header(&mut file)?;
    let DType::Plain(dtype) = header.dtype() else { return Err(io::Error::other(STRUCTURED)) };
    let layout = Layout::of(&dtype, header.shape())
        .ok_or_else(|| io::Error::other(format!("OpenCL has no type for its dtype {dtype}")))?;
    let expected = layout.bytes().ok_or_else(|| io::Error::other("its shape is too large"))?;

    let mut data = Vec::new();
    file.read_to_end(&mut data)?;
    if data.len() != expected {
        let (shape, found) = (&layout.shape, data.len());
        let why = format!("its shape {shape:?} needs {expected} bytes of data, but it has {found}");
        return Err(io::Error::other(why));
    }
    if ![Endianness::of_machine(), Endianness::Irrelevant].contains(&dtype.endianness()) {
        data.chunks_exact_mut(layout.scalar.size()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran {
        data = to_c_order(&data, &header, layout.element_bytes());
    }
    Ok((layout, data))
}

/// Checks the header's size and nesting, which its parser does not.
fn read_header(file: &mut File) -> io::Result<NpyHeader> {
    let mut head = Vec::new();
    file.take(12).read_to_end(&mut head)?;
    let end = match head.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, _, _]) => 10 + u64::from(u16::from_le_bytes([a, b])),
        Some(&[_, _, a, b, c, d]) => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
        _ => return Err(io::Error::other("it is not a .npy file, as `numpy.save` writes them")),
    };
    if end > MAX_HEADER as u64 {
        return Err(io::Error::other(format!("its header is over {MAX_HEADER} bytes")));
    }
    file.take(end.saturating_sub(12)).read_to_end(&mut head)?;
    if head.iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
        return Err(io::Error::other(STRUCTURED));
    }
    NpyHeader::from_reader(&*head)
        .map_err(|error| io::Error::other(format!("its header is damaged: {error}")))
}

fn to_c_order(data: &[u8], header: &NpyHeader, element_bytes: usize) -> Vec<u8> {
    let axes = header.shape().iter().zip(header.strides()).rev();
    let axes: Vec<_> = axes.filter(|(len, _)| **len > 1).collect();
    let mut ordered = Vec::with_capacity(data.len());
    for position in 0..(data.len() / element_bytes) as u64 {
        let (_, source) = axes.iter().fold((position, 0), |(rest, source), (len, stride)| {
            (rest / *len, source + rest % *len * *stride)
        });
        ordered.extend_from_slice(&data[source as usize * element_bytes..][..element_bytes]);
    }
    ordered
}

pub fn write(file: &mut File, layout: &Layout, data: &[u8]) -> io::Result<()> {
    // A kernel may have left any byte in what came as booleans.
    let is_number = layout.class == TypeChar::Bool && data.iter().any(|&byte| byte > 1);
    let class = if is_number { TypeChar::Uint } else { layout.class };
    let dtype = format!("{}{class}{}", Endianness::of_machine(), layout.element_bytes());
    let dtype = DType::Plain(dtype.parse().map_err(io::Error::other)?);
    let options = WriteOptions::new_header_only().dtype(dtype).shape(&layout.shape);
    options.writer(file).write_header_only()?.write_all(data)
}
