//! Prints a rule, with its variants and its position table on request.

use std::fmt;

use super::{Declaration, Pattern, Rule, Step, expand};

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {} at {}:{}", self.method, self.pattern, self.file, self.line)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.declaration.fmt(f)?;
        if f.alternate() {
            self.write_options(f)?;
            if !self.is_plain {
                return self.write_expansions(f);
            }
            write_variants(&self.pattern, f)?;
            write_positions(&self.pattern, f)?;
        }
        Ok(())
    }
}

/// A longer pattern is laid out on several lines.
const LINE: usize = 60;

/// As many as four commutative operands have groupings.
const MAX_LISTED_EXPANSIONS: usize = 15;

impl Rule {
    /// Writes the rule for an explanation. In a large pattern it marks the position `failed`.
    pub(crate) fn write_marked(
        &self,
        f: &mut fmt::Formatter<'_>,
        failed: Option<usize>,
    ) -> fmt::Result {
        if self.pattern().chars().count() <= LINE {
            write!(f, "{self}")?;
            if self.is_plain || self.has_partners() {
                return Ok(());
            }
            f.write_str(", as")?;
        } else {
            write!(f, "`{}` at {}:{}", self.method(), self.file(), self.line())?;
        }
        let mut lines = Vec::new();
        let is_short = text(&self.pattern, 0, 0, Step::full_label).chars().count() <= LINE;
        let failed = failed.filter(|_| self.is_plain || !is_short);
        roots(&self.pattern).for_each(|root| lay_out(&self.pattern, root, failed, 0, &mut lines));
        lines.iter().try_for_each(|(depth, text, is_marked)| {
            let mark = if *is_marked { "   <-- here" } else { "" };
            write!(f, "\n        {:indent$}{text}{mark}", "", indent = 2 * depth)
        })
    }

    fn write_expansions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let expansions = expand(self.declaration.positions).unwrap_or_default();
        for (number, expansion) in expansions.iter().enumerate().take(MAX_LISTED_EXPANSIONS) {
            let pattern = Pattern::new(&expansion.parts);
            let texts: Vec<_> =
                roots(&pattern).map(|it| text(&pattern, it, 0, Step::full_label)).collect();
            write!(f, "\n  expansion {number}: {}", texts.join(", after "))?;
            if pattern.swaps > 0 {
                write!(f, ", in {} variants", pattern.variant_count())?;
            }
        }
        match expansions.len().saturating_sub(MAX_LISTED_EXPANSIONS) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more expansions"),
        }
    }

    fn write_options(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n  priority {}, cost ", self.priority())?;
        match self.declaration.cost {
            Some(cost) => write!(f, "{cost}")?,
            None => f.write_str("computed")?,
        }
        if let Some(operand) = self.operand_type() {
            write!(f, ", builds `{operand}`")?;
        }
        if self.declaration.duplicate {
            f.write_str(", may duplicate pure nodes")?;
        }
        if self.phase() != 0 {
            write!(f, ", phase {}", self.phase())?;
        }
        if self.declaration.free {
            f.write_str(", free in loops")?;
        }
        if self.declaration.exclusive {
            f.write_str(", exclusive")?;
        }
        if let Some(placing) = &self.placing {
            let name = |slot: u8| self.pattern.steps[usize::from(slot)].position.name;
            for &(slot, result) in &placing.provided {
                let result = if result > 0 { format!(".{result}") } else { String::new() };
                write!(f, ", provides `{}{result}`", name(slot))?;
            }
            placing.at.map_or(Ok(()), |slot| write!(f, ", at `{}`", name(slot)))?;
        }
        if self.inheritance > 0 {
            f.write_str(", inherited")?;
        }
        self.guard().map_or(Ok(()), |guard| write!(f, "\n  when {guard}"))
    }
}

fn roots(pattern: &Pattern) -> impl Iterator<Item = usize> {
    (0..pattern.steps.len()).filter(|&at| at == 0 || pattern.steps[at].is_root())
}

fn write_variants(pattern: &Pattern, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let count = pattern.variant_count();
    if pattern.is_wide() {
        return write!(f, "\n  {count} variants");
    }
    for swaps in (0..count as u64).filter(|_| count > 1) {
        write!(f, "\n  variant {swaps}: {}", text(pattern, 0, swaps, Step::label))?;
    }
    Ok(())
}

/// The subpattern at `position`, on one line.
fn text(pattern: &Pattern, position: usize, swaps: u64, label: fn(&Step) -> String) -> String {
    let step = &pattern.steps[position];
    let mut arguments: Vec<_> = arguments(pattern, position)
        .map(|(is_list, children)| {
            let texts: Vec<_> =
                children.iter().map(|&it| text(pattern, it, swaps, label)).collect();
            if is_list {
                format!(" [{}]", texts.join(" "))
            } else {
                format!(" {}", texts.join(" "))
            }
        })
        .collect();
    if swaps & step.swap != 0 {
        arguments.reverse();
    }
    let look = look(pattern, position);
    match step.position.arguments {
        Some(_) => format!("{look}({}{})", label(step), arguments.concat()),
        None => format!("{look}{}", label(step)),
    }
}

/// The `&` before the outermost node of a subtree that is looked at.
fn look(pattern: &Pattern, position: usize) -> &'static str {
    let step = &pattern.steps[position];
    let is_outermost = step.is_typed() && !pattern.steps[step.parent].position.looks;
    if step.position.looks && is_outermost { "&" } else { "" }
}

/// For each argument, whether it is in brackets, and its positions.
fn arguments(pattern: &Pattern, position: usize) -> impl Iterator<Item = (bool, Vec<usize>)> {
    let arguments = pattern.steps[position].position.arguments.unwrap_or_default();
    (0..).zip(arguments).map(move |(number, argument)| {
        let is_inside = |&child: &usize| pattern.steps[child].position.argument == number;
        let children = pattern.children(position).filter(is_inside).collect();
        (matches!(argument, super::Argument::List { .. }), children)
    })
}

/// Appends the subpattern's lines, each with its depth and whether it starts with `marked`.
fn lay_out(
    pattern: &Pattern,
    position: usize,
    marked: Option<usize>,
    depth: usize,
    lines: &mut Vec<(usize, String, bool)>,
) {
    let (step, whole) = (&pattern.steps[position], text(pattern, position, 0, Step::full_label));
    let above =
        |&at: &usize| (at > 0 && !pattern.steps[at].is_root()).then(|| pattern.steps[at].parent);
    let holds_mark = std::iter::successors(marked, above).skip(1).any(|at| at == position);
    if step.position.arguments.is_none() || (whole.chars().count() <= LINE && !holds_mark) {
        return lines.push((depth, whole, marked == Some(position)));
    }
    let close = |lines: &mut Vec<(_, String, _)>, end| {
        lines.iter_mut().rev().take(1).for_each(|it| it.1.push(end))
    };
    lines.push((
        depth,
        format!("{}({}", look(pattern, position), step.full_label()),
        marked == Some(position),
    ));
    for (is_list, children) in arguments(pattern, position) {
        lines.extend(is_list.then(|| (depth + 1, "[".to_owned(), false)));
        let depth = depth + 1 + usize::from(is_list);
        children.into_iter().for_each(|child| lay_out(pattern, child, marked, depth, lines));
        if is_list {
            close(lines, ']');
        }
    }
    close(lines, ')');
}

fn write_positions(pattern: &Pattern, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (position, step) in pattern.steps.iter().enumerate() {
        let swaps = if step.swap == 0 { "" } else { ", may swap" };
        write!(
            f,
            "\n  position {position}: {} is {}{}{swaps}",
            path(pattern, position),
            look(pattern, position),
            step.label()
        )?;
    }
    Ok(())
}

impl Step {
    /// The position as a pattern writes it, less its inputs and field patterns.
    pub(crate) fn label(&self) -> String {
        self.label_with("")
    }

    fn full_label(&self) -> String {
        let tests = self.position.fields.iter().map(|it| format!("{}: {}", it.field, it.pattern));
        match tests.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => self.label(),
            tests => self.label_with(&format!("{{{tests}}}")),
        }
    }

    fn label_with(&self, fields: &str) -> String {
        let names: Vec<_> = self.classes.iter().map(|class| class.name()).collect();
        let mut label = names.join("|") + fields;
        if self.position.result > 0 {
            label += &format!(".{}", self.position.result);
        }
        match self.position.name {
            "" if label.is_empty() => label.push('_'),
            "" => {}
            name if label.is_empty() => label += name,
            name => label += &format!("={name}"),
        }
        label + if self.position.rest { ".." } else { "" }
    }
}

/// The fields that lead from the root to `position`, as in `root.x.args[1]`.
fn path(pattern: &Pattern, position: usize) -> String {
    if position == 0 {
        return "root".to_owned();
    }
    let step = &pattern.steps[position];
    let field = pattern.steps[step.parent].classes[0].edges()[step.edge.slot as usize];
    let rest = if step.position.rest { ".." } else { "" };
    let index =
        if field.is_list() { format!("[{}{rest}]", step.edge.index) } else { String::new() };
    format!("{}.{}{index}", path(pattern, step.parent), field.name())
}
