//! egg as a matcher: all functions in one e-graph, which is searched for each variant.

use anyhow::Result;
use egg::{EGraph, Id, Searcher, SymbolLang};
use shapes::Pattern;

use super::function::Function;

pub struct Egg {
    egraph: EGraph<SymbolLang, ()>,
    /// The variants with their rules, the least preferred first.
    variants: Vec<(u64, egg::Pattern<SymbolLang>)>,
    /// The e-class of each node to match.
    classes: Vec<Id>,
}

impl Egg {
    pub fn new(rules: &[Pattern], functions: &[Function]) -> Result<Self> {
        let mut variants = Vec::new();
        for (rule, pattern) in rules.iter().enumerate().rev() {
            for variant in pattern.variants() {
                variants.push((rule as u64, text(&variant, &mut 0).parse()?));
            }
        }
        let (mut egraph, mut classes) = (EGraph::default(), Vec::new());
        for function in functions {
            add_function(function, &mut egraph, &mut classes);
        }
        egraph.rebuild();
        Ok(Self { egraph, variants, classes })
    }

    /// For each node, one more than the number of the rule that wins there, or zero.
    pub fn choose(&self) -> Vec<u64> {
        let mut winners = vec![0; self.egraph.nodes().len()];
        for (rule, variant) in &self.variants {
            for found in variant.search(&self.egraph) {
                winners[usize::from(found.eclass)] = rule + 1;
            }
        }
        self.classes.iter().map(|&class| winners[usize::from(class)]).collect()
    }
}

/// A node without inputs gets a child of its own, or egg would merge all constants into one.
fn add_function(function: &Function, egraph: &mut EGraph<SymbolLang, ()>, out: &mut Vec<Id>) {
    let fresh = |egraph: &mut EGraph<SymbolLang, ()>| {
        egraph.add(SymbolLang::leaf(egraph.nodes().len().to_string()))
    };
    let mut classes = vec![None; function.plain.len()];
    for &index in &function.indices {
        let node = function.plain[index as usize];
        let mut children: Vec<Id> = (node.inputs[..node.op.inputs().len()].iter())
            .map(|&input| *classes[input as usize].get_or_insert_with(|| fresh(egraph)))
            .collect();
        if children.is_empty() {
            children.push(fresh(egraph));
        }
        let class = egraph.add(SymbolLang::new(format!("{:?}", node.op), children));
        classes[index as usize] = Some(class);
        out.push(class);
    }
}

fn text(pattern: &Pattern, variables: &mut usize) -> String {
    let Some(op) = pattern.op() else {
        *variables += 1;
        return format!("?v{variables}");
    };
    let inputs = if pattern.inputs().is_empty() { &[Pattern::Any] } else { pattern.inputs() };
    let inputs: Vec<_> = inputs.iter().map(|input| text(input, variables)).collect();
    format!("({op:?} {})", inputs.join(" "))
}
