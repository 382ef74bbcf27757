//! NumPy arrays become columns. They are copied under the GIL, so that no other thread can change them meanwhile.

use ksweep::{
    Error, Result, Values,
    dataset::{Coded, Feature, Kind, Schema},
    sample::{Column, Features, Floats, LARGEST_NUMBER, Series, SparseVectors, Vectors},
};
use numpy::{
    Element, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    ndarray::{ArrayView2, Axis},
};
use pyo3::{exceptions::PyValueError, prelude::*, types::PyList};

/// Rows that are transposed together, so that they stay in the cache.
const BLOCK_ROWS: usize = 256;

/// The columns of a matrix of numbers, or of a list of `_columns.Column`.
pub fn columns(data: &Bound<PyAny>) -> PyResult<Vec<Values>> {
    if let Ok(list) = data.cast::<PyList>() {
        return list.iter().map(|item| column(&item)).collect();
    }
    let matrix: PyReadonlyArray2<f64> = data.extract()?;
    Ok(transposed(matrix.as_array()).into_iter().map(Values::Numbers).collect())
}

fn column(column: &Bound<PyAny>) -> PyResult<Values> {
    let (kind, values, labels): (String, Bound<PyAny>, Vec<String>) = column.extract()?;
    let coded = || PyResult::Ok(Coded { labels: labels.iter().collect(), codes: copied(&values)? });
    Ok(match &*kind {
        "numbers" => Values::Numbers(copied(&values)?),
        "days" => Values::Days(copied(&values)?),
        "vectors" => Values::Vectors(vectors::<f32>(&values).or_else(|_| vectors::<f64>(&values))?),
        "sparse" => Values::Sparse(sparse(&values)?),
        "series" => Values::Series(series(&values)?),
        "seconds" => Values::Seconds(copied(&values)?),
        "strings" => Values::Strings(coded()?),
        "categories" => Values::Categories(coded()?),
        "ordered" => Values::Ordered(coded()?),
        _ => return Err(PyValueError::new_err(format!("{kind} is no kind of column"))),
    })
}

fn vectors<T: Element + Copy>(matrix: &Bound<PyAny>) -> PyResult<Vectors>
where
    Vec<T>: Into<Floats>,
{
    let matrix: PyReadonlyArray2<T> = matrix.extract()?;
    Ok(Vectors::new(matrix.as_array().ncols(), matrix.as_array().iter().copied().collect::<Vec<T>>()))
}

/// The rows of a SciPy matrix in CSR format.
fn sparse(matrix: &Bound<PyAny>) -> PyResult<SparseVectors> {
    let (_, width): (usize, usize) = matrix.getattr("shape")?.extract()?;
    let starts: Vec<i64> = copied(&matrix.getattr("indptr")?.call_method1("astype", ("int64",))?)?;
    let indices: Vec<u32> = copied(&matrix.getattr("indices")?.call_method1("astype", ("uint32",))?)?;
    let values: Vec<f64> = copied(&matrix.getattr("data")?.call_method1("astype", ("float64",))?)?;
    let mut vectors = SparseVectors::new(width).map_err(|error| PyValueError::new_err(error.to_string()))?;
    let mut entries = indices.into_iter().zip(values);
    for (row, span) in starts.windows(2).enumerate() {
        vectors.push(entries.by_ref().take((span[1] - span[0]) as usize)).map_err(|error| in_row(row, error))?;
    }
    Ok(vectors)
}

/// From an array of rows by channels by steps.
fn series(array: &Bound<PyAny>) -> PyResult<Series> {
    let array: PyReadonlyArray3<f64> = array.extract()?;
    let mut series = Series::new(array.as_array().len_of(Axis(1)).max(1));
    for (row, channels) in array.as_array().outer_iter().enumerate() {
        let channels: Vec<Vec<f64>> = channels.outer_iter().map(|values| values.to_vec()).collect();
        series.push(&channels).map_err(|error| in_row(row, error))?;
    }
    Ok(series)
}

fn in_row(row: usize, error: Error) -> PyErr {
    PyValueError::new_err(error.at(format_args!("row {}", row + 1)).to_string())
}

pub fn copied<T: Element + Copy>(array: &Bound<PyAny>) -> PyResult<Vec<T>> {
    Ok(array.extract::<PyReadonlyArray1<T>>()?.as_array().to_vec())
}

fn transposed(matrix: ArrayView2<f64>) -> Vec<Vec<f64>> {
    let mut columns: Vec<_> = (0..matrix.ncols()).map(|_| Vec::with_capacity(matrix.nrows())).collect();
    for block in matrix.axis_chunks_iter(Axis(0), BLOCK_ROWS) {
        for (column, values) in columns.iter_mut().zip(block.columns()) {
            // Adding 0 makes -0 plain 0, as reading does.
            column.extend((0..values.len()).map(|row| values[row] + 0.0));
        }
    }
    columns
}

/// Encodes columns by their names. Plain numbers need no reading, which would cost a single
/// row more than its search does.
pub fn encode(schema: &Schema, names: Vec<String>, columns: Vec<Values>) -> Result<Features> {
    let is_plain = |(feature, values): (&Feature, &Values)| match (&feature.kind, values) {
        (Kind::Number(_), Values::Numbers(values)) => {
            feature.missing_values.is_empty() && !values.iter().any(|value| value.abs() > LARGEST_NUMBER)
        }
        _ => false,
    };
    let in_order = schema.features.iter().map(|feature| &feature.name).eq(&names);
    if in_order && schema.spelling.missing_values.is_empty() && schema.features.iter().zip(&columns).all(is_plain) {
        let numbers = |values| if let Values::Numbers(values) = values { Some(Column::Numbers(values)) } else { None };
        return Ok(Features { columns: columns.into_iter().filter_map(numbers).collect() });
    }
    schema.encode_columns(names.into_iter().zip(columns).collect())
}
