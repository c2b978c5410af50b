//! Launches, fills, copies and transfers past 2^31 and 2^32, on a device that has the memory.

#![cfg(target_pointer_width = "64")]

use ocl::{
    Buffer, Image, Launch, Program, Rect, Result, Session, enums::ChannelOrder, vector::Uint4,
};

/// Past 2^31 and past 2^32, with a remainder for every group size.
const COUNTS: [usize; 2] = [(1 << 31) + 17, (1 << 32) + 17];
const RAMP_PERIOD: usize = 251;

struct Fixture(Session);

impl Fixture {
    fn new() -> Result<Self> {
        testkit::require_device_memory(9 << 30, 20 << 30);
        Session::builder().program_src(include_str!("kernels.cl")).build().map(Self)
    }

    fn create_launch(&self, kernel: &str, x: &Buffer<u8>) -> Result<Launch> {
        let program = match kernel {
            "visit" => {
                &Program::builder(self.0.context()).source(include_str!("visit.cl")).build()?
            }
            _ => self.0.program(),
        };
        Ok(program.kernel(kernel)?.launch().arg(x).global(1 << 18))
    }

    fn create_ramp(&self, len: usize) -> Result<Buffer<u8>> {
        let x = Buffer::zeros(&self.0, len)?;
        // SAFETY: the kernel writes the first `len` elements.
        unsafe { self.create_launch("write_ramp", &x)?.arg(len).run() }?;
        Ok(x)
    }

    /// Asserts that the `len` elements of `x` from `start` on are `expected`.
    #[track_caller]
    fn assert_range(&self, x: &Buffer<u8>, start: usize, len: usize, expected: Expected) {
        let (first, period, base) = match expected {
            Expected::Constant(value) => (0, 1, u32::from(value)),
            Expected::RampFrom(first) => (first, RAMP_PERIOD as u32, 0),
        };
        assert!(start + len <= x.len());
        let count = Buffer::<u32>::zeros(&self.0, 1).unwrap();
        let launch = self.create_launch("count_mismatches", x).unwrap();
        let launch = launch.arg(start).arg(len).arg(first).arg(period).arg(base).arg(&count);
        // SAFETY: the kernel reads the range, which is inside `x`.
        unsafe { launch.run() }.unwrap();
        assert_eq!(count.to_vec().unwrap(), [0], "{len} elements from {start} are {expected:?}");
    }

    /// Asserts that `kernel` runs once for each id of `size`, from `offset` on in dimension 0.
    fn assert_visits(&self, kernel: &str, offset: usize, size: [usize; 3]) -> Result<()> {
        println!("{kernel} over {size:?} from {offset}");
        let len = size.iter().product::<usize>();
        let x = Buffer::zeros(&self.0, len + 1)?;
        let launch = self.create_launch(kernel, &x)?.arg(offset).arg(size[0]).arg(size[1]).arg(len);
        // SAFETY: each work-item writes its own element of `x`.
        unsafe { launch.items(size).offset([offset, 0, 0]).run() }?;
        self.assert_range(&x, 0, len, Expected::Constant(1));
        self.assert_range(&x, len, 1, Expected::Constant(0));
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
enum Expected {
    Constant(u8),
    RampFrom(usize),
}

fn check_dimension(kernel: &str, dimension: usize, counts: &[usize]) -> Result<()> {
    let fixture = Fixture::new()?;
    counts.iter().try_for_each(|count| {
        let size = std::array::from_fn(|d| if d == dimension { *count } else { 1 });
        fixture.assert_visits(kernel, 0, size)
    })
}

/// Declares tests that only `--ignored` and the bundle run.
macro_rules! huge_tests {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        #[ignore = "needs a device with 20 GiB of memory"]
        fn $name() -> Result<()> $body
    )*};
}

huge_tests! {
    fn huge_items_in_dimension_0() {
        check_dimension("visit", 0, &COUNTS)
    }

    fn huge_items_in_dimension_1() {
        check_dimension("visit", 1, &[(1 << 31) - 1])
    }

    fn huge_items_in_dimension_2() {
        check_dimension("visit", 2, &[(1 << 31) - 1])
    }

    fn huge_indivisible_launch_in_dimension_0() {
        check_dimension("visit_by_group", 0, &[(1 << 31) + 64, (1 << 32) + 256])
    }

    fn huge_indivisible_launch_in_dimension_1() {
        check_dimension("visit_by_group", 1, &[1 << 31])
    }

    fn huge_indivisible_launch_in_dimension_2() {
        check_dimension("visit_by_group", 2, &[1 << 31])
    }

    fn huge_products_and_offsets() {
        let fixture = Fixture::new()?;
        fixture.assert_visits("visit", 0, [65_537, 65_539, 1])?;
        fixture.assert_visits("visit", 0, [1627, 1627, 1627])?;
        fixture.assert_visits("visit", (1 << 31) - 4096, [1 << 20, 1, 1])?;
        fixture.assert_visits("visit", 1 << 30, [COUNTS[1], 1, 1])
    }

    fn huge_fills() {
        let fixture = Fixture::new()?;
        for count in COUNTS {
            let x = Buffer::<u8>::zeros(&fixture.0, count)?;
            fixture.assert_range(&x, 0, count, Expected::Constant(0));
            x.view(3..)?.fill(5)?;
            fixture.assert_range(&x, 0, 3, Expected::Constant(0));
            fixture.assert_range(&x, 3, count - 3, Expected::Constant(5));
        }
        let words = Buffer::builder(&fixture.0).len(COUNTS[0]).fill(0x0707_0707u32).build()?;
        fixture.assert_range(&words.cast()?, 0, 4 * COUNTS[0], Expected::Constant(7));
        drop(words);
        let triples = Buffer::builder(&fixture.0).len(COUNTS[0]).fill([9u8; 3]).build()?;
        fixture.assert_range(&triples.cast()?, 0, 3 * COUNTS[0], Expected::Constant(9));
        Ok(())
    }

    fn huge_copies_and_views() {
        let (fixture, len) = (Fixture::new()?, (2 << 32) + 4096);
        let (x, y) = (fixture.create_ramp(len)?, Buffer::zeros(&fixture.0, len)?);
        for count in COUNTS {
            y.view(count..2 * count)?.copy_from(&x.view(count + 1..2 * count + 1)?)?;
            fixture.assert_range(&y, count, count, Expected::RampFrom(count + 1));
            let start = count.next_multiple_of(1024);
            fixture.assert_range(&x.view(start..)?, 0, len - start, Expected::RampFrom(start));
        }
        Ok(())
    }

    fn huge_transfers_and_maps() {
        let (fixture, len) = (Fixture::new()?, COUNTS[1]);
        let (x, mut y) = (fixture.create_ramp(len)?, Buffer::zeros(&fixture.0, len)?);
        let period: Vec<u8> = (0..RAMP_PERIOD << 12).map(|i| (i % RAMP_PERIOD) as u8).collect();
        let is_ramp = |data: &[u8]| data.chunks(period.len()).all(|it| period.starts_with(it));
        let mut data = x.to_vec()?;
        assert!(is_ramp(&data) && is_ramp(&x.map()?));
        y.write(&data)?;
        fixture.assert_range(&y, 0, len, Expected::RampFrom(0));
        // These are one command each, while the calls above go through the staging memory.
        data.fill(3);
        let data = y.start_write(data)?.wait()?;
        fixture.assert_range(&y, 0, len, Expected::Constant(3));
        assert!(is_ramp(&x.start_read(data)?.wait()?));
        Ok(())
    }

    fn huge_rectangle_pitches() {
        let (fixture, len) = (Fixture::new()?, 2 * COUNTS[1]);
        let (x, y) = (fixture.create_ramp(len)?, Buffer::zeros(&fixture.0, len)?);
        for pitch in COUNTS {
            let rows = Rect::new((5, 2)).at((pitch - 5, 0)).within(pitch);
            let slices = Rect::new((5, 1, 2)).at((0, pitch / 5 - 1, 0)).within((5, pitch / 5));
            for (rect, pitch) in [(rows, pitch), (slices, pitch / 5 * 5)] {
                println!("{rect}");
                let indices = [pitch, 2 * pitch].into_iter().flat_map(|end| end - 5..end);
                let expected: Vec<u8> = indices.map(|i| (i % RAMP_PERIOD) as u8).collect();
                assert_eq!(x.window(rect)?.to_vec()?, expected);
                y.window(rect)?.write(&[1; 10])?;
                fixture.assert_range(&y, 2 * pitch - 5, 5, Expected::Constant(1));
                y.window(rect)?.copy_from(&x.window(rect)?)?;
                fixture.assert_range(&y, 2 * pitch - 5, 5, Expected::RampFrom(2 * pitch - 5));
            }
        }
        Ok(())
    }

    fn huge_rectangle_widths() {
        let (fixture, len) = (Fixture::new()?, 2 * COUNTS[1] + 2);
        let (x, y) = (fixture.create_ramp(len)?, Buffer::zeros(&fixture.0, len)?);
        for width in COUNTS {
            let source = x.window(Rect::new((width, 2)).within(width + 1))?;
            y.window(Rect::new((width, 2)))?.copy_from(&source)?;
            fixture.assert_range(&y, 0, width, Expected::RampFrom(0));
            fixture.assert_range(&y, width, width, Expected::RampFrom(width + 1));
        }
        Ok(())
    }

    fn huge_rectangle_areas() {
        let (fixture, side) = (Fixture::new()?, 65_539);
        let (x, y) = (fixture.create_ramp(2 * side * side)?, Buffer::zeros(&fixture.0, side * side)?);
        let source = x.window(Rect::new((side, side)).at((7, 0)).within(2 * side))?;
        y.window(Rect::new((side, side)))?.copy_from(&source)?;
        for row in [0, side / 2, side - 1] {
            fixture.assert_range(&y, row * side, side, Expected::RampFrom(2 * row * side + 7));
        }
        Ok(())
    }

    fn huge_images() {
        let fixture = Fixture::new()?;
        let bytes = Image::<u8>::builder(&fixture.0).size((2048, 2048, 1025)).order(ChannelOrder::R);
        check_image(&fixture, bytes.build()?)?;
        check_image(&fixture, Image::<Uint4>::builder(&fixture.0).size((16_384, 16_385)).build()?)
    }
}

fn check_image<P: ocl::Pod>(fixture: &Fixture, mut image: Image<P>) -> Result<()> {
    let (rect, byte_count) = (Rect::new(image.size()), image.len() * size_of::<P>());
    let (x, y) = (fixture.create_ramp(byte_count)?, fixture.create_ramp(byte_count)?);
    y.cast()?.window(rect)?.copy_from(&image)?;
    fixture.assert_range(&y, 0, byte_count, Expected::Constant(0));
    image.copy_from(&x.cast()?.window(rect)?)?;
    y.cast()?.window(rect)?.copy_from(&image)?;
    fixture.assert_range(&y, 0, byte_count, Expected::RampFrom(0));
    Ok(())
}
