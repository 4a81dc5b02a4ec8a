//! Simplifies an expression tree, and then lowers it to three-address code.

use match_runtime::tree::{Tree, TreeId};
use match_runtime::{Backend, Patch, match_backend, match_rule, match_rules, matchable_node};

#[matchable_node(tree)]
#[derive(Debug)]
enum Expr {
    Number(i64),
    Variable(char),
    #[node(commutative)]
    Add(Box<Expr>, Box<Expr>),
    Sub(Box<Expr>, Box<Expr>),
    #[node(writes)]
    Call(&'static str, Vec<Expr>),
    #[node(writes)]
    Return(Option<Box<Expr>>),
}

struct Simplify;

#[match_backend]
impl Backend for Simplify {
    type Ir = Tree<Expr>;
    type Value = TreeId;
}

#[match_rules]
impl Simplify {
    #[match_rule("(Add x Number{0: 0})")]
    fn identity(&mut self, x: TreeId) -> TreeId {
        x
    }

    #[match_rule("(Sub x x)")]
    fn cancel(&mut self, patch: &mut Patch<Tree<Expr>>) -> TreeId {
        patch.add(FlatExpr::Number(0))
    }
}

struct Machine(Vec<String>);

#[match_backend]
impl Backend for Machine {
    type Ir = Tree<Expr>;
    type Value = String;
}

#[match_rules]
impl Machine {
    fn emit(&mut self, operation: &str, operands: &[String]) -> String {
        let result = format!("t{}", self.0.len());
        self.0.push(format!("{result} = {operation} {}", operands.join(", ")));
        result
    }

    #[match_rule("Number")]
    fn number(&mut self, root: &NumberNode) -> String {
        root.0.to_string()
    }

    #[match_rule("Variable")]
    fn variable(&mut self, root: &VariableNode) -> String {
        root.0.to_string()
    }

    #[match_rule("(Add x y)")]
    fn add(&mut self, x: String, y: String) -> String {
        self.emit("add", &[x, y])
    }

    #[match_rule("(Sub x y)")]
    fn sub(&mut self, x: String, y: String) -> String {
        self.emit("sub", &[x, y])
    }

    #[match_rule("(Call arguments..)")]
    fn call(&mut self, root: &CallNode, arguments: &[String]) -> String {
        self.emit(root.0, arguments)
    }

    #[match_rule("(Return value..)")]
    fn leave(&mut self, value: Option<String>) -> String {
        self.emit("return", value.as_slice())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    use Expr::*;
    let sum = |k| Box::new(Add(Variable('a').into(), Number(k).into()));
    let arguments = vec![Sub(sum(1), sum(1)), Sub(sum(0), sum(2))];
    let mut tree = Tree::new(&Return(Some(Call("max", arguments).into())));
    Simplify::rules()?.rewrite(&mut tree, &mut Simplify)?;
    let mut machine = Machine(Vec::new());
    Machine::rules()?.lower(&tree, &mut machine)?;
    println!("{:?}\n{}", tree.rebuild()?, machine.0.join("\n"));
    Ok(())
}
