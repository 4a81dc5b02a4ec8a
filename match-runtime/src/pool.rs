//! Keeps the buffers of one call warm for the next.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) trait Buffers {
    fn new() -> Self;

    /// Whether an outlier has left them too large to keep.
    fn is_oversized(&self) -> bool;
}

/// Holds one `T` for each call that has run at the same time as another.
#[derive(Debug)]
pub(crate) struct Pool<T>(Mutex<Vec<Box<T>>>);

impl<T: Buffers> Pool<T> {
    pub fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn lend(&'static self) -> Loan<T> {
        let buffers = self.idle().pop();
        Loan { pool: self, buffers: Some(buffers.unwrap_or_else(|| Box::new(T::new()))) }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Buffers that go back to their pool when dropped.
pub(crate) struct Loan<T: Buffers + 'static> {
    pool: &'static Pool<T>,
    buffers: Option<Box<T>>,
}

impl<T: Buffers> Deref for Loan<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.buffers.as_ref().expect("only dropping takes them")
    }
}

impl<T: Buffers> DerefMut for Loan<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.buffers.as_mut().expect("only dropping takes them")
    }
}

impl<T: Buffers> Drop for Loan<T> {
    fn drop(&mut self) {
        // A guard that panics may leave them half changed.
        let buffers = self.buffers.take().filter(|_| !std::thread::panicking());
        if let Some(buffers) = buffers.filter(|buffers| !buffers.is_oversized()) {
            self.pool.idle().push(buffers);
        }
    }
}
