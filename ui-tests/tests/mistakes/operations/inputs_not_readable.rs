struct Node { opcode: String, inputs: Vec<u32>, attributes: Vec<(String, Attribute)> }

enum Attribute { Int(i64) }

match_runtime::operations! {
    from node: Node {
        opcode: &str = &node.opcode,
    }
    attributes { i64 = Attribute::Int }
    enum Op {
        Neg(x),
    }
}

fn main() {}
