//! What the parser keeps of a node until its last region ends.

use match_runtime::reflect::{Draft, Schema};
use match_runtime::{Effect, Field};

use super::lex::Token;
use crate::{NodeId, RegionId};

pub struct OpenNode<'t> {
    pub name: Token<'t>,
    pub schema: &'static Schema,
    pub draft: Draft,
    pub ids: Vec<NodeId>,
    /// Each with the number of its field.
    pub regions: Vec<(usize, RegionId)>,
    pub raised: Option<Effect>,
    pub after: Vec<(Token<'t>, NodeId)>,
}

impl OpenNode<'_> {
    pub fn fields(&self) -> impl Iterator<Item = (usize, &'static Field)> + use<> {
        self.schema.class().fields().iter().enumerate()
    }
}
