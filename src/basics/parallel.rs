//! What parallel work shares: scratch memory that threads borrow in turn, and the bound on jobs at once.

use std::{
    ops::{Deref, DerefMut},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// The fewest jobs for one parallel task, where each job copies a table of this size. Large jobs go one at a time,
/// which bounds memory; each is then searched on all cores.
pub fn one_at_a_time(rows: usize, columns: usize) -> usize {
    if rows * (columns + 8) > 1 << 20 { 1 << 30 } else { 1 }
}

/// A panic on another thread is passed on by rayon, so a poisoned lock needs no handling here.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Holds as many values as were ever in use at once.
#[derive(Debug)]
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

impl<T> Pool<T> {
    /// Borrows a value, or makes one if all are in use.
    pub fn take(&self, make: impl FnOnce() -> T) -> Loan<'_, T> {
        let idle = locked(&self.0).pop();
        Loan { value: Some(idle.unwrap_or_else(make)), pool: self }
    }

    /// All the values, in no set order.
    pub fn into_values(self) -> Vec<T> {
        std::mem::take(&mut *locked(&self.0))
    }
}

/// A value that goes back to its pool when dropped.
pub struct Loan<'a, T> {
    value: Option<T>,
    pool: &'a Pool<T>,
}

impl<T> Deref for Loan<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("a loan holds its value until it is dropped")
    }
}

impl<T> DerefMut for Loan<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("a loan holds its value until it is dropped")
    }
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        locked(&self.pool.0).extend(self.value.take());
    }
}
