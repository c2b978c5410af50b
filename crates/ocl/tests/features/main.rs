//! The optional parts of OpenCL: their values where the driver has them, and else their errors.

mod access;
#[path = "../common/mod.rs"]
mod common;
mod devices;
mod images;
mod interop;
mod programs;
mod rects;
mod replay;
mod svm;

use std::fmt::Debug;

use common::*;
use ocl::core::{self, Feature};
use ocl::{Buffer, Error, Launch, Queue, Result, Session};
use testkit::{Driver, Failure, Faults, Report, expect_failure, sized};

const KERNELS: &str = include_str!("kernels.cl");

const _: () = {
    use ocl::{Image, ImageMapping, Object, Recording, Sampler, SvmVec, Window};
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(Image<u8>, ImageMapping<u8, &Image<u8>>, Sampler, Window<u8>, SvmVec<u8>)>();
    is_shared::<(Object, Recording)>();
};

fn session() -> Session {
    session_with(KERNELS)
}

/// A launch of `add`, `times` or `crawl` on every element.
fn each(session: &Session, kernel: &str, buffer: &Buffer<u32>, value: u32) -> Launch {
    session.kernel(kernel).unwrap().launch().arg(buffer).arg(value).items(buffer.len())
}

/// A launch that adds 1 to every element, and takes long enough to be overtaken.
fn crawl(session: &Session, buffer: &Buffer<u32>) -> Launch {
    each(session, "crawl", buffer, sized(2_000_000, 100))
}

/// Values that differ from place to place, and are never zero at first.
fn pattern(len: usize) -> Vec<u32> {
    (1..=len as u32).map(|i| i.wrapping_mul(2_654_435_761)).collect()
}

/// The value, if the session's device has `feature`. If not, checks that the error names it.
#[track_caller]
fn given<T: Debug>(session: &Session, feature: Feature, result: Result<T>) -> Option<T> {
    if session.queue().device().supports(feature) {
        return Some(result.unwrap_or_else(|error| panic!("{error}")));
    }
    assert_lacks(result, feature);
    None
}

#[track_caller]
fn assert_lacks<T: Debug>(result: Result<T>, feature: Feature) {
    let is_it = matches!(&result, Err(Error::Core(core::Error::Unsupported { needs, .. })) if *needs == feature);
    assert!(is_it, "expected the lack of {feature}, got {result:?}");
    assert_says(result, &[&feature.to_string()]);
}

fn of_version(version: &str) -> Faults {
    Faults { version: Some(version.into()), ..Faults::default() }
}

/// A box in an array, for a model on the host.
#[derive(Clone, Copy, Debug)]
struct Area {
    size: [usize; 3],
    origin: [usize; 3],
    array: [usize; 3],
}

impl Area {
    fn rect(self) -> ocl::Rect {
        ocl::Rect::new(self.size).at(self.origin).within(self.array)
    }

    /// The same size, in an array with a margin on every side.
    fn padded(self) -> Self {
        Self { origin: [2, 1, 1], array: self.size.map(|n| n + 3), ..self }
    }

    fn array_len(self) -> usize {
        self.array.iter().product()
    }

    fn indices(self) -> impl Iterator<Item = usize> {
        let ([w, h, d], [x, y, z], [width, height, _]) = (self.size, self.origin, self.array);
        (0..h * d).flat_map(move |n| {
            let first = x + width * (y + n % h + height * (z + n / h));
            first..first + w
        })
    }

    fn get<T: Copy>(self, array: &[T]) -> Vec<T> {
        self.indices().map(|at| array[at]).collect()
    }

    fn set<T: Copy>(self, array: &mut [T], values: &[T]) {
        self.indices().zip(values).for_each(|(at, value)| array[at] = *value);
    }

    /// Moves values through `window`, which is this box, from and to padded arrays, and gives them.
    fn round_trip<T: ocl::Pod + PartialEq>(self, window: &mut ocl::Window<T>) -> Vec<T> {
        let host = self.padded();
        let words = pattern((host.array_len() * size_of::<T>()).div_ceil(4));
        let bytes = &bytemuck::cast_slice::<_, u8>(&words)[..host.array_len() * size_of::<T>()];
        let source: &[T] = bytemuck::cast_slice(bytes);
        let values = host.get(source);
        window.write_rect(source, host.rect()).unwrap();
        assert!(window.to_vec().unwrap() == values, "{self:?}");
        let [mut back, mut expected] = [(); 2].map(|()| vec![source[0]; host.array_len()]);
        window.read_rect(&mut back, host.rect()).unwrap();
        host.set(&mut expected, &values);
        assert!(back == expected, "{self:?}");
        values
    }
}
