//! Writes a witness as a WebAssembly module, for an engine that knows nothing of graphs.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId, Type};
use itertools::Itertools;

use crate::nodes::*;

/// An imported function and one of the module's own. They take whatever the witness passes.
pub const CALLEES: [u32; 2] = [0, 1];

/// The function that a witness becomes.
pub const WITNESS: u32 = 4;

pub const GLOBALS: [&str; 4] = ["i32", "i64", "f32", "f64"];

/// What differs between the modules of two witnesses. Their layouts are the same.
#[derive(Default)]
pub struct Parts {
    arguments: Vec<Type>,
    result: Option<Type>,
    pub parameters: Vec<Type>,
    results: Vec<Type>,
    body: String,
}

/// The arguments and the results of a call.
pub fn call(graph: &Graph, id: NodeId) -> Option<(&[NodeId], &[Type])> {
    let direct = graph.get::<CallNode>(id).map(|call| (&*call.args, &*call.results));
    direct.or_else(|| graph.get::<CallIndirectNode>(id).map(|call| (&*call.args, &*call.results)))
}

/// The type of the callees, and a body that mixes its arguments into the start of its memory.
fn callee(parts: &Parts) -> (String, String) {
    let mix = |(nth, ty): (usize, &Type)| {
        let bits = match ty {
            Type::I32 => "i64.extend_i32_u",
            Type::F32 => "i32.reinterpret_f32 i64.extend_i32_u",
            Type::F64 => "i64.reinterpret_f64",
            _ => "",
        };
        format!("local.get {nth} {bits} i64.add i64.const 31 i64.mul")
    };
    let result = parts.result.unwrap_or(Type::I32);
    let mixed = parts.arguments.iter().enumerate().map(mix).join(" ");
    (
        format!("(param {}) (result {result})", parts.arguments.iter().join(" ")),
        format!(
            "i32.const 0 (i64.load (i32.const 0)) {mixed} i64.store ({result}.load (i32.const 0))"
        ),
    )
}

/// The module that the witness imports from. It has a memory of its own.
pub fn library(parts: &Parts) -> String {
    let (signature, body) = callee(parts);
    let global = |ty| format!("(global (export \"{ty}\") (mut {ty}) ({ty}.const -7))");
    format!(
        r#"(module (memory 1) (data (i32.const 0) "library") {} (func (export "callee") {signature} {body}))"#,
        GLOBALS.map(global).join(" ")
    )
}

pub fn module(parts: &Parts) -> String {
    let (signature, callee) = callee(parts);
    let imported = GLOBALS.map(|ty| format!("(import \"library\" \"{ty}\" (global (mut {ty})))"));
    let own = GLOBALS.map(|ty| format!("(global (mut {ty}) ({ty}.const -5))"));
    let exports = (0..8).map(|nth| format!("(export \"{nth}\" (global {nth}))")).join(" ");
    let data = (0..300).map(|nth| format!("\\{:02x}", (nth * 73 + 150) % 256)).join("");
    format!(
        r#"(module
  (type (func (result i32))) (type (func (result i64))) (type (func {signature}))
  (type (func (param {}) (result {})))
  (import "library" "callee" (func (type 2))) {} {} {exports}
  (memory (export "memory") 2) (data (i32.const 0) "{data}")
  (func (type 2) {callee}) (func (type 0) i32.const 7) (func (type 1) i64.const 8)
  (table 4 funcref) (table 2 funcref)
  (elem (table 0) (i32.const 0) func 2 3 2) (elem (table 1) (i32.const 1) func 3)
  (func (export "witness") (type 3) {}))"#,
        parts.parameters.iter().join(" "),
        parts.results.iter().join(" "),
        imported.join(" "),
        own.join(" "),
        parts.body
    )
}

/// `None` for a graph of several blocks. The module is invalid if WebAssembly cannot say the same.
pub fn parts(graph: &Graph) -> Option<Parts> {
    let types = |ids: &[NodeId]| Vec::from_iter(ids.iter().filter_map(|&id| graph.type_of(id)));
    let parameters = graph.parameters(graph.entry());
    let get = |id: NodeId| match parameters.iter().position(|&other| other == id) {
        Some(nth) => format!("local.get {nth}"),
        None => format!("local.get $v{}", id.index()),
    };
    let (mut parts, mut code) =
        (Parts { parameters: types(parameters), ..Parts::default() }, Vec::new());
    for id in graph.all_nodes() {
        let mut inputs = Vec::from_iter(graph.inputs(id));
        let operation = match graph.class(id)?.name() {
            // Only a call can use these, and WebAssembly cannot check a callee without calling it.
            "TableFunction" if graph.use_count(id) == 0 => return None,
            "FunctionRef" | "TableFunction" => continue,
            "CallIndirect" => {
                let callee = inputs.remove(0);
                match graph.get::<TableFunctionNode>(callee) {
                    Some(it) => format!(
                        "{} call_indirect {} (type {})",
                        get(it.index),
                        it.table,
                        it.signature
                    ),
                    None => format!("call {}", graph.get::<FunctionRefNode>(callee)?.function),
                }
            }
            "Return" => {
                parts.results = types(&inputs);
                "return".to_owned()
            }
            "Select" => {
                inputs.rotate_left(1);
                format!("{}.eqz i32.eqz select", graph.type_of(inputs[2])?)
            }
            class => operation(graph, id, class)?,
        };
        if let Some((arguments, results)) = call(graph, id) {
            (parts.arguments, parts.result) = (types(arguments), results.first().copied());
        }
        code.extend(inputs.into_iter().map(get).chain([operation]));
        if let Some(ty) = graph.type_of(id) {
            parts.body += &format!("(local $v{} {ty}) ", id.index());
            code.push(format!("local.set $v{}", id.index()));
        }
    }
    parts.body += &code.join(" ");
    Some(parts)
}

fn operation(graph: &Graph, id: NodeId, class: &str) -> Option<String> {
    let sign = |signed| if signed { "s" } else { "u" };
    // `DivS` is `div_s`.
    let snake = |name: &str| match name.split_at(name.len() - 1) {
        (stem, sign @ ("S" | "U")) => format!("{stem}_{sign}").to_lowercase(),
        _ => name.to_lowercase(),
    };
    let narrow = |ty, width: Width| (width < Width::of(ty)).then(|| width.bits().to_string());
    let (ty, from) = (graph.type_of(id), graph.inputs(id).next().and_then(|it| graph.type_of(it)));
    Some(match class {
        "Const" => format!("{}.const {}", ty?, graph.get::<ConstNode>(id)?.value),
        "FConst" => {
            let (bits, width) = (graph.get::<FConstNode>(id)?.value.bits(), Width::of(ty?).bits());
            format!("i{width}.const {bits} f{width}.reinterpret_i{width}")
        }
        "Load" => {
            let &LoadNode { ty, width, signed, offset, .. } = graph.get(id)?;
            let suffix = narrow(ty, width).map(|bits| format!("{bits}_{}", sign(signed)));
            format!("{ty}.load{} offset={offset}", suffix.unwrap_or_default())
        }
        "Store" => {
            let &StoreNode { ty, width, offset, .. } = graph.get(id)?;
            format!("{ty}.store{} offset={offset}", narrow(ty, width).unwrap_or_default())
        }
        "Extend" => {
            let node = graph.get::<ExtendNode>(id)?;
            let (ty, unused) = (node.ty, Width::of(node.ty).bits() - node.from.bits());
            let convert = match (from?, ty) {
                (Type::I32, Type::I64) => "i64.extend_i32_u",
                (Type::I64, Type::I32) => "i32.wrap_i64",
                _ => "",
            };
            format!(
                "{convert} {ty}.const {unused} {ty}.shl {ty}.const {unused} {ty}.shr_{}",
                sign(node.signed)
            )
        }
        "Cmp" => format!("{}.{}", from?, snake(&format!("{:?}", graph.get::<CmpNode>(id)?.cond))),
        "FCmp" => format!("{}.{}", from?, snake(&format!("{:?}", graph.get::<FCmpNode>(id)?.cond))),
        "Eqz" => format!("{}.eqz", from?),
        "Wrap" | "Promote" | "Demote" => format!("{}.{}_{}", ty?, snake(class), from?),
        "Bitcast" => format!("{}.reinterpret_{}", ty?, from?),
        "FloatToInt" => {
            format!("{}.trunc_{}_{}", ty?, from?, sign(graph.get::<FloatToIntNode>(id)?.signed))
        }
        "FloatToIntSat" => format!(
            "{}.trunc_sat_{}_{}",
            ty?,
            from?,
            sign(graph.get::<FloatToIntSatNode>(id)?.signed)
        ),
        "IntToFloat" => {
            format!("{}.convert_{}_{}", ty?, from?, sign(graph.get::<IntToFloatNode>(id)?.signed))
        }
        "GlobalGet" => format!("global.get {}", graph.get::<GlobalGetNode>(id)?.global),
        "GlobalSet" => format!("global.set {}", graph.get::<GlobalSetNode>(id)?.global),
        "MemorySize" => "memory.size".to_owned(),
        "Call" => format!("call {}", graph.get::<CallNode>(id)?.function),
        _ => format!("{}.{}", ty?, snake(class.trim_start_matches('F'))),
    })
}
