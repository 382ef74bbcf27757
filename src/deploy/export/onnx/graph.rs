//! Collects the nodes and constants of an ONNX graph, and of the loops and branches within it.

use std::cell::RefCell;

use foldhash::HashSet;

use super::{
    proto::{Attribute, Element, GraphProto, NodeProto, TensorProto, ValueInfo},
    tensor::Tensor,
};

/// The domain of the standard operators for classical machine learning.
pub const ML_DOMAIN: &str = "ai.onnx.ml";

pub struct Graph {
    /// What the names of its own values begin with. No input's name does.
    prefix: String,
    /// By tensor.
    names: RefCell<Vec<String>>,
    /// The main graph, and then each body that is being built. All constants are the main graph's.
    scopes: RefCell<Vec<GraphProto>>,
}

impl Graph {
    pub fn new<'a>(input_names: impl Iterator<Item = &'a String> + Clone) -> Self {
        let mut prefix = "_".to_owned();
        while input_names.clone().any(|name| name.starts_with(&prefix)) {
            prefix.push('_');
        }
        let main = GraphProto { name: "ksweep".to_owned(), ..GraphProto::default() };
        Self { prefix, names: RefCell::default(), scopes: vec![main].into() }
    }

    pub fn finish(&self) -> GraphProto {
        let mut main = self.scopes.borrow_mut().swap_remove(0);
        prune(&mut main, &mut HashSet::default());
        main
    }

    /// Of shape `[N]`, or `[N, width]`.
    pub fn input(&self, name: &str, element: Element, width: Option<usize>) -> Tensor<'_> {
        self.scopes.borrow_mut()[0].input.push(ValueInfo::of_rows(name.to_owned(), element, width));
        self.named(name.to_owned())
    }

    pub fn output(&self, name: &str, value: Tensor, element: Element, width: Option<usize>) {
        self.add("Identity", &[value], &[self.named(name.to_owned())], Vec::new());
        self.scopes.borrow_mut()[0].output.push(ValueInfo::of_rows(name.to_owned(), element, width));
    }

    /// An operator's only output.
    pub fn node(&self, operator: &str, inputs: &[Tensor], attributes: Vec<Attribute>) -> Tensor<'_> {
        self.nodes(operator, inputs, 1, attributes)[0]
    }

    pub fn nodes(
        &self,
        operator: &str,
        inputs: &[Tensor],
        outputs: usize,
        attributes: Vec<Attribute>,
    ) -> Vec<Tensor<'_>> {
        let outputs: Vec<_> = (0..outputs).map(|_| self.unnamed()).collect();
        self.add(operator, inputs, &outputs, attributes);
        outputs
    }

    /// Doubles of this shape, in row-major order. They are stored as floats if that changes none.
    pub fn numbers(&self, shape: &[usize], values: &[f64]) -> Tensor<'_> {
        if values.len() > 64 && values.iter().all(|&value| f64::from(value as f32) == value) {
            let bytes = values.iter().flat_map(|&value| (value as f32).to_le_bytes());
            return self.constant(shape, Element::Float, bytes.collect(), Vec::new()).double();
        }
        self.constant(shape, Element::Double, values.iter().flat_map(|it| it.to_le_bytes()).collect(), Vec::new())
    }

    pub fn scalar(&self, value: f64) -> Tensor<'_> {
        self.numbers(&[], &[value])
    }

    pub fn vector(&self, values: impl IntoIterator<Item = f64>) -> Tensor<'_> {
        let values: Vec<f64> = values.into_iter().collect();
        self.numbers(&[values.len()], &values)
    }

    pub fn matrix(&self, rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f64) -> Tensor<'_> {
        let cells: Vec<f64> = (0..rows * columns).map(|i| cell(i / columns, i % columns)).collect();
        self.numbers(&[rows, columns], &cells)
    }

    pub fn index(&self, value: usize) -> Tensor<'_> {
        self.constant(&[], Element::Int64, (value as i64).to_le_bytes().into(), Vec::new())
    }

    pub fn indices(&self, values: &[i64]) -> Tensor<'_> {
        self.constant(
            &[values.len()],
            Element::Int64,
            values.iter().flat_map(|it| it.to_le_bytes()).collect(),
            Vec::new(),
        )
    }

    pub fn strings(&self, values: &[&str]) -> Tensor<'_> {
        self.constant(&[values.len()], Element::String, Vec::new(), values.iter().map(|&it| it.to_owned()).collect())
    }

    /// Side by side. There is at least one part.
    pub fn concat(&self, parts: &[Tensor], axis: i64) -> Tensor<'_> {
        self.node("Concat", parts, vec![Attribute::of_int("axis", axis)])
    }

    /// The doubles that `each` gives for every index below `count`, stacked along a new first axis.
    pub fn map<'g>(&'g self, count: Tensor<'g>, each: impl FnOnce(Tensor<'g>) -> Vec<Tensor<'g>>) -> Vec<Tensor<'g>> {
        self.repeat(count, &[], |index, _| (None, each(index)))
    }

    /// A loop of at most `count` steps over a `state` of doubles. A step gives whether to go on, if it may stop early,
    /// and the next state, followed by any values to be stacked.
    pub fn repeat<'g>(
        &'g self,
        count: Tensor<'g>,
        state: &[Tensor<'g>],
        step: impl FnOnce(Tensor<'g>, &[Tensor<'g>]) -> (Option<Tensor<'g>>, Vec<Tensor<'g>>),
    ) -> Vec<Tensor<'g>> {
        let (index, going) = (self.unnamed(), self.unnamed());
        let carried: Vec<_> = state.iter().map(|_| self.unnamed()).collect();
        let mut body = self.body(|| {
            let (goes_on, values) = step(index, &carried);
            (Some(goes_on.unwrap_or(going)), values)
        });
        body.input = vec![
            ValueInfo::of_scalar(self.name(index), Element::Int64),
            ValueInfo::of_scalar(self.name(going), Element::Bool),
        ];
        body.input.extend(carried.iter().map(|&it| ValueInfo::of_any_shape(self.name(it), Element::Double)));
        let starts = self.constant(&[], Element::Bool, vec![1], Vec::new());
        self.nodes(
            "Loop",
            &[&[count, starts], state].concat(),
            body.output.len() - 1,
            vec![Attribute::of_graph("body", body)],
        )
    }

    /// What `then` gives, which is computed only if the scalar `condition` holds; else `otherwise`.
    pub fn only_if<'g>(
        &'g self,
        condition: Tensor<'g>,
        then: impl FnOnce() -> Tensor<'g>,
        otherwise: Tensor<'g>,
    ) -> Tensor<'g> {
        let then = Attribute::of_graph("then_branch", self.body(|| (None, vec![then()])));
        let otherwise = Attribute::of_graph("else_branch", self.body(|| (None, vec![otherwise])));
        self.node("If", &[condition], vec![then, otherwise])
    }

    /// The nodes that `build` adds, as a graph whose outputs are a loop's condition, if there is one, and doubles.
    fn body<'g>(&'g self, build: impl FnOnce() -> (Option<Tensor<'g>>, Vec<Tensor<'g>>)) -> GraphProto {
        self.scopes.borrow_mut().push(GraphProto::default());
        let (condition, values) = build();
        // A body must compute its own outputs.
        let own = |value| self.name(self.node("Identity", &[value], Vec::new()));
        let mut output = Vec::from_iter(condition.map(|it| ValueInfo::of_scalar(own(it), Element::Bool)));
        output.extend(values.into_iter().map(|it| ValueInfo::of_any_shape(own(it), Element::Double)));
        let body = self.scopes.borrow_mut().pop().expect("it was pushed above");
        GraphProto { name: self.name(self.unnamed()), output, ..body }
    }

    fn add(&self, operator: &str, inputs: &[Tensor], outputs: &[Tensor], attribute: Vec<Attribute>) {
        let [input, output] = [inputs, outputs].map(|all| all.iter().map(|&it| self.name(it)).collect());
        let domain = if operator == "LabelEncoder" { ML_DOMAIN } else { "" }.to_owned();
        let node = NodeProto { input, output, op_type: operator.to_owned(), attribute, domain };
        self.scopes.borrow_mut().last_mut().expect("the main graph stays").node.push(node);
    }

    fn constant(&self, shape: &[usize], element: Element, raw_data: Vec<u8>, string_data: Vec<String>) -> Tensor<'_> {
        let tensor = self.unnamed();
        let dims = shape.iter().map(|&size| size as i64).collect();
        let value = TensorProto { dims, data_type: element as i32, string_data, name: self.name(tensor), raw_data };
        self.scopes.borrow_mut()[0].initializer.push(value);
        tensor
    }

    fn unnamed(&self) -> Tensor<'_> {
        let name = format!("{}{}", self.prefix, self.names.borrow().len());
        self.named(name)
    }

    fn named(&self, name: String) -> Tensor<'_> {
        let mut names = self.names.borrow_mut();
        names.push(name);
        Tensor { graph: self, id: names.len() - 1 }
    }

    fn name(&self, tensor: Tensor) -> String {
        self.names.borrow()[tensor.id].clone()
    }
}

/// Drops the nodes and constants that no output needs, of which a runtime would warn. Notes the values that are `used`.
fn prune(graph: &mut GraphProto, used: &mut HashSet<String>) {
    used.extend(graph.output.iter().map(|output| output.name.clone()));
    graph.node.reverse();
    graph.node.retain_mut(|node| {
        let is_needed = node.output.iter().any(|name| used.contains(name));
        if is_needed {
            used.extend(node.input.iter().cloned());
            node.attribute.iter_mut().filter_map(|it| it.graph.as_mut()).for_each(|body| prune(body, used));
        }
        is_needed
    });
    graph.node.reverse();
    graph.initializer.retain(|constant| used.contains(&constant.name));
}
