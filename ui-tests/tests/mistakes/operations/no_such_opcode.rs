#[derive(Clone, Copy, PartialEq)]
enum Opcode { Neg }

match_runtime::operations! {
    from node: (Opcode, Vec<u32>) { opcode: Opcode = node.0, inputs: u32 = node.1.iter().copied() }
    enum Op { Neg(x), Not(x) }
}

fn main() {}
