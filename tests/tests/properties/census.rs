//! Notes which forms of the language a property has met, so that it cannot pass by missing one.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::case::Case;
use crate::oracle::matcher::{Binding, Bound};
use crate::rules::spec::{Alternative, Form, Guard, Kind, Part, Pattern, Slot, Type};

/// For each form, whether it was met in an assembled rule, and in one that the macros expanded.
#[derive(Default)]
pub struct Census(RefCell<BTreeMap<&'static str, [bool; 2]>>);

impl Census {
    pub fn record(&self, case: &Case<'_>, binding: &Binding) {
        let mut seen = self.0.borrow_mut();
        let inner = binding.bounds.iter().flat_map(|bound| pattern_forms(binding, bound));
        for (form, is_used) in rule_forms(binding).into_iter().chain(inner) {
            seen.entry(form).or_default()[usize::from(case.rules.is_written)] |= is_used;
        }
    }

    pub fn unseen(&self) -> Vec<&'static str> {
        let seen = self.0.borrow();
        assert!(!seen.is_empty());
        seen.iter().filter(|(_, ways)| ways.contains(&false)).map(|(&form, _)| form).collect()
    }
}

fn rule_forms(binding: &Binding) -> [(&'static str, bool); 17] {
    let (spec, is_operand) = (binding.spec, binding.spec.returns != Type::Value);
    let has = |test: fn(&Pattern) -> bool| spec.pattern.preorder().into_iter().any(test);
    let is_taken =
        |it: &Bound| spec.takes.iter().any(|take| Some(&take.name) == it.pattern.name.as_ref());
    [
        ("quoted", spec.is_quoted()),
        ("unquoted", !spec.is_quoted()),
        ("conversion", spec.pattern.head.is_empty()),
        ("operand", is_operand),
        ("operand of a later result", is_operand && spec.pattern.result > 0),
        ("consumer", spec.consumer.is_some()),
        ("guard", spec.guard == Guard::Test),
        ("guard that binds", spec.guard == Guard::Bind),
        ("computed cost", spec.cost.is_none()),
        ("duplicate", spec.duplicate),
        ("input of a typed leaf", spec.takes.iter().any(|take| take.part == Part::InputX)),
        ("alternative subtrees", has(|it| matches!(it.form, Form::Either))),
        ("named pattern", has(|it| matches!(it.form, Form::Named(_)))),
        ("named pattern with a guard", spec.definitions().iter().any(|it| it.is_guarded)),
        (
            "optional node left out",
            has(|it| it.is_optional) && !binding.bounds.iter().any(|it| it.pattern.is_optional),
        ),
        ("value taken beneath `&`", binding.bounds.iter().any(|it| it.looks && is_taken(it))),
        ("five operators or more", binding.covered().count() >= 5),
    ]
}

fn pattern_forms(binding: &Binding, bound: &Bound) -> [(&'static str, bool); 22] {
    let pattern = bound.pattern;
    let (is_typed, is_open) = (!pattern.head.is_empty(), pattern.arguments.is_some());
    let (is_inner, is_named) = (bound.edge.is_some(), pattern.name.is_some());
    let any = |test: fn(&Alternative) -> bool| pattern.head.iter().any(test);
    let has = |slot| is_open && pattern.slots().contains(&slot);
    [
        ("capture", !is_typed && is_named),
        ("wildcard", !is_typed && !is_named),
        ("nested node", is_inner && is_open),
        ("captured inner node", is_inner && is_open && is_named),
        ("typed leaf", is_inner && is_typed && !is_open),
        ("repeated name", binding.namesakes(bound).count() > 1),
        ("alternatives", pattern.head.len() > 1),
        ("group", any(|alternative| alternative.kinds.len() > 1)),
        ("field pattern", any(|alternative| alternative.data.is_some())),
        ("field pattern that binds", any(|alternative| alternative.binding.is_some())),
        ("optional node", pattern.is_optional),
        ("grouping", pattern.is_grouping()),
        ("look", is_typed && bound.looks),
        ("two results under one name", binding.namesakes(bound).any(|other| other.id != bound.id)),
        ("later result", is_inner && pattern.result > 0),
        ("swap", bound.swapped),
        ("mirror", bound.swapped && pattern.kinds().eq([Kind::Cmp])),
        ("rest", pattern.is_rest),
        ("list in brackets", has(Slot::List) && !pattern.is_spread),
        ("list without brackets", has(Slot::List) && pattern.is_spread),
        ("several lists", is_open && pattern.slots() == [Slot::List; 2]),
        ("optional input", has(Slot::Optional)),
    ]
}
