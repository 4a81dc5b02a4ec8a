//! Prints terms as SMT-LIB. The term with the number 7 is `t7`; no name of a user's is printed.

use super::{Dag, Node, Op};

/// Declares `nodes`, which include their arguments, and asserts that the condition `root` holds.
pub(crate) fn assertion(dag: &Dag, nodes: &[usize], root: u32) -> String {
    let sort = |width: u32| format!("(_ BitVec {width})");
    let mut lines = vec![format!("(declare-fun memory ({}) {})", sort(64), sort(8))];
    for (number, function) in dag.functions.iter().enumerate() {
        let [x, y, result] = function.key.1.map(sort);
        lines.push(format!("(declare-fun f{number} ({x} {y}) {result})"));
    }
    for &index in nodes {
        let node = &dag.nodes[index];
        lines.push(match expression(dag, node) {
            Some(body) => format!("(define-fun t{index} () {} {body})", sort(node.width)),
            None => format!("(declare-const t{index} {})", sort(node.width)),
        });
    }
    lines.push(format!("(assert (= t{root} #b1))"));
    lines.join("\n")
}

/// `None` for an input.
fn expression(dag: &Dag, node: &Node) -> Option<String> {
    let [x, y, z] = node.arguments;
    let binary = |name: &str| format!("({name} t{x} t{y})");
    let condition = |name| format!("(ite {} #b1 #b0)", binary(name));
    let extend = |name| format!("((_ {name} {}) t{x})", node.width - dag.nodes[x as usize].width);
    Some(match node.op {
        Op::Input(_) => return None,
        Op::Constant(bits) => format!("(_ bv{bits} {})", node.width),
        Op::Byte => format!("(memory t{x})"),
        Op::Not => format!("(bvnot t{x})"),
        Op::Add => binary("bvadd"),
        Op::Sub => binary("bvsub"),
        Op::Mul => binary("bvmul"),
        Op::DivU => binary("bvudiv"),
        Op::DivS => binary("bvsdiv"),
        Op::RemU => binary("bvurem"),
        Op::RemS => binary("bvsrem"),
        Op::And => binary("bvand"),
        Op::Or => binary("bvor"),
        Op::Xor => binary("bvxor"),
        Op::Shl => binary("bvshl"),
        Op::ShrU => binary("bvlshr"),
        Op::ShrS => binary("bvashr"),
        Op::Equal => condition("="),
        Op::LessU => condition("bvult"),
        Op::LessS => condition("bvslt"),
        Op::Select => format!("(ite (= t{x} #b1) t{y} t{z})"),
        Op::Extract(low) => format!("((_ extract {} {low}) t{x})", low + node.width - 1),
        Op::ZeroExtend => extend("zero_extend"),
        Op::SignExtend => extend("sign_extend"),
        Op::Concat => binary("concat"),
        Op::Apply(number) => binary(&format!("f{number}")),
    })
}

/// The bit-vector literals in a reply, in order.
pub(crate) fn literals(reply: &str) -> Vec<u128> {
    let literal = |word: &str| match word.split_at_checked(2)? {
        ("#x", digits) => u128::from_str_radix(digits, 16).ok(),
        ("#b", digits) => u128::from_str_radix(digits, 2).ok(),
        _ => None,
    };
    reply.split(['(', ')', ' ', '\n']).filter_map(literal).collect()
}
