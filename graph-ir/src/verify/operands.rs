//! The types that the ready nodes ask of their operands.

use std::any::Any;

use crate::nodes::operation::Operation;
use crate::nodes::*;
use crate::{Graph, NodeId, Type};

pub const INTEGERS: &[Type] = &[Type::I32, Type::I64];
const FLOATS: &[Type] = &[Type::F32, Type::F64];
const NUMBERS: &[Type] = &[Type::I32, Type::I64, Type::F32, Type::F64];

#[derive(Default)]
pub struct Signature {
    /// A type that the node names, but is not defined for.
    pub unsupported: Option<Type>,
    /// The types that each of the first inputs may have.
    pub inputs: [&'static [Type]; 3],
}

fn only(ty: Type) -> &'static [Type] {
    NUMBERS.chunks(1).find(|one| one[0] == ty).unwrap_or(&[Type::Opaque])
}

impl Signature {
    fn new<const N: usize>(inputs: [&'static [Type]; N]) -> Self {
        let inputs = std::array::from_fn(|index| inputs.get(index).copied().unwrap_or(&[]));
        Self { unsupported: None, inputs }
    }

    fn limit(self, ty: Type, allowed: &[Type]) -> Self {
        Self { unsupported: self.unsupported.or((!allowed.contains(&ty)).then_some(ty)), ..self }
    }

    fn uniform(ty: Type, allowed: &[Type]) -> Self {
        Self::new([only(ty); 2]).limit(ty, allowed)
    }

    fn conversion(from: Type, sources: &[Type], to: Type, targets: &[Type]) -> Self {
        Self::uniform(from, sources).limit(to, targets)
    }

    /// Nothing is asked of a node that is not a ready one.
    pub fn of(graph: &Graph, id: NodeId) -> Self {
        let Some(node) = graph.reflect(id) else { return Self::default() };
        match (Operation::of(node.schema().class()), graph.type_of(id)) {
            (Some(Operation::Integer(_)), Some(ty)) => Self::uniform(ty, INTEGERS),
            (Some(_), Some(ty)) => Self::uniform(ty, FLOATS),
            _ => Self::of_other(node.upcast()),
        }
    }

    fn of_other(node: &dyn Any) -> Self {
        use Type::{F32, F64, I32, I64};
        match_node!(node {
            &ConstNode { ty, .. } => Self::uniform(ty, INTEGERS),
            &CmpNode { ty, .. } => Self::uniform(ty, INTEGERS),
            &FCmpNode { ty, .. } => Self::uniform(ty, FLOATS),
            &SelectNode { ty, .. } => Self::new([INTEGERS, only(ty), only(ty)]),
            &LoadNode { ty, width, .. } => Self::new([INTEGERS]).limit(ty, accessible(width)),
            &StoreNode { ty, width, .. } => Self::new([INTEGERS, only(ty)]).limit(ty, accessible(width)),
            &ExtendNode { ty, from: Width::W64, .. } => Self::conversion(I64, INTEGERS, ty, INTEGERS),
            &ExtendNode { ty, .. } => Self::new([INTEGERS]).limit(ty, INTEGERS),
            &WrapNode { ty, .. } => Self::conversion(I64, INTEGERS, ty, &[I32]),
            &PromoteNode { ty, .. } => Self::conversion(F32, FLOATS, ty, &[F64]),
            &DemoteNode { ty, .. } => Self::conversion(F64, FLOATS, ty, &[F32]),
            &BitcastNode { ty, .. } => Self::new([as_wide_as(ty)]).limit(ty, NUMBERS),
            &FloatToIntNode { ty, from, .. } => Self::conversion(from, FLOATS, ty, INTEGERS),
            &FloatToIntSatNode { ty, from, .. } => Self::conversion(from, FLOATS, ty, INTEGERS),
            &IntToFloatNode { ty, from, .. } => Self::conversion(from, INTEGERS, ty, FLOATS),
            &CallIndirectNode { .. } => Self::new([INTEGERS]),
            &BranchNode { .. } => Self::new([INTEGERS]),
            &SwitchNode { .. } => Self::new([INTEGERS]),
            &IfNode { .. } => Self::new([INTEGERS]),
        })
        .unwrap_or_default()
    }
}

fn as_wide_as(ty: Type) -> &'static [Type] {
    match Width::of(ty) {
        Width::W32 => &[Type::I32, Type::F32],
        _ => &[Type::I64, Type::F64],
    }
}

/// The types that a load or a store of this width may have.
fn accessible(width: Width) -> &'static [Type] {
    match width {
        Width::W8 | Width::W16 => INTEGERS,
        Width::W32 => &[Type::I32, Type::I64, Type::F32],
        Width::W64 => &[Type::I64, Type::F64, Type::Opaque],
    }
}
