//! The registry of linked node classes, and building a node from the values of its fields.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::LazyLock;

use super::field_type::{Boxed, FieldType};
use super::{BoxedNode, Literal, Mismatch, Need, ReflectError};
use crate::NodeClass;

/// A node class together with the types of its fields.
///
/// Fields are named by their places in [`NodeClass::fields`].
pub struct Schema {
    class: &'static NodeClass,
    path: &'static str,
    fields: &'static [FieldType],
    build: fn(&mut Values) -> Option<BoxedNode>,
}

#[derive(Debug)]
#[doc(hidden)]
pub struct Linked(pub &'static Schema);

inventory::collect!(Linked);

impl Schema {
    #[doc(hidden)]
    pub const fn new(
        class: &'static NodeClass,
        path: &'static str,
        fields: &'static [FieldType],
        build: fn(&mut Values) -> Option<BoxedNode>,
    ) -> Self {
        Self { class, path, fields, build }
    }

    /// Every class that is linked into the program, sorted by name and then by path.
    pub fn all() -> &'static [&'static Schema] {
        static ALL: LazyLock<Vec<&'static Schema>> = LazyLock::new(|| {
            let mut all: Vec<_> = inventory::iter::<Linked>().map(|linked| linked.0).collect();
            all.sort_by_key(|schema| (schema.class.name(), schema.path));
            all
        });
        &ALL
    }

    /// The linked classes with this pattern name. Several modules may each declare one.
    pub fn named(name: &str) -> &'static [&'static Schema] {
        let all = Self::all();
        let rest = &all[all.partition_point(|schema| schema.class.name() < name)..];
        &rest[..rest.partition_point(|schema| schema.class.name() == name)]
    }

    /// The class.
    #[inline]
    pub fn class(&self) -> &'static NodeClass {
        self.class
    }

    /// The Rust path of the struct or variant, such as `my_crate::ir::Op::Add`.
    pub fn path(&self) -> &'static str {
        self.path
    }

    /// Whether a field is a `T`, or an `Option`, array or list of `T`.
    #[inline]
    pub fn holds<T: Any>(&self, field: usize) -> bool {
        self.fields.get(field).is_some_and(|ty| (ty.items.item_type)() == TypeId::of::<T>())
    }

    /// Refuses a field for which [`Schema::holds`] is false.
    pub fn require<T: Any>(&self, field: usize) -> Result<(), ReflectError> {
        if self.holds::<T>(field) { Ok(()) } else { Err(self.lacks(field, Need::Items)) }
    }

    /// The [`type_name`](std::any::type_name) of a field's type.
    pub fn type_name(&self, field: usize) -> Option<&'static str> {
        self.fields.get(field).map(|ty| (ty.name)())
    }

    /// Whether a field is an `Option`, an array or a list.
    pub fn is_list(&self, field: usize) -> bool {
        self.fields.get(field).is_some_and(|ty| ty.items.is_list)
    }

    /// Starts a node of this class.
    pub fn draft(&'static self) -> Draft {
        Draft { schema: self, values: self.fields.iter().map(|_| None).collect() }
    }

    #[inline]
    pub(super) fn field_type(&self, index: usize) -> Result<&FieldType, ReflectError> {
        self.fields.get(index).ok_or(ReflectError::NoSuchField { class: self.class, index })
    }

    pub(super) fn lacks(&self, field: usize, need: Need) -> ReflectError {
        match self.field_type(field) {
            Ok(ty) => ReflectError::Unsupported {
                class: self.class,
                field: self.field_name(field),
                ty: (ty.name)(),
                need,
            },
            Err(error) => error,
        }
    }

    fn field_name(&self, field: usize) -> &'static str {
        self.class.fields()[field].name()
    }

    fn wrong_value(&self, field: usize, mismatch: Mismatch) -> ReflectError {
        ReflectError::WrongValue { class: self.class, field: self.field_name(field), mismatch }
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path)
    }
}

/// A node whose fields are being given their values.
#[derive(Debug)]
pub struct Draft {
    schema: &'static Schema,
    pub(super) values: Vec<Option<Boxed>>,
}

impl Draft {
    /// Fills a field for which [`Schema::holds`] is true. A field that is no list takes one item.
    pub fn set_items<T: Any>(&mut self, field: usize, items: Vec<T>) -> Result<(), ReflectError> {
        self.schema.require::<T>(field)?;
        let (ty, count) = (self.schema.field_type(field)?, items.len());
        let value = (ty.items.collect)(Box::new(items)).ok_or_else(|| {
            let expected = format!("as many items as `{}` holds, not {count},", (ty.name)());
            self.schema.wrong_value(field, Mismatch::expected(expected))
        })?;
        self.values[field] = Some(value);
        Ok(())
    }

    /// Fills a field whose type is [`Data`](super::Data).
    pub fn set_literal(&mut self, field: usize, literal: &Literal) -> Result<(), ReflectError> {
        let schema = self.schema;
        let data = schema.field_type(field)?.data.ok_or_else(|| schema.lacks(field, Need::Data))?;
        let value = (data.build)(literal).map_err(|why| schema.wrong_value(field, why))?;
        self.values[field] = Some(value);
        Ok(())
    }

    /// The node, once every field has its value.
    pub fn finish(self) -> Result<BoxedNode, ReflectError> {
        let Self { schema, values } = self;
        if let Some(field) = values.iter().position(Option::is_none) {
            let field = schema.field_name(field);
            return Err(ReflectError::Missing { class: schema.class, field });
        }
        (schema.build)(&mut Values(values.into_iter())).ok_or_else(|| {
            let class = schema.class;
            match schema.fields.iter().position(|ty| !ty.is_shareable) {
                Some(field) => schema.lacks(field, Need::SendSync),
                // Another variant of the enum is at fault.
                None => {
                    let (field, ty, need) = ("self", schema.path, Need::SendSync);
                    ReflectError::Unsupported { class, field, ty, need }
                }
            }
        })
    }
}

/// The values of a draft's fields, in order.
#[derive(Debug)]
#[doc(hidden)]
pub struct Values(std::vec::IntoIter<Option<Boxed>>);

impl Values {
    pub fn take<T: Any>(&mut self) -> Option<T> {
        self.0.next()??.downcast().ok().map(|value| *value)
    }
}
