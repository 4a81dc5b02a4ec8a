//! The attributes of `match-runtime`, which re-exports them.
//!
//! Each works in three stages: parse, validate, expand. A mistake in one rule or node leaves the
//! user's item in place, so that no other error follows from it.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod backend;
mod build;
mod common;
mod configure;
mod data;
mod errors;
mod group;
mod grouping;
mod hygiene;
mod item;
mod lints;
mod node;
mod operations;
mod options;
mod pattern;
mod quiet;
mod refusal;
mod rule;
mod target;
mod tokens;

use proc_macro::TokenStream;

use grouping::explicit;

/// Makes a struct, or each variant of an enum, a node type that patterns can name.
///
/// The pattern name `Add` stands for the Rust type `AddNode`. A struct of another name gets an
/// alias, and each variant of an enum gets a struct with a copy of its fields, less its lists and
/// whatever it borrows. Variants take their options in `#[node(...)]`.
///
/// | Option | Meaning |
/// |---|---|
/// | `inputs(x, y)` | The edges that patterns match, in pattern order. In a variant it defaults to the fields that hold ids. |
/// | `edges(state)` | Edges that patterns do not match. They count as uses and are lowered. |
/// | `late(state)` | Such edges that may name the node itself or a later one, as a frame state does. |
/// | `ordering(memory)` | Such edges that only order two nodes, as memory tokens do. They are no uses. If `inputs` lists one too, `&` can look through it. |
/// | `regions(body)` | Fields that hold nested regions. |
/// | `data(count)` | Fields that are data although they have the id's type. |
/// | `defaults(axis = 0)` | The values of the fields that `build!` may leave out. |
/// | `name = Plus` | The pattern name. The default is the type's name less a `Node` suffix. |
/// | `commutative` | The two inputs may match in either order. |
/// | `associative` | Nested nodes with equal data may match in any grouping. It needs two inputs, one result and no effect. |
/// | `mirror = cond` | The two inputs may swap if this field, a `Mirror`, is mirrored. |
/// | `mirror_with = f` | A `fn(&Cond) -> Option<Cond>` to use in place of `Mirror`. |
/// | `shareable` | A match may cover the node although it has other users. |
/// | `reads`, `writes` | The node's effect. Without either it is pure. |
/// | `terminator` | It ends a block. Implies `writes` and `results = 0`. |
/// | `phi` | Its edges, in order, are its incoming values. It has one result and no effect. |
/// | `results = 2` | The number of results, or `many` if it varies. The default is 1. |
/// | `in_place(x)` | It overwrites these inputs. Implies `writes`. |
/// | `ignorable(x)` | It does not look at the contents of these inputs. |
/// | `view_of = x` | Its result is an alias of this input. |
///
/// A field that holds ids is an edge, or else a compile error. But no macro can look inside a struct
/// or an enum of yours: if one holds ids, as a branch target with arguments does, derive `Edges` for
/// it. Children such as `Box<Self>` are data too, unless the enum is a `tree`.
///
/// These go on the type as a whole:
///
/// | Option | Meaning |
/// |---|---|
/// | `id = Id` | The id type. Needed on enums, and where the type does not implement `GraphId`. |
/// | `transparent` | Each variant of the enum wraps one matchable node. |
/// | `tree` | The enum holds its children, as in `Box<Self>`, in place of ids. See `match_runtime::tree`. |
/// | `remote = other::Op` | The declaration repeats a type of another crate. An enum `Op` becomes the wrapper `Op<'a>(&'a other::Op)`, and a struct `AddNode` gets the wrapper `AddRef<'a>`. |
#[proc_macro_attribute]
pub fn matchable_node(options: TokenStream, item: TokenStream) -> TokenStream {
    node::matchable_node(explicit(options.into()), explicit(item.into())).into()
}

/// Derives `Edges` for a struct or an enum that holds ids, so that a node can list it as an input.
///
/// The fields of the id's type, and options and lists of it, are its edges, in order. Patterns see
/// one input if it always holds one id, an optional input if it holds at most one, and else a list.
///
/// | Attribute | Meaning |
/// |---|---|
/// | `#[edges(id = Id)]` on the type | The id type. |
/// | `#[edges]` on a field | It holds edges behind an alias, or in another `Edges` type. |
/// | `#[edges(data)]` on a field | It is data, although it has the id's type. |
#[proc_macro_derive(Edges, attributes(edges))]
pub fn derive_edges(item: TokenStream) -> TokenStream {
    node::edges::derive(explicit(item.into())).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares the operations of an IR whose nodes are one type, with an opcode, inputs and attributes.
///
/// It gives a `#[matchable_node]` enum with a variant for each operation and one called `Unknown`.
/// `Op::decode(&node)` serves `Ir::node`, and `op.encode()` gives the parts of a new node.
///
/// ```text
/// operations! {
///     from node: Node {
///         opcode: &str = &node.opcode,
///         inputs: Id = node.inputs.iter().copied(),  // of `Id` or `Option<Id>`
///         results = node.outputs.len(),              // may be left out
///         attributes: Attribute = &node.attributes,  // of names and `&Attribute`; may be left out
///     }
///     attributes { i64 = Attribute::Int, f32 = (read_float, write_float) }
///     pub enum Op {
///         #[node(commutative)] Add(a, b),
///         Softmax(x) { axis: i64 = -1 },
///     }
/// }
/// ```
///
/// | In an operation | Means |
/// |---|---|
/// | `#[node(...)]` | The options of a variant. `results = many` adds the field `results`. |
/// | `(x, low?)` | An input, and an optional one. |
/// | `(xs..)`, `(xs?..)` | The rest of the inputs, without or with holes. |
/// | `{ axis: i64 }`, `{ axis: i64 = 0 }`, `{ axis: Option<i64> }` | An attribute that is required, has a default, or is optional. |
/// | `{ trans_a as "transA": i64 }` | An attribute with another key. |
/// | `{ .. }` | The node may have other attributes. It adds the field `unlisted`. |
/// | `= "ms.Gelu"` | Its opcode. The default is its name, as a string or as a variant of the opcode's enum. |
///
/// A node is the first operation whose opcode, inputs, attributes and number of results it has.
/// Any other is `Unknown`, which keeps all its inputs and is taken to write.
#[proc_macro]
pub fn operations(tokens: TokenStream) -> TokenStream {
    operations::operations(explicit(tokens.into()))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Derives `match_runtime::reflect::Data` for a struct or an enum whose fields are `Data`.
#[proc_macro_derive(Data)]
pub fn derive_data(item: TokenStream) -> TokenStream {
    data::derive(explicit(item.into())).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Names a group of node types, which stands wherever a type does.
///
/// Each variant of the enum is the pattern name of a member. For `enum Alu { Add, Sub }` the
/// pattern name is `Alu` and the node type is `AluNode`, whose field `kind: Alu` says which member
/// matched. A member with another path is written `Plus(other::AddNode)`.
///
/// | Option | Meaning |
/// |---|---|
/// | `fields(ty: Type)` | `Clone` fields that all members have, for field patterns, guards and methods. |
#[proc_macro_attribute]
pub fn node_group(options: TokenStream, item: TokenStream) -> TokenStream {
    group::node_group(explicit(options.into()), explicit(item.into())).into()
}

/// Declares a backend. It goes on `impl Backend for YourType`, and adds `YourType::rules()`.
///
/// If the block has no `type Error`, that becomes `Infallible`.
///
/// | Option | Meaning |
/// |---|---|
/// | `inherits(dyn Base)` | The backend also has the rules of these backends. `&mut Self` must coerce to each: a trait object, or the target of `DerefMut`. |
/// | `requires("simd")` | It is an error if no rule of such a named set is linked. |
/// | `rewrites` | Its rules are rewrites, so `explain` and `check` judge them as such. A rule that takes a `patch` implies this. |
#[proc_macro_attribute]
pub fn match_backend(options: TokenStream, item: TokenStream) -> TokenStream {
    backend::match_backend(explicit(options.into()), item.into()).into()
}

/// Registers the `#[match_rule]` methods of an `impl` block. A backend may have any number of them.
///
/// | Option | Meaning |
/// |---|---|
/// | `set = "simd"` | The name by which a backend can require these rules. |
/// | `instances(Lower<X64>, Lower<Arm>)` | The concrete types to register a generic block for. |
#[proc_macro_attribute]
pub fn match_rules(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::match_rules(explicit(options.into()), item.into()).into()
}

/// Makes a rule of a method in a `#[match_rules]` block, or of a function whose first parameter is
/// the backend. One function may carry several.
///
/// The pattern comes first, with or without quotes: `#[match_rule("(Add (Mul a b) c)")]`.
///
/// | Pattern | Matches |
/// |---|---|
/// | `(Add x y)`, `(Mul=m a b)` | A node of the type `AddNode`, with a pattern for each input. `=m` captures it. |
/// | `x`, `_` | Any value. A name used twice is the same value, and `root` is the outermost node. |
/// | `Const`, `Load=l` | A node of that type, whatever its inputs are. |
/// | `(Add\|Sub=op x y)` | Either type. |
/// | `Const{value: 0..8}=k`, `Const{value}` | A node whose fields match these Rust patterns, which may bind. |
/// | `(Concat Const..)`, `(_ Const{value}..)` | A node of that type, or any pure one, whose inputs all fit one pattern. `value` is a `Vec`. |
/// | `(DivRem.1 x y)` | Result 1 of a node. |
/// | `(Call f args..)`, `(Branch c [t..] [f..])` | Input lists. |
/// | `((Div x k) \| (Mul x k))` | Either subtree. Both bind the same names. |
/// | `(Cast? x)` | The node, or its one input directly. |
/// | `(Mul a b c)` | Any grouping of an `associative` node. |
/// | `&(Load p)` | A subtree that is looked at and not covered. |
/// | `(@scaled=s x)` | A [named pattern](macro@match_pattern). `s` is what its function returns. |
/// | `[(Div x y) (Rem x y)]` | Up to four roots that share names. The method returns the results of each. |
///
/// Parameters take the captures by name, in any order, and their types say what they receive.
///
/// | Parameter | Receives |
/// |---|---|
/// | `x: Reg`, `at: Address` | The backend's value for the capture, or an `Operand` built from it. |
/// | `k: &ConstNode`, `x: Handle<Id>`, `x_id: Id` | The node or its id, without lowering it. |
/// | `args: Vec<Reg>`, `args: &[Reg]` | The elements of a list. |
/// | `l_address: Address` | An edge of the capture `l` that the pattern does not match. |
/// | `graph: &Graph` | The graph. |
/// | `uses: &Uses<Graph>` | The use counts and users of its nodes. A guard writes `uses.count(x)`. |
/// | `consumer: &LoadNode` | The node that takes this operand. |
/// | `patch: &mut Patch<...>` | Where a rewrite adds nodes. |
///
/// The function returns a value, a tuple, array or `Vec` of values, an operand type, `()`, or a
/// `Result` of one of these.
///
/// | Option | Meaning |
/// |---|---|
/// | `when = k.value > 0` | A guard, which sees `&self`, `graph` and the captures. `let` binds names that the method can take. |
/// | `priority = 1` | A constant `i32`. Higher is preferred, by `Strategy::Cheapest` only in a tie. The default is 0. |
/// | `cost = 2` | The cost for `Strategy::Cheapest`: a `u32`, which may depend on captures. The default is 1. |
/// | `duplicate` | The rule may cover pure nodes that have other users, and so compute them again. |
/// | `provides(sum, split.1)` | The match covers these nodes although others use them, and the method returns these values last. |
/// | `at = l` | The match is emitted where the node `l` stands, if its operands are ready there. |
/// | `free` | Folding costs nothing, as in an addressing mode, so the rule may take pure nodes into a deeper loop. |
/// | `phase = 1` | A constant `i32`. Rewrites run phase by phase, from the lowest, each to its fixpoint. The default is 0. |
/// | `exclusive` | The rewrite fires only if nothing outside the match uses a node that it covers, other than the root and shareable nodes. |
/// | `overrides = method` | The rules of that method are removed: the inherited ones, or if there are none, those of another module. |
/// | `allow(shadowed, ambiguous, extra_results)` | `RuleSet::check` does not report these for the rule. |
/// | `set = "simd"` | The name by which a backend can require the rule. |
#[proc_macro_attribute]
pub fn match_rule(arguments: TokenStream, item: TokenStream) -> TokenStream {
    rule::match_rule(arguments.into(), item.into()).into()
}

/// Names a pattern, which rules and other named patterns use as `(@name=found inputs...)`.
///
/// It goes on a free function. The first parameter is the IR if it is called `graph` or `_`, and
/// else a backend. The others take nodes, ids and bindings as those of a rule do. The function runs
/// before the guard of the rule that uses it, and what it returns is that rule's `found`.
///
/// | Option | Meaning |
/// |---|---|
/// | `inputs(x, y)` | The captures for which each use gives patterns of its own. |
/// | `when = k.value > 0` | A guard. |
#[proc_macro_attribute]
pub fn match_pattern(arguments: TokenStream, item: TokenStream) -> TokenStream {
    rule::match_pattern(arguments.into(), item.into()).into()
}

/// Interns nested nodes in a rewrite's `Patch`, and gives the id of the outermost.
///
/// The nodes are written as in a pattern: `build!(patch, (Shl{ty} x Const{ty, value: 1}))`.
///
/// | Form | Means |
/// |---|---|
/// | `(Add x y)`, `Zero` | A node with its inputs, and one without any. |
/// | `Const{ty, value: n + 1}` | Its other fields, as in a struct literal. An `Option`, and a field with a default, may be left out. |
/// | `x`, `root.x`, `{ids[0]}` | An id or a `Handle`: a variable, a field, or any Rust expression in braces. |
/// | `(Call f x args..)`, `{iterator}..` | The elements of a list or an `Option`. |
/// | `(Branch c [x y] [])` | Several lists. |
/// | `(Clip x _ high)` | An optional input that is left out, or a hole. The last ones need no `_`. |
#[proc_macro]
pub fn build(tokens: TokenStream) -> TokenStream {
    build::build(tokens.into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(Pattern, attributes(pattern))]
pub fn derive_pattern(item: TokenStream) -> TokenStream {
    rule::derive_pattern(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc(hidden)]
#[proc_macro_derive(Generated, attributes(generated))]
pub fn derive_generated(item: TokenStream) -> TokenStream {
    quiet::derive(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
