//! What the macros' output calls. None of it is public API.

mod check;
mod draft;
mod fields;
mod message;
mod probe;

pub use crate::backend::{
    Attribute, Call, Declared, Element, Entry, Fault, FieldValues, FromId, Missing, Param,
    Registration, Return, RuleBody, Site, Verdict,
};
pub use crate::node::{
    DataKey, DataQuery, Flags, HoleQuery, Kinds, NotCopiedSoReadItFromTheGraph, Shape, View,
    copied, holes, lent, same_data, ways,
};
pub use crate::node::{derived_kind, places};
pub use crate::operations::Reader;
pub use crate::registry::{inherit, registered};
pub use crate::rewrite::{build, patch};
pub use crate::rule::{
    Accepted, Argument, Declaration, FieldTest, Form, Frame, NamedPattern, OperandType, Origin,
    Output, Parameter, ParameterKind, Position, Signature, inside,
};
pub use crate::rule_set::build;
pub use crate::tree::support as tree;
pub use check::{
    FieldNames, Reach, can_hold, check_data, check_edge, check_field, check_node, check_optional,
    check_repeated, check_use, has_strays,
};
pub use draft::{
    Given, check_draft_field, check_draft_fields, check_draft_inputs, check_draft_type,
};
pub use fields::{Answer, Bound, FieldOf, Lent, boxed, fallbacks, unboxed};
pub use inventory;
pub use match_macros::{Generated, Pattern};
pub use probe::{
    AnyId, AnyIdAt, Checks, Is, IsNot, NoIds, OwnEdges, OwnId, OwnIdAt, Pass,
    RulesWithoutAttribute, Seen, Shown, Unseen,
};
pub use std::any::Any;
pub use std::boxed::Box;
pub use std::clone::Clone;
pub use std::cmp::PartialEq;
pub use std::convert::{From, Infallible};
pub use std::default::Default;
pub use std::iter::{IntoIterator, Iterator};
pub use std::marker::{PhantomData, Sized, Sync};
pub use std::mem::swap;
pub use std::ops::{Deref, Fn, FnMut};
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, str, u32, usize};
pub use std::result::Result::{self, Err, Ok};
pub use std::vec::Vec;
