//! An ONNX graph that is written as arithmetic on tensors.
//!
//! Every tensor holds floats, in which counts are exact, and a condition is 0 or 1.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use cairn_net::Matrix;
use onnx_rs::ast::{self, DataType, Dimension, OpType, TensorProto};

/// Those of ONNX 1.8, which every runtime in use can read.
const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;
/// How each file begins: with that version, and the name of its producer.
pub const SIGNATURE: &[u8] = b"\x08\x07\x12\x05cairn";
/// ONNX's codes for two types.
const FLOAT: i64 = 1;
const INT64: i64 = 7;

enum Source {
    Input,
    Floats(Vec<i64>, Vec<f32>),
    Integers(Vec<i64>),
    /// With its inputs, and its attribute if it has one.
    Operator(OpType<'static>, Vec<usize>, Option<(&'static str, i64)>),
}

/// Each tensor's name and source, after those that it is made from.
#[derive(Default)]
pub struct Graph(RefCell<Vec<(String, Source)>>);

#[derive(Clone, Copy)]
pub struct Tensor<'g> {
    pub graph: &'g Graph,
    index: usize,
}

/// An input or an output: its name, and its columns unless it has one number for each position.
pub type Port = (&'static str, Option<usize>);

impl Graph {
    fn add(&self, source: Source) -> Tensor<'_> {
        let mut tensors = self.0.borrow_mut();
        let index = tensors.len();
        tensors.push((format!("t{index}"), source));
        Tensor { graph: self, index }
    }

    /// Its one input, which takes 16-bit integers.
    pub fn input(&self, name: &str) -> Tensor<'_> {
        self.add(Source::Input).named(name).cast(FLOAT)
    }

    pub fn constant(&self, shape: &[usize], values: Vec<f32>) -> Tensor<'_> {
        self.add(Source::Floats(shape.iter().map(|&size| size as i64).collect(), values))
    }

    pub fn matrix(&self, matrix: &Matrix) -> Tensor<'_> {
        self.constant(&matrix.shape, matrix.values.clone())
    }

    pub fn list(&self, values: impl IntoIterator<Item = f32>) -> Tensor<'_> {
        let values: Vec<f32> = values.into_iter().collect();
        self.constant(&[values.len()], values)
    }

    pub fn counts(&self, counts: impl IntoIterator<Item = usize>) -> Tensor<'_> {
        self.list(counts.into_iter().map(|count| count as f32))
    }

    fn integers(&self, values: impl IntoIterator<Item = usize>) -> Tensor<'_> {
        self.add(Source::Integers(values.into_iter().map(|value| value as i64).collect()))
    }

    /// The file's content. The ports are tensors that have been [named](Tensor::named).
    pub fn encode(&self, input: Port, outputs: &[Port], metadata: &[(&str, &str)]) -> Vec<u8> {
        let tensors = self.0.borrow();
        let mut graph = ast::Graph {
            name: "cairn",
            input: vec![describe(input, DataType::Int16)],
            output: outputs.iter().map(|&port| describe(port, DataType::Float)).collect(),
            ..Default::default()
        };
        for (name, source) in tensors.iter() {
            match source {
                Source::Input => {}
                Source::Floats(shape, values) => {
                    graph.initializer.push(TensorProto::from_f32(
                        name,
                        shape.clone(),
                        values.clone(),
                    ));
                }
                Source::Integers(values) => {
                    let shape = vec![values.len() as i64];
                    graph.initializer.push(TensorProto::from_i64(name, shape, values.clone()));
                }
                Source::Operator(operator, inputs, attribute) => {
                    let r#type = ast::AttributeType::Int;
                    let whole =
                        |&(name, i)| ast::Attribute { name, r#type, i, ..Default::default() };
                    graph.node.push(ast::Node {
                        op_type: operator.clone(),
                        input: inputs.iter().map(|&input| tensors[input].0.as_str()).collect(),
                        output: vec![name],
                        attribute: attribute.iter().map(whole).collect(),
                        ..Default::default()
                    });
                }
            }
        }
        let entry = |&(key, value)| ast::StringStringEntry { key, value };
        onnx_rs::encode(&ast::Model {
            ir_version: IR_VERSION,
            opset_import: vec![ast::OperatorSetId { domain: "", version: OPSET }],
            producer_name: "cairn",
            producer_version: env!("CARGO_PKG_VERSION"),
            graph: Some(graph),
            metadata_props: metadata.iter().map(entry).collect(),
            ..Default::default()
        })
    }
}

fn describe((name, columns): Port, elem_type: DataType) -> ast::ValueInfo<'static> {
    let mut sizes = vec![Dimension::Param("positions")];
    sizes.extend(columns.map(|columns| Dimension::Value(columns as i64)));
    let dim = sizes.into_iter().map(|value| ast::TensorShapeDimension { value, denotation: "" });
    let shape = Some(ast::TensorShape { dim: dim.collect() });
    let value = Some(ast::TypeValue::Tensor(ast::TensorTypeProto { elem_type, shape }));
    let r#type = Some(ast::TypeProto { value, denotation: "" });
    ast::ValueInfo { name, r#type, ..Default::default() }
}

/// A tensor, or a number that stands for one.
pub trait Operand<'g> {
    fn within(self, graph: &'g Graph) -> Tensor<'g>;
}

impl<'g> Operand<'g> for Tensor<'g> {
    fn within(self, _: &'g Graph) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f32 {
    fn within(self, graph: &'g Graph) -> Tensor<'g> {
        graph.constant(&[], vec![self])
    }
}

impl<'g> Tensor<'g> {
    pub fn named(self, name: &str) -> Self {
        self.graph.0.borrow_mut()[self.index].0 = name.to_owned();
        self
    }

    fn node(
        self,
        operator: OpType<'static>,
        others: &[Self],
        attribute: Option<(&'static str, i64)>,
    ) -> Self {
        let inputs = [self].iter().chain(others).map(|tensor| tensor.index).collect();
        self.graph.add(Source::Operator(operator, inputs, attribute))
    }

    pub fn apply(self, operator: OpType<'static>) -> Self {
        self.node(operator, &[], None)
    }

    pub fn with(self, operator: OpType<'static>, other: impl Operand<'g>) -> Self {
        self.node(operator, &[other.within(self.graph)], None)
    }

    fn cast(self, to: i64) -> Self {
        self.node(OpType::Cast, &[], Some(("to", to)))
    }

    pub fn exceeds(self, other: impl Operand<'g>) -> Self {
        self.with(OpType::Greater, other).cast(FLOAT)
    }

    pub fn equals(self, other: impl Operand<'g>) -> Self {
        self.with(OpType::Equal, other).cast(FLOAT)
    }

    pub fn not(self) -> Self {
        self.equals(0.0)
    }

    /// Adds an axis of size 1.
    pub fn unsqueeze(self, axis: usize) -> Self {
        self.with(OpType::Unsqueeze, self.graph.integers([axis]))
    }

    pub fn sum(self, axis: usize) -> Self {
        let axes = self.graph.integers([axis]);
        self.with(OpType::ReduceSum, axes).with(OpType::Squeeze, axes)
    }

    /// Whether any column is above 0, as one column. None may be below 0.
    pub fn any(self) -> Self {
        self.sum(1).unsqueeze(1).exceeds(0.0)
    }

    /// The same places along the second axis, for each position.
    pub fn columns(self, places: impl IntoIterator<Item = usize>) -> Self {
        self.node(OpType::Gather, &[self.graph.integers(places)], Some(("axis", 1)))
    }

    pub fn column(self, place: usize) -> Self {
        self.columns([place])
    }

    /// This tensor's columns, and then those of the `others`.
    pub fn beside(self, others: &[Self]) -> Self {
        self.node(OpType::Concat, others, Some(("axis", 1)))
    }

    /// A table's row for each of `places`.
    pub fn rows(self, places: Self) -> Self {
        self.with(OpType::Gather, places.cast(INT64))
    }

    /// For each of `places`, the number in that row of a table and in the same column.
    pub fn elements(self, places: Self) -> Self {
        self.with(OpType::GatherElements, places.cast(INT64))
    }

    /// A table's number in each of `rows` and the matching one of `columns`.
    pub fn entries(self, rows: Self, columns: Self) -> Self {
        let [rows, columns] = [rows, columns].map(|places| places.unsqueeze(2));
        let places = rows.node(OpType::Concat, &[columns], Some(("axis", 2)));
        self.with(OpType::GatherND, places.cast(INT64))
    }

    /// As [`columns`](Self::columns), with each position's own places.
    pub fn picked(self, places: Self) -> Self {
        self.node(OpType::GatherND, &[places.unsqueeze(2).cast(INT64)], Some(("batch_dims", 1)))
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {
        $(impl<'g, T: Operand<'g>> $operator<T> for Tensor<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(OpType::$operator, other)
            }
        })*
    };
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);
