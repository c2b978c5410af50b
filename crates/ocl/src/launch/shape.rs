//! The shape of a launch: checked against the limits, and cut into the driver's launches.

use std::fmt;

use super::index_limits::{self, MAX_OFFSET};
use super::{KernelLimits, LaunchError, items};
use crate::Device;

/// A size in one to three dimensions: a `usize`, or an array or tuple of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dims {
    /// 1 in the dimensions that it does not have.
    size: [usize; 3],
    rank: usize,
}

impl Dims {
    #[inline]
    fn new(given: &[usize]) -> Self {
        let side = |d| given.get(d).copied().unwrap_or(1);
        Self { size: [side(0), side(1), side(2)], rank: given.len() }
    }

    pub(crate) fn rank(self) -> usize {
        self.rank
    }

    /// The three sizes, with `missing` for the dimensions that it does not have.
    pub(crate) fn or(self, missing: [usize; 3]) -> [usize; 3] {
        [0, 1, 2].map(|d| if d < self.rank { self.size[d] } else { missing[d] })
    }
}

macro_rules! dims_from {
    ($($from:ty: $value:ident => $array:expr;)*) => {$(
        impl From<$from> for Dims {
            #[inline]
            fn from($value: $from) -> Self {
                Self::new(&$array)
            }
        }
    )*};
}

dims_from! {
    usize: x => [x];
    [usize; 1]: size => size;
    [usize; 2]: size => size;
    [usize; 3]: size => size;
    (usize, usize): size => [size.0, size.1];
    (usize, usize, usize): size => [size.0, size.1, size.2];
}

impl fmt::Display for Dims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<String> = self.size[..self.rank].iter().map(usize::to_string).collect();
        f.write_str(&sizes.join("x"))
    }
}

/// What a launch's size counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Count {
    Items,
    Global,
    Groups,
}

/// The shape as the user gave it.
#[derive(Clone, Debug, Default)]
pub(super) struct Shape {
    pub(super) count: Option<(Count, Dims)>,
    pub(super) local: Option<Dims>,
    pub(super) offset: Option<Dims>,
    pub(super) rounds_up: bool,
}

/// One launch as the driver takes it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    rank: usize,
    offset: [usize; 3],
    global: [usize; 3],
    local: Option<[usize; 3]>,
}

/// A checked shape. Where the group does not divide it, the remainders are launched apart.
pub(super) struct Plan {
    whole: Piece,
    /// Whether a remainder runs in groups of one, rather than as one group.
    single_remainders: bool,
}

impl Shape {
    #[inline]
    pub(super) fn plan(
        &self,
        is_splittable: bool,
        kernel: &KernelLimits,
        device: &Device,
    ) -> Result<Plan, LaunchError> {
        let (count, given) = self.count.ok_or(LaunchError::NoShape)?;
        if let Some(other) =
            [self.local, self.offset].into_iter().flatten().find(|other| other.rank != given.rank)
        {
            return Err(LaunchError::Dimensions { first: given, second: other });
        }
        let local = self.group(given, kernel, device)?;
        let overflow = || LaunchError::Overflow { count: given };
        let mut whole = Piece {
            rank: given.rank,
            offset: [0; 3],
            global: given.size,
            local: local.map(|local| local.size),
        };
        let mut total = 1usize;
        for d in 0..given.rank {
            if count == Count::Groups {
                let local = local.ok_or(LaunchError::NoGroupSize)?;
                whole.global[d] = given.size[d].checked_mul(local.size[d]).ok_or_else(overflow)?;
            } else if let Some(local) =
                local.filter(|local| !given.size[d].is_multiple_of(local.size[d]))
            {
                if !self.rounds_up {
                    return Err(LaunchError::Indivisible { global: given, local });
                }
                let rounded = given.size[d].checked_next_multiple_of(local.size[d]);
                whole.global[d] = rounded.ok_or_else(overflow)?;
            }
            whole.offset[d] = self.offset.map_or(0, |offset| offset.size[d]);
            whole.offset[d].checked_add(whole.global[d]).ok_or_else(overflow)?;
            total = total.checked_mul(whole.global[d]).ok_or_else(overflow)?;
        }
        let style = items::Style::of(device);
        if count == Count::Items && is_splittable && local.is_none() && total > 0 {
            whole.local =
                Some(style.group(whole.global, kernel.group_size, device.limits().group_dims));
        }
        let mut plan = Plan { whole, single_remainders: style == items::Style::Cpu };
        if let Some(offset) = self.offset {
            index_limits::check_offset(offset, device)?;
        }
        if total > MAX_OFFSET || whole.get_id_ends().iter().any(|end| *end > MAX_OFFSET) {
            plan.check_large(kernel, device)?;
        }
        Ok(plan)
    }

    /// The size of a group, if the user or the kernel fixes it.
    #[inline]
    fn group(
        &self,
        count: Dims,
        kernel: &KernelLimits,
        device: &Device,
    ) -> Result<Option<Dims>, LaunchError> {
        if let Some(required) = kernel.required_group {
            let given = self.local.unwrap_or(Dims::new(&required[..count.rank]));
            if given.size != required {
                return Err(LaunchError::RequiredGroup { required, given });
            }
            // The compiler has accepted this size, though NVIDIA's reports a lower limit.
            return Ok(Some(given));
        }
        let Some(local) = self.local else { return Ok(None) };
        let (limit, each) = (kernel.group_size, device.limits().group_dims);
        let items = local.size.iter().fold(1usize, |items, size| items.saturating_mul(*size));
        if !(1..=limit).contains(&items) || (0..3).any(|d| local.size[d] > each[d]) {
            return Err(LaunchError::GroupSize { local, limit, each });
        }
        Ok(Some(local))
    }
}

impl Plan {
    /// Checks each piece against the driver's index limits.
    #[cold]
    fn check_large(&mut self, kernel: &KernelLimits, device: &Device) -> Result<(), LaunchError> {
        if self.is_empty() {
            return Ok(());
        }
        // The number of groups must be known, so the choice is not left to the driver.
        let (size, limits) = (self.whole.global, device.limits());
        self.whole.local.get_or_insert_with(|| {
            items::find_dividing_group(size, kernel.group_size, limits.group_dims)
        });
        self.try_for_each(|piece| {
            let local = piece.local.unwrap_or([1; 3]);
            let group_counts = [0, 1, 2].map(|d| piece.global[d] / local[d]);
            index_limits::check_range(group_counts, piece.get_id_ends(), device)
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.whole.global.contains(&0)
    }

    /// Calls `launch` for the bulk and for each combination of remainders.
    #[inline]
    pub(super) fn try_for_each<E>(
        &self,
        mut launch: impl FnMut(&Piece) -> Result<(), E>,
    ) -> Result<(), E> {
        let Piece { global, local, rank, .. } = &self.whole;
        match local {
            _ if self.is_empty() => Ok(()),
            Some(local) if (0..*rank).any(|d| global[d] % local[d] > 0) => {
                self.split(self.whole, *local, 0, &mut launch)
            }
            _ => launch(&self.whole),
        }
    }

    /// Cuts `piece`, whose groups are of `local`, along the dimensions from `d` on.
    fn split<E>(
        &self,
        mut piece: Piece,
        mut local: [usize; 3],
        d: usize,
        launch: &mut impl FnMut(&Piece) -> Result<(), E>,
    ) -> Result<(), E> {
        if d == piece.rank {
            return launch(&Piece { local: Some(local), ..piece });
        }
        let rest = piece.global[d] % local[d];
        let (start, bulk) = (piece.offset[d], piece.global[d] - rest);
        // The bulk comes first, where its accesses are aligned, unless the offset of the remainder
        // would then be too large.
        let (bulk_offset, rest_offset) = match start + bulk {
            end @ ..=MAX_OFFSET => (start, end),
            _ => (start + rest, start),
        };
        (piece.offset[d], piece.global[d]) = (bulk_offset, bulk);
        self.split(piece, local, d + 1, launch)?;
        if rest == 0 {
            return Ok(());
        }
        (piece.offset[d], piece.global[d]) = (rest_offset, rest);
        local[d] = if self.single_remainders { 1 } else { rest };
        self.split(piece, local, d + 1, launch)
    }
}

impl Piece {
    #[inline]
    fn get_id_ends(&self) -> [usize; 3] {
        [0, 1, 2].map(|d| self.offset[d] + self.global[d])
    }

    pub(super) fn offset(&self) -> Option<&[usize]> {
        (self.offset != [0; 3]).then(|| &self.offset[..self.rank])
    }

    pub(super) fn global(&self) -> &[usize] {
        &self.global[..self.rank]
    }

    pub(super) fn local(&self) -> Option<&[usize]> {
        self.local.as_ref().map(|local| &local[..self.rank])
    }
}
