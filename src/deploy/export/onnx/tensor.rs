//! Arithmetic on the values of a graph, which adds a node for each operation. It broadcasts as NumPy does.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Range, Sub};

use super::{
    graph::Graph,
    proto::{Attribute, Element},
};

#[derive(Clone, Copy)]
pub struct Tensor<'g> {
    pub graph: &'g Graph,
    pub(super) id: usize,
}

/// A tensor, or a number that becomes one.
pub trait Operand<'g> {
    fn of(self, graph: &'g Graph) -> Tensor<'g>;
}

impl<'g> Operand<'g> for Tensor<'g> {
    fn of(self, _: &'g Graph) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn of(self, graph: &'g Graph) -> Tensor<'g> {
        graph.scalar(self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:literal),*) => {$(
        impl<'g, T: Operand<'g>> $name<T> for Tensor<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary($operator, other)
            }
        }
    )*};
}
operators!(Add add "Add", Sub sub "Sub", Mul mul "Mul", Div div "Div", BitAnd bitand "And", BitOr bitor "Or");

macro_rules! methods {
    (unary: $($unary:ident $of_one:literal),*; binary: $($binary:ident $of_two:literal),*) => {
        impl<'g> Tensor<'g> {
            $(pub fn $unary(self) -> Self {
                self.graph.node($of_one, &[self], Vec::new())
            })*

            $(pub fn $binary(self, other: impl Operand<'g>) -> Self {
                self.binary($of_two, other)
            })*
        }
    };
}
methods! {
    unary: abs "Abs", sqrt "Sqrt", exp "Exp", ln "Log", sin "Sin", transposed "Transpose", size "Size";
    binary: min "Min", max "Max", pow "Pow", dot "MatMul", equals "Equal", above "Greater", at_least "GreaterOrEqual",
        below "Less", at_most "LessOrEqual"
}

impl Not for Tensor<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.graph.node("Not", &[self], Vec::new())
    }
}

impl<'g> Tensor<'g> {
    /// True becomes 1.
    pub fn double(self) -> Self {
        self.cast(Element::Double)
    }

    pub fn integer(self) -> Self {
        self.cast(Element::Int64)
    }

    pub fn rounded_to_float(self) -> Self {
        self.cast(Element::Float).double()
    }

    /// Not every runtime has `IsNaN` for doubles.
    pub fn missing(self) -> Self {
        !self.equals(self)
    }

    /// Of a condition: `yes` where it holds, and else `no`.
    pub fn select(self, yes: impl Operand<'g>, no: impl Operand<'g>) -> Self {
        self.graph.node("Where", &[self, yes.of(self.graph), no.of(self.graph)], Vec::new())
    }

    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.max(low).min(high)
    }

    pub fn squared(self) -> Self {
        self * self
    }

    pub fn remainder(self, divisor: f64) -> Self {
        self.graph.node("Mod", &[self, self.graph.scalar(divisor)], vec![Attribute::of_int("fmod", 1)])
    }

    /// Along the last axis, which is dropped.
    pub fn sum(self) -> Self {
        self.reduced("ReduceSum")
    }

    pub fn largest(self) -> Self {
        self.reduced("ReduceMax")
    }

    pub fn smallest(self) -> Self {
        self.reduced("ReduceMin")
    }

    /// Of conditions: how many hold.
    pub fn count(self) -> Self {
        self.double().sum()
    }

    /// Of a vector.
    pub fn cumulative_sum(self) -> Self {
        self.binary("CumSum", self.graph.index(0))
    }

    /// With a further axis of length 1 at the end.
    pub fn column(self) -> Self {
        self.with_axis(-1)
    }

    pub fn with_axis(self, axis: i64) -> Self {
        self.binary("Unsqueeze", self.graph.indices(&[axis]))
    }

    /// The entries or rows at these indices.
    pub fn take(self, indices: Self) -> Self {
        self.binary("Gather", indices)
    }

    pub fn at(self, index: usize) -> Self {
        self.take(self.graph.index(index))
    }

    pub fn take_columns(self, indices: Self) -> Self {
        self.graph.node("Gather", &[self, indices], vec![Attribute::of_int("axis", -1)])
    }

    /// A part of the last axis.
    pub fn slice(self, range: Range<usize>) -> Self {
        let [start, end, axis] = [range.start as i64, range.end as i64, -1].map(|it| self.graph.indices(&[it]));
        self.graph.node("Slice", &[self, start, end, axis], Vec::new())
    }

    /// The length of its first axis.
    pub fn rows(self) -> Self {
        self.graph.node("Shape", &[self], Vec::new()).at(0)
    }

    /// Of a matrix of one row: so many of that row.
    pub fn repeated(self, rows: Self) -> Self {
        self.binary("Expand", self.graph.concat(&[rows.column(), self.graph.indices(&[1])], 0))
    }

    /// Of a vector of conditions: the indices at which they hold.
    pub fn true_indices(self) -> Self {
        self.graph.node("NonZero", &[self], Vec::new()).at(0)
    }

    /// Of a vector: its `count` smallest entries in rising order, and their indices.
    pub fn first_sorted(self, count: Self) -> (Self, Self) {
        let both = self.graph.nodes("TopK", &[self, count.column()], 2, vec![Attribute::of_int("largest", 0)]);
        (both[0], both[1])
    }

    /// Of a vector: the identity matrix of its length.
    pub fn identity_matrix(self) -> Self {
        let places = self.graph.node("Range", &[self.graph.index(0), self.size(), self.graph.index(1)], Vec::new());
        places.column().equals(places).double()
    }

    /// Of strings: the number that is listed for each, or `unlisted`.
    pub fn look_up(self, entries: impl Iterator<Item = (String, i64)>, unlisted: i64) -> Self {
        let (keys, values) = entries.unzip();
        let attributes = vec![
            Attribute::of_strings("keys_strings", keys),
            Attribute::of_ints("values_int64s", values),
            Attribute::of_int("default_int64", unlisted),
        ];
        self.graph.node("LabelEncoder", &[self], attributes)
    }

    fn binary(self, operator: &str, other: impl Operand<'g>) -> Self {
        self.graph.node(operator, &[self, other.of(self.graph)], Vec::new())
    }

    fn cast(self, to: Element) -> Self {
        self.graph.node("Cast", &[self], vec![Attribute::of_int("to", to as i64)])
    }

    fn reduced(self, operator: &str) -> Self {
        self.graph.node(operator, &[self, self.graph.indices(&[-1])], vec![Attribute::of_int("keepdims", 0)])
    }
}
