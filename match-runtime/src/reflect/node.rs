//! A node whose type is not known.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::field_type::{Boxed, FieldType};
use super::{Literal, Need, ReflectError, Schema};

/// A node of any class that can be shared between threads.
pub type BoxedNode = Box<dyn Reflect + Send + Sync>;

/// A node whose fields can be reached without knowing its type.
///
/// `#[matchable_node]` implements it; nothing else should. Fields are named by their places in
/// [`NodeClass::fields`](crate::NodeClass::fields). `dyn Reflect` has further methods.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a node that a generic graph can hold",
    note = "put `#[matchable_node]` on its declaration; it must not borrow, nor be `remote` or `transparent`"
)]
pub trait Reflect: Any + Upcast {
    /// The node's class, with the types of its fields.
    fn schema(&self) -> &'static Schema;

    /// A field.
    fn field(&self, index: usize) -> Option<&dyn Any>;

    /// A field, to change.
    fn field_mut(&mut self, index: usize) -> Option<&mut dyn Any>;

    /// Calls `visit` with the slot and the id of every edge, in slot order.
    fn visit_edges(&self, visit: &mut dyn FnMut(usize, &dyn Any));

    /// Calls `visit` with the id of every edge that can be changed, in slot order.
    fn visit_edges_mut(&mut self, visit: &mut dyn FnMut(&mut dyn Any));

    /// [`Node::has_mirror`](crate::Node::has_mirror).
    fn node_has_mirror(&self) -> bool;

    /// [`Node::copy_to`](crate::Node::copy_to).
    fn copy_node_to(&self, slot: &mut dyn Any);
}

/// Rust 1.85 cannot turn a `dyn Reflect` into a `dyn Any` by itself.
pub trait Upcast {
    fn upcast_to_any(&self) -> &dyn Any;
}

impl<T: Any> Upcast for T {
    #[inline]
    fn upcast_to_any(&self) -> &dyn Any {
        self
    }
}

impl dyn Reflect {
    /// The node, for downcasting to its own type.
    #[inline]
    pub fn upcast(&self) -> &dyn Any {
        self.upcast_to_any()
    }

    /// The items of a field that is a `T` or a list of them; nothing for any other field.
    pub fn items<T: Any>(&self, field: usize) -> impl Iterator<Item = &T> {
        let parts = self.typed_field(field).ok();
        (0..).map_while(move |index| {
            let (value, ty) = parts?;
            (ty.items.get)(value, index)?.downcast_ref()
        })
    }

    /// One of the `items`, to change.
    pub fn item_mut<T: Any>(&mut self, field: usize, index: usize) -> Option<&mut T> {
        let ty = self.schema().field_type(field).ok()?;
        (ty.items.get_mut)(self.field_mut(field)?, index)?.downcast_mut()
    }

    /// The value of a field whose type is [`Data`](super::Data).
    pub fn literal(&self, field: usize) -> Result<Literal, ReflectError> {
        let (value, ty) = self.typed_field(field)?;
        let literal = ty.data.and_then(|data| (data.read)(value));
        literal.ok_or_else(|| self.schema().lacks(field, Need::Data))
    }

    /// Whether `other` is of the same class and has the same value in a field.
    ///
    /// Floats in a [`Data`](super::Data) type compare by their bits.
    pub fn same_field(&self, other: &dyn Reflect, field: usize) -> Result<bool, ReflectError> {
        if self.schema().class() != other.schema().class() {
            return Ok(false);
        }
        let ((own, ty), (others, _)) = (self.typed_field(field)?, other.typed_field(field)?);
        // A type that is `Eq` holds no plain float, so its own comparison is exact, and quicker.
        match (ty.eq, ty.data) {
            (Some(eq), data) if data.is_none() || ty.hash.is_some() => Ok(eq(own, others)),
            (_, Some(data)) => Ok((data.read)(own) == (data.read)(others)),
            _ => Err(self.schema().lacks(field, Need::PartialEq)),
        }
    }

    /// Hashes a field, in agreement with `same_field`.
    pub fn hash_field(&self, field: usize, mut state: &mut dyn Hasher) -> Result<(), ReflectError> {
        let (value, ty) = self.typed_field(field)?;
        match (ty.hash, ty.data) {
            (Some(hash), _) => hash(value, state),
            (_, Some(data)) => (data.read)(value).hash(&mut state),
            _ => return Err(self.schema().lacks(field, Need::Hash)),
        }
        Ok(())
    }

    /// A node of the same class, with a copy of each field.
    pub fn try_clone(&self) -> Result<BoxedNode, ReflectError> {
        let mut draft = self.schema().draft();
        for (field, value) in draft.values.iter_mut().enumerate() {
            *value = Some(self.clone_field(field)?);
        }
        draft.finish()
    }

    fn clone_field(&self, field: usize) -> Result<Boxed, ReflectError> {
        let (value, ty) = self.typed_field(field)?;
        let copy = match ty.clone {
            Some(clone) => clone(value),
            None => ty.data.and_then(|data| (data.build)(&(data.read)(value)?).ok()),
        };
        copy.ok_or_else(|| self.schema().lacks(field, Need::Clone))
    }

    #[inline]
    fn typed_field(&self, index: usize) -> Result<(&dyn Any, &'static FieldType), ReflectError> {
        let schema = self.schema();
        let value = self.field(index);
        let value = value.ok_or(ReflectError::NoSuchField { class: schema.class(), index })?;
        Ok((value, schema.field_type(index)?))
    }
}

impl fmt::Debug for dyn Reflect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.schema().path()).finish_non_exhaustive()
    }
}

impl fmt::Debug for dyn Reflect + Send + Sync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        <dyn Reflect>::fmt(self, f)
    }
}
