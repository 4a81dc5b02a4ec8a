//! Prints a rule, with its variants and its position table on request.

use std::fmt::{self, Write};

use super::{Pattern, Rule, Step};

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {} at {}:{}", self.method(), self.pattern(), self.file(), self.line())?;
        if f.alternate() {
            self.write_options(f)?;
            write_variants(&self.pattern, f)?;
            write_positions(&self.pattern, f)?;
        }
        Ok(())
    }
}

impl Rule {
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
        if self.inheritance > 0 {
            f.write_str(", inherited")?;
        }
        self.guard().map_or(Ok(()), |guard| write!(f, "\n  when {guard}"))
    }
}

fn write_variants(pattern: &Pattern, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let count = pattern.variant_count();
    if pattern.is_wide() {
        return write!(f, "\n  {count} variants");
    }
    for swaps in (0..count as u64).filter(|_| count > 1) {
        write!(f, "\n  variant {swaps}: ")?;
        write_variant(pattern, 0, swaps, f)?;
    }
    Ok(())
}

fn write_variant(
    pattern: &Pattern,
    position: usize,
    swaps: u64,
    f: &mut impl Write,
) -> fmt::Result {
    let step = &pattern.steps[position];
    let Some(arguments) = step.position.arguments else { return f.write_str(&step.label()) };
    write!(f, "({}", step.label())?;
    let mut order: Vec<usize> = (0..arguments.len()).collect();
    if swaps & step.swap != 0 {
        order.reverse();
    }
    for argument in order {
        let is_list = matches!(arguments[argument], super::Argument::List { .. });
        f.write_str(if is_list { " [" } else { " " })?;
        let is_inside =
            |child: &usize| usize::from(pattern.steps[*child].position.argument) == argument;
        for (count, child) in pattern.children(position).filter(is_inside).enumerate() {
            f.write_str(if count > 0 { " " } else { "" })?;
            write_variant(pattern, child, swaps, f)?;
        }
        f.write_str(if is_list { "]" } else { "" })?;
    }
    f.write_str(")")
}

fn write_positions(pattern: &Pattern, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (position, step) in pattern.steps.iter().enumerate() {
        let swaps = if step.swap == 0 { "" } else { ", may swap" };
        write!(
            f,
            "\n  position {position}: {} is {}{swaps}",
            path(pattern, position),
            step.label()
        )?;
    }
    Ok(())
}

impl Step {
    /// The position as a pattern writes it, less its inputs and field patterns.
    pub(crate) fn label(&self) -> String {
        let names: Vec<_> = self.classes.iter().map(|class| class.name()).collect();
        let mut label = names.join("|");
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
