//! Refuses classes that keep blocks or regions where no copy or effect would follow them.
//!
//! `#[matchable_node]` looks for stray node ids, and accepts those that `data(...)` lists.

use std::any::type_name;
use std::sync::LazyLock;

use match_runtime::reflect::Schema;
use match_runtime::{FieldKind, NodeClass};
use rustc_hash::FxHashMap;

use crate::{BlockId, GraphError, RegionId};

pub fn check_data_fields(class: &NodeClass) -> Result<(), GraphError> {
    // Empty in a correct program, so an insertion hashes nothing.
    static REFUSED: LazyLock<FxHashMap<&'static NodeClass, GraphError>> = LazyLock::new(|| {
        Schema::all().iter().filter_map(|schema| Some((schema.class(), refusal(schema)?))).collect()
    });
    REFUSED.get(class).cloned().map_or(Ok(()), Err)
}

fn refusal(schema: &Schema) -> Option<GraphError> {
    let fields = schema.class().fields().iter().enumerate();
    fields.filter(|(_, field)| field.kind() == FieldKind::Data).find_map(|(index, field)| {
        let (class, field) = (schema.class().name(), field.name());
        if schema.holds::<RegionId>(index) {
            return Some(GraphError::UnlistedRegion { class, field });
        }
        let ty = schema.type_name(index)?;
        let is_hidden = names_an_id(ty) && !schema.holds::<BlockId>(index);
        is_hidden.then_some(GraphError::HiddenIds { class, field, ty })
    })
}

fn names_an_id(ty: &str) -> bool {
    let ids = [type_name::<BlockId>(), type_name::<RegionId>()];
    let mut paths = ty.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    paths.any(|path| ids.contains(&path))
}
