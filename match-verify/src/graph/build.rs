//! Builds each ready node, in every way that `Graph::verify` accepts.

use graph_ir::Type::{F32, F64, I32, I64};
use graph_ir::nodes::Width::{W8, W16, W32, W64};
use graph_ir::nodes::*;
use graph_ir::{BlockId, Float, Graph, GraphNode, NodeId, RegionId, Type};

use super::Ready;
use crate::Model;

type Witness<'w, 'a> = &'w mut crate::Witness<'a, Graph, Type>;

const INTEGERS: [Type; 2] = [I32, I64];
const FLOATS: [Type; 2] = [F32, F64];
const WIDTHS: [Width; 4] = [W32, W64, W8, W16];

const CONDS: [Cond; 10] = {
    use Cond::*;
    [Eq, Ne, LtS, LeS, GtS, GeS, LtU, LeU, GtU, GeU]
};

const FCONDS: [FCond; 6] = [FCond::Eq, FCond::Ne, FCond::Lt, FCond::Le, FCond::Gt, FCond::Ge];

/// Appends a node whose fields may come from the witness.
macro_rules! add {
    ($w:ident, $node:expr) => {{
        let node = $node;
        append($w.graph(), node)
    }};
}

fn append(graph: &mut Graph, node: impl GraphNode) -> Option<NodeId> {
    graph.append(graph.entry(), node).ok()
}

pub(super) fn node(class: &str, ty: Type, w: Witness<'_, '_>) -> Option<NodeId> {
    macro_rules! uniform {
        ($is_float:literal, $($name:literal $node:ident $edges:tt),*) => {
            match class {
                $($name if ty.is_float() == $is_float => return uniform!(@add $node $edges),)*
                _ => {}
            }
        };
        (@add $node:ident ($($edge:ident)*)) => { add!(w, $node { ty, $($edge: w.input(ty)?),* }) };
    }
    uniform!(false,
        "Add" AddNode(x y), "Sub" SubNode(x y), "Mul" MulNode(x y), "DivS" DivSNode(x y),
        "DivU" DivUNode(x y), "RemS" RemSNode(x y), "RemU" RemUNode(x y), "And" AndNode(x y),
        "Or" OrNode(x y), "Xor" XorNode(x y), "Shl" ShlNode(x y), "ShrS" ShrSNode(x y),
        "ShrU" ShrUNode(x y), "Rotl" RotlNode(x y), "Rotr" RotrNode(x y),
        "Clz" ClzNode(x), "Ctz" CtzNode(x), "Popcnt" PopcntNode(x)
    );
    uniform!(true,
        "FAdd" FAddNode(x y), "FSub" FSubNode(x y), "FMul" FMulNode(x y), "FDiv" FDivNode(x y),
        "FMin" FMinNode(x y), "FMax" FMaxNode(x y), "FCopysign" FCopysignNode(x y),
        "FNeg" FNegNode(x), "FAbs" FAbsNode(x), "FSqrt" FSqrtNode(x), "FCeil" FCeilNode(x),
        "FFloor" FFloorNode(x), "FTrunc" FTruncNode(x), "FNearest" FNearestNode(x)
    );
    match (class, ty) {
        ("Const", I32) => {
            add!(w, ConstNode { ty, value: w.integer("value", i32::MIN..=i32::MAX)?.into() })
        }
        ("Const", I64) => {
            add!(w, ConstNode { ty, value: w.integer("value", i64::MIN..=i64::MAX)? })
        }
        ("FConst", F32) => add!(w, FConstNode { value: Float::F32(w.f32()?) }),
        ("FConst", F64) => add!(w, FConstNode { value: Float::F64(w.f64()?) }),
        ("Cmp", I32) => {
            let ty = w.pick(&INTEGERS)?;
            add!(w, CmpNode { ty, cond: w.pick(&CONDS)?, x: w.input(ty)?, y: w.input(ty)? })
        }
        ("FCmp", I32) => {
            let ty = w.pick(&FLOATS)?;
            add!(w, FCmpNode { ty, cond: w.pick(&FCONDS)?, x: w.input(ty)?, y: w.input(ty)? })
        }
        ("Select", _) => {
            add!(w, SelectNode { ty, cond: integer(w)?, x: w.input(ty)?, y: w.input(ty)? })
        }
        ("Load", _) => {
            let (width, offset) = access(ty, w)?;
            add!(w, LoadNode { ty, width, signed: flag(w)?, offset, address: integer(w)? })
        }
        ("Store", _) => {
            let (width, offset) = access(ty, w)?;
            add!(w, StoreNode { ty, width, offset, address: integer(w)?, value: w.input(ty)? })
        }
        _ => conversion(class, ty, w).unwrap_or_else(|| control(class, ty, w)),
    }
}

fn flag(w: Witness<'_, '_>) -> Option<bool> {
    w.pick(&[false, true])
}

fn integer(w: Witness<'_, '_>) -> Option<NodeId> {
    let ty = w.pick(&INTEGERS)?;
    w.input(ty)
}

fn access(ty: Type, w: Witness<'_, '_>) -> Option<(Width, u32)> {
    let fits = |&width: &Width| width == Width::of(ty) || (width < Width::of(ty) && !ty.is_float());
    let width = w.pick(&Vec::from_iter(WIDTHS.into_iter().filter(fits)))?;
    Some((width, w.integer("offset", 0..=u32::MAX)?))
}

/// `None` for another class.
fn conversion(class: &str, ty: Type, w: Witness<'_, '_>) -> Option<Option<NodeId>> {
    macro_rules! numeric {
        ($node:ident, $sources:ident) => {
            |ty, w| {
                let from = w.pick(&$sources)?;
                add!(w, $node { ty, from, signed: flag(w)?, x: w.input(from)? })
            }
        };
    }
    let build: fn(Type, Witness<'_, '_>) -> Option<NodeId> = match (class, ty) {
        ("Wrap", I32) => |ty, w| add!(w, WrapNode { ty, x: w.input(I64)? }),
        ("Promote", F64) => |ty, w| add!(w, PromoteNode { ty, x: w.input(F32)? }),
        ("Demote", F32) => |ty, w| add!(w, DemoteNode { ty, x: w.input(F64)? }),
        ("Bitcast", _) => |ty, w| {
            let from = w.pick(&if Width::of(ty) == W32 { [F32, I32] } else { [F64, I64] })?;
            add!(w, BitcastNode { ty, x: w.input(from)? })
        },
        ("Extend", I32 | I64) => |ty, w| {
            let (from, signed) = (w.pick(&WIDTHS)?, flag(w)?);
            let x = if from == W64 { w.input(I64)? } else { integer(w)? };
            add!(w, ExtendNode { ty, from, signed, x })
        },
        ("FloatToInt", I32 | I64) => numeric!(FloatToIntNode, FLOATS),
        ("FloatToIntSat", I32 | I64) => numeric!(FloatToIntSatNode, FLOATS),
        ("IntToFloat", F32 | F64) => numeric!(IntToFloatNode, INTEGERS),
        _ => return None,
    };
    Some(build(ty, w))
}

/// All the arguments of a jump or a region have the type `ty`.
fn control(class: &str, ty: Type, w: Witness<'_, '_>) -> Option<NodeId> {
    match class {
        "Call" => {
            let function = w.integer("function", 0..=u32::MAX)?;
            add!(w, CallNode { function, args: w.inputs(Ready::TYPES)?, results: vec![ty] })
        }
        "CallIndirect" => {
            let callee = integer(w)?;
            add!(w, CallIndirectNode { callee, args: w.inputs(Ready::TYPES)?, results: vec![ty] })
        }
        "Return" => add!(w, ReturnNode { values: w.inputs(Ready::TYPES)? }),
        "Trap" => add!(w, TrapNode { code: w.pick(&[TrapCode::Unreachable, TrapCode::User(0)])? }),
        "Jump" => {
            let args = w.inputs(&[ty])?;
            add!(w, JumpNode { target: exit(w.graph(), ty, args.len(), args.len())?, args })
        }
        "Branch" => {
            let (cond, then_args, else_args) = (integer(w)?, w.inputs(&[ty])?, w.inputs(&[ty])?);
            let most = then_args.len().max(else_args.len());
            let then_block = exit(w.graph(), ty, then_args.len(), most)?;
            let is_one_block = then_args.len() == else_args.len() && flag(w)?;
            let else_block =
                if is_one_block { then_block } else { exit(w.graph(), ty, else_args.len(), most)? };
            add!(w, BranchNode { cond, then_block, then_args, else_block, else_args })
        }
        "Switch" => {
            let (index, args, count) = (integer(w)?, w.inputs(&[ty])?, w.integer("", 0..=20_u8)?);
            let mut target = || exit(w.graph(), ty, args.len(), args.len());
            let (cases, default) =
                ((0..count).map(|_| target()).collect::<Option<_>>()?, target()?);
            add!(w, SwitchNode { index, args, cases, default })
        }
        "If" => {
            let (cond, args) = (integer(w)?, w.inputs(&[ty])?);
            let then_region = region(w.graph(), ty, args.len(), 1)?;
            let else_region = region(w.graph(), ty, args.len(), 2)?;
            add!(
                w,
                IfNode { cond, results: vec![ty; args.len() + 1], args, then_region, else_region }
            )
        }
        "Invoke" => {
            let args = w.inputs(&[ty])?;
            let body = region(w.graph(), ty, args.len(), 1)?;
            add!(w, InvokeNode { results: vec![ty; args.len() + 1], args, body })
        }
        _ => None,
    }
}

/// Gives `block` its parameters, and returns them after a constant that tells the block apart.
fn marked(
    graph: &mut Graph,
    block: BlockId,
    ty: Type,
    count: usize,
    mark: u8,
) -> Option<Vec<NodeId>> {
    let mark = match ty {
        F32 => graph.append(block, FConstNode { value: Float::F32(mark.into()) }),
        F64 => graph.append(block, FConstNode { value: Float::F64(mark.into()) }),
        _ => graph.append(block, ConstNode { ty, value: mark.into() }),
    };
    let parameters = (0..count).map(|_| graph.add_parameter(block, ty));
    [mark].into_iter().chain(parameters).collect::<Result<_, _>>().ok()
}

/// A block that returns its mark and its parameters, padded to as many as the others return.
fn exit(graph: &mut Graph, ty: Type, count: usize, most: usize) -> Option<BlockId> {
    let block = graph.add_block(graph.root()).ok()?;
    let mut values = marked(graph, block, ty, count, block.index() as u8)?;
    values.resize(most + 1, values[0]);
    graph.append(block, ReturnNode { values }).ok().map(|_| block)
}

/// Adds `outputs` to what each exit returns. `None` if the entry leads to none.
pub(super) fn return_also(graph: &mut Graph, outputs: &[NodeId]) -> Option<()> {
    let exits = graph.blocks(graph.root())[1..].to_vec();
    for &block in &exits {
        let old = graph.terminator(block)?;
        let values = [&graph.get::<ReturnNode>(old)?.values, outputs].concat();
        graph.remove(old).ok()?;
        graph.append(block, ReturnNode { values }).ok()?;
    }
    (!exits.is_empty()).then_some(())
}

/// A region that gives its mark and its parameters.
fn region(graph: &mut Graph, ty: Type, count: usize, mark: u8) -> Option<RegionId> {
    let region = graph.add_region();
    let block = graph.add_block(region).ok()?;
    let values = marked(graph, block, ty, count, mark)?;
    graph.set_results(region, &values).ok().map(|()| region)
}
