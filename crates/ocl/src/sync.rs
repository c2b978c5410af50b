//! Locking that carries on after a panic elsewhere.

use std::sync::{LockResult, Mutex, MutexGuard, PoisonError};

/// Poison never means a broken state. It tells of a panic in a caller that was dropping its handles,
/// or in a key or closure of `program_for`, which then leaves no program or an empty entry.
pub(crate) fn unpoisoned<G>(guard: LockResult<G>) -> G {
    guard.unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoisoned(mutex.lock())
}
