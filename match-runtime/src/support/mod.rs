//! What the macros' output calls. None of it is public API.

mod probe;

pub use crate::node::{Flags, Kinds, Shape, View, copied, lent};
pub use inventory;
pub use probe::{AnyId, NoIds, OwnEdges, OwnId, require_graph_id};
pub use std::any::Any;
pub use std::boxed::Box;
pub use std::clone::Clone;
pub use std::convert::Infallible;
pub use std::marker::PhantomData;
pub use std::mem::swap;
pub use std::ops::FnMut;
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, f32, usize};
pub use std::result::Result::{self, Err, Ok};
