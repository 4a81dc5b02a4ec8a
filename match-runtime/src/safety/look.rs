//! Judges a node that a pattern looks at with `&`, and so neither moves nor repeats.

use super::{Fate, Hazard, Standing};
use crate::facts::{Facts, Place, flag};

/// The node stays, so whatever is covered beneath it is copied.
pub(crate) fn look(
    facts: &Facts,
    root: Place,
    parent: Standing,
    place: Place,
) -> Result<Standing, Hazard> {
    let mut values = facts.inputs(place).map(|def| facts.place(def)).chain([place]);
    if facts.at(place).is(flag::PHI) || facts.at(parent.place).is(flag::PHI) {
        Err(Hazard::CrossesPhi)
    } else if facts.region(place) != facts.region(root) {
        Err(Hazard::CrossesRegion)
    } else if !facts.at(place).is(flag::LIVE) {
        Err(Hazard::Dead)
    } else if values.any(|value| facts.at(value).is(flag::OVERWRITTEN)) {
        // The match would read at the root what was valid only at the node.
        Err(Hazard::Overwritten)
    } else {
        Ok(Standing { place, fate: Fate::Copied, ..parent })
    }
}
