//! Lists every way in which a subpattern fits a value. It expands no pattern, but follows the graph.

use std::sync::LazyLock;

use match_tests::toy::Id;

use super::matcher::{Bound, product};
use crate::machine::{key, permit};
use crate::program::{Edge, Program};
use crate::rules::spec::{Alternative, Form, Kind, Pattern};

/// Stands for the inner nodes of a grouping.
static REGROUPED: LazyLock<Pattern> = LazyLock::new(|| Pattern {
    head: vec![Alternative {
        name: "Add".into(),
        kinds: vec![Kind::Add],
        data: None,
        binding: None,
    }],
    arguments: Some(vec![Vec::new(); 2]),
    ..Pattern::default()
});

#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    looks: bool,
    /// Within a named pattern: its use, and the context of that.
    user: Option<(&'static Pattern, &'a Context<'a>)>,
}

type Ways = Vec<Vec<Bound>>;

pub fn orders(
    program: &Program,
    pattern: &'static Pattern,
    id: Id,
    edge: Option<Edge>,
    context: Context<'_>,
) -> Ways {
    let context = Context { looks: context.looks || pattern.looks, ..context };
    let instead = |other, context| orders(program, other, id, edge, context);
    let bound = Bound { pattern, id, edge, swapped: false, looks: context.looks };
    let mut ways = match &pattern.form {
        Form::Either => {
            pattern.operands().into_iter().flat_map(|it| instead(it, context)).collect()
        }
        Form::Named(it) if it.is_guarded && permit(it.number, &[key(id)]).is_none() => Vec::new(),
        Form::Named(it) => {
            instead(&it.pattern, Context { user: Some((pattern, &context)), ..context })
        }
        Form::Input(number) => {
            let (user, outer) = context.user.unwrap();
            instead(user.operands()[*number], Context { looks: context.looks, ..*outer })
        }
        Form::Plain if pattern.head.is_empty() => vec![vec![bound]],
        Form::Plain if pattern.is_grouping() => groupings(program, bound, context),
        Form::Plain => node(program, bound, context),
    };
    if pattern.is_optional {
        ways.extend(instead(pattern.operands()[0], context));
    }
    ways
}

fn node(program: &Program, bound: Bound, context: Context<'_>) -> Ways {
    let Bound { pattern, id, .. } = bound;
    let Some(node) = program.nodes[id.place].as_ref().filter(|_| id.result == pattern.result)
    else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for swapped in [false, true] {
        let may_swap = node.can_swap() && pattern.arguments.is_some();
        if (swapped && !may_swap) || !node.fits(pattern, swapped) {
            continue;
        }
        let mut partial = vec![vec![Bound { swapped, ..bound }]];
        for (argument, patterns) in pattern.arguments.iter().flatten().enumerate() {
            let slot = argument ^ usize::from(swapped);
            let (ids, has_rest) = (&node.slots[slot], patterns.iter().any(|one| one.is_rest));
            let fixed = patterns.len() - usize::from(has_rest);
            if ids.len() < fixed || (ids.len() > fixed && !has_rest) {
                partial.clear();
                break;
            }
            for (index, &input) in ids.iter().enumerate() {
                let (pattern, edge) = (&patterns[index.min(fixed)], Some((id.place, slot, index)));
                partial = product(&partial, &orders(program, pattern, input, edge, context));
            }
        }
        found.extend(partial);
    }
    found
}

/// Cuts the tree of sums at `top` into as many terms as there are operands, and deals those out.
fn groupings(program: &Program, top: Bound, context: Context<'_>) -> Ways {
    let operands = top.pattern.operands();
    let mut cuts = vec![(Vec::new(), vec![top])];
    for _ in 1..operands.len() {
        let split = |(sums, terms): &(Vec<Bound>, Vec<Bound>), index: usize| {
            let sum = terms[index];
            let node = program.nodes[sum.id.place]
                .as_ref()
                .filter(|it| it.kind == Kind::Add && sum.id.result == 0)?;
            let inputs = (0..2).map(|slot| {
                let (id, edge) = (node.slots[slot][0], Some((sum.id.place, slot, 0)));
                Bound { pattern: &REGROUPED, id, edge, ..top }
            });
            let mut terms = terms.clone();
            terms.splice(index..=index, inputs);
            Some(([&sums[..], &[sum]].concat(), terms))
        };
        let splits = cuts.iter().flat_map(|cut| (0..cut.1.len()).filter_map(|at| split(cut, at)));
        cuts = splits.collect();
    }
    let deal = |(sums, terms)| {
        deal(program, &operands, terms, context)
            .into_iter()
            .map(move |way| [Vec::clone(&sums), way].concat())
    };
    cuts.into_iter().flat_map(deal).collect()
}

fn deal(
    program: &Program,
    operands: &[&'static Pattern],
    terms: Vec<Bound>,
    context: Context<'_>,
) -> Ways {
    let [first, others @ ..] = operands else { return vec![Vec::new()] };
    let ways = (0..terms.len()).flat_map(|index| {
        let mut left = terms.clone();
        let Bound { id, edge, .. } = left.remove(index);
        product(&orders(program, first, id, edge, context), &deal(program, others, left, context))
    });
    ways.collect()
}
