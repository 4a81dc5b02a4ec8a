//! Every grouping of an associative node.

use match_runtime::{match_rule, match_rules, matchable_node};

use crate::support::{List, Logging, backend};

#[matchable_node(id = usize)]
enum Op {
    Leaf {
        name: char,
    },
    #[node(associative)]
    Concat {
        x: usize,
        y: usize,
        axis: u8,
    },
    #[node(associative, commutative)]
    Mul(usize, usize),
}

backend!(Printer, List<Op>);

#[match_rules]
impl Printer {
    #[match_rule("Leaf{name}")]
    fn leaf(&mut self, name: char) -> String {
        name.to_string()
    }

    #[match_rule("(Concat{axis} a b c d)")]
    fn concat(&mut self, axis: u8, a: String, b: String, c: String, d: String) -> String {
        format!("concat{axis} {a}{b}{c}{d}")
    }

    #[match_rule((Mul Leaf{name: 'd'} Leaf{name: 'b'} x Leaf{name: 'a'}))]
    fn product(&mut self, x: String) -> String {
        format!("product with {x}")
    }
}

/// Every binary tree over `leaves`, in postfix: `None` joins the last two.
fn trees(leaves: &[char]) -> Vec<Vec<Option<char>>> {
    if let [only] = leaves {
        return vec![vec![Some(*only)]];
    }
    let mut all = Vec::new();
    for (left, right) in (1..leaves.len()).map(|split| leaves.split_at(split)) {
        for left in trees(left) {
            all.extend(trees(right).iter().map(|right| [&left, &right[..], &[None]].concat()));
        }
    }
    all
}

fn build(tree: &[Option<char>], mut join: impl FnMut(usize, usize) -> Op) -> List<Op> {
    let (mut nodes, mut stack) = (Vec::new(), Vec::new());
    for step in tree {
        nodes.push(step.map_or_else(
            || {
                let (y, x) = (stack.pop().unwrap(), stack.pop().unwrap());
                join(x, y)
            },
            |name| Op::Leaf { name },
        ));
        stack.push(nodes.len() - 1);
    }
    List(nodes)
}

#[test]
fn operands_keep_their_order_in_all_five_groupings() {
    let trees = trees(&['a', 'b', 'c', 'd']);
    assert_eq!(trees.len(), 5);
    for tree in trees {
        let graph = build(&tree, |x, y| Op::Concat { x, y, axis: 1 });
        assert_eq!(Printer::outputs(&graph), "concat1 abcd");
        for odd in 0..3 {
            let mut axes = (0..3).map(|join| u8::from(join == odd));
            let graph = build(&tree, |x, y| Op::Concat { x, y, axis: axes.next().unwrap() });
            assert!(Printer::outputs(&graph).starts_with("Concat("), "{tree:?} {odd}");
        }
    }
}

#[test]
fn commutative_operands_match_once_in_every_order_and_grouping() {
    let mut count = 0;
    for code in 0..256_usize {
        let leaves = [0, 2, 4, 6].map(|shift| ['a', 'b', 'c', 'd'][code >> shift & 3]);
        let is_permutation = "abcd".chars().all(|name| leaves.contains(&name));
        for tree in trees(&leaves).iter().filter(|_| is_permutation) {
            let graph = build(tree, Op::Mul);
            assert_eq!(Printer::outputs(&graph), "product with c");
            assert_eq!(
                Printer::rules().unwrap().all_matches(&graph, &Printer::default(), 6).len(),
                1
            );
            count += 1;
        }
    }
    assert_eq!(count, 120);
}

#[test]
fn an_explanation_names_the_node_whose_data_differ() {
    let mut axes = [0, 1, 1].into_iter();
    let tree = &trees(&['a', 'b', 'c', 'd'])[0];
    let graph = build(tree, |x, y| Op::Concat { x, y, axis: axes.next().unwrap() });
    let text =
        Printer::rules().unwrap().explain(&graph, &Printer::default(), 6).unwrap().to_string();
    assert!(text.contains("Concat 4 is not regrouped"), "{text}");
}
