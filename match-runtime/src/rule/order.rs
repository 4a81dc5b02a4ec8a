//! Source order, which settles ties between rules.
//!
//! It goes by module, then by block, then by the place in the block. All the blocks that one macro
//! call stamps out have that call's line, so those go by where their tokens were written.

use std::collections::BTreeMap;

use super::Declaration;

/// A line and a column.
type Place = (u32, u32);

/// Where an `impl` block or a free function stands. The file's path is left out, since it depends
/// on where a crate was built.
#[doc(hidden)]
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// Of its first rule, or of the outermost macro call that wrote that rule.
    pub call: Place,
    /// Of its attribute, which may stand in a macro's definition.
    pub template: Place,
    /// Places at the borders of the macro's arguments in it.
    pub arguments: &'static [Place],
    pub first_method: &'static str,
}

/// A key for each of `declarations` that sorts them into source order.
pub(crate) fn source_keys(declarations: Vec<&'static Declaration>) -> Vec<impl Ord> {
    let mut stamps: BTreeMap<_, Vec<&Origin>> = BTreeMap::new();
    for declaration in &declarations {
        let Some(origin) = declaration.origin else { continue };
        let origins = stamps.entry((declaration.module, origin.call, origin.template)).or_default();
        if origins.last() != Some(&origin) {
            origins.push(origin);
        }
    }
    // Repeated templates that follow each other are taken for one repetition, whose stamps
    // alternate as their arguments do.
    let mut repetitions = BTreeMap::new();
    let mut open = None;
    for (&(module, call, template), origins) in &stamps {
        let varying = first_varying(origins);
        let continued = open.filter(|&(other, _)| other == (module, call) && varying.is_some());
        let start = continued.map_or(template, |(_, start)| start);
        open = varying.map(|_| ((module, call), start));
        repetitions.insert((module, call, template), (start, varying));
    }
    let key = |declaration: &'static Declaration| {
        let Declaration { module, origin, ordinal, line, column, method, pattern, guard, .. } =
            *declaration;
        let call = origin.map_or((line, column), |origin| origin.call);
        let stamp = origin.and_then(|origin| {
            let (start, varying) = *repetitions.get(&(module, call, origin.template))?;
            Some((start, varying.and_then(|index| origin.arguments.get(index))))
        });
        (module, call, stamp, origin, ordinal, method, pattern, guard)
    };
    declarations.into_iter().map(key).collect()
}

/// The first argument in which the stamps of one template differ.
fn first_varying(origins: &[&Origin]) -> Option<usize> {
    let longest = origins.iter().map(|origin| origin.arguments.len()).max()?;
    (0..longest).find(|&index| {
        origins.windows(2).any(|pair| pair[0].arguments.get(index) != pair[1].arguments.get(index))
    })
}
