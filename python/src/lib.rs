//! The native module of the Python package. It converts, and calls the `ksweep` crate.

mod columns;
mod describe;
mod fitting;
mod model;
mod threads;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the command line, and gives its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| ksweep::cli::main(arguments))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULTS", ksweep::experiment::bindings::defaults())?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_class::<model::Model>()
}
