//! The types that an edge field may have.

use std::marker::PhantomData;
use std::ops::DerefMut;

use super::FieldKind;

/// A field type that holds ids of type `Id`.
///
/// It is implemented for `Id`, and for options, arrays and lists (`Vec`, `Box<[_]>`, `SmallVec`,
/// `&[_]`) of such types. Derive it for a type of your own that holds ids, such as a branch target
/// with arguments. Implement it for another crate's handle that stands for an id, and leave out
/// `Marker`, which only keeps the provided implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a node id",
    label = "expected `{Id}`, or an `Option` or a list of them",
    note = "if this field is data, take it out of `inputs(...)`, or whichever option lists it"
)]
pub trait Edges<Id, Marker = ()> {
    /// How patterns see the field: `InputList`, `OptionalInput`, or `Input` for exactly one id.
    const KIND: FieldKind = FieldKind::InputList;

    /// Whether it is a list of optional ids. The other methods skip the absent ones.
    #[doc(hidden)]
    const HAS_HOLES: bool = false;

    /// Whether it holds more than its ids and holes tell, so that equal edges do not make it equal.
    #[doc(hidden)]
    const HOLDS_DATA: bool = true;

    /// Calls `visit` for each place of the list, with whether it holds an id.
    #[doc(hidden)]
    fn for_each_place(&self, visit: &mut dyn FnMut(bool)) {
        self.for_each(&mut |_| visit(true));
    }

    /// Calls `visit` with each id, in order.
    fn for_each(&self, visit: &mut dyn FnMut(Id));

    /// Calls `visit` with each id that can be changed, in order.
    fn for_each_mut(&mut self, visit: &mut dyn FnMut(&mut Id));

    /// The id at `index`. The default walks the whole list.
    fn get(&self, index: usize) -> Option<Id> {
        let (mut seen, mut found) = (0, None);
        self.for_each(&mut |id| {
            if seen == index {
                found = Some(id);
            }
            seen += 1;
        });
        found
    }
}

#[derive(Debug)]
pub struct Single;

#[derive(Debug)]
pub struct Owned<Element, Marker>(PhantomData<(Element, Marker)>);

#[derive(Debug)]
pub struct Within<Marker>(PhantomData<Marker>);

#[diagnostic::do_not_recommend]
impl<Id: Copy> Edges<Id, Single> for Id {
    const KIND: FieldKind = FieldKind::Input;
    const HOLDS_DATA: bool = false;

    #[inline(always)]
    fn for_each(&self, visit: &mut dyn FnMut(Id)) {
        visit(*self);
    }

    #[inline]
    fn for_each_mut(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        visit(self);
    }

    #[inline]
    fn get(&self, index: usize) -> Option<Id> {
        (index == 0).then_some(*self)
    }
}

/// Implements `Edges` for a type that can be seen as a slice of `T`.
macro_rules! list_edges {
    ([$($generics:tt)*] $marker:ty, $list:ty, $kind:expr, |$this:ident| $items:expr, $items_mut:expr) => {
        #[diagnostic::do_not_recommend]
        impl<Id, M, T: Edges<Id, M>, $($generics)*> Edges<Id, $marker> for $list {
            const KIND: FieldKind = $kind;
            const HOLDS_DATA: bool = T::HOLDS_DATA || matches!(T::KIND, FieldKind::InputList);
            const HAS_HOLES: bool = T::HAS_HOLES || matches!(T::KIND, FieldKind::OptionalInput);

            fn for_each_place(&self, visit: &mut dyn FnMut(bool)) {
                let $this = self;
                let items: &[T] = $items;
                items.iter().for_each(|item| places(T::KIND, visit, |visit| item.for_each_place(visit)));
            }

            #[inline(always)]
            fn for_each(&self, visit: &mut dyn FnMut(Id)) {
                let $this = self;
                let items: &[T] = $items;
                for item in items {
                    item.for_each(visit);
                }
            }

            #[inline]
            fn for_each_mut(&mut self, visit: &mut dyn FnMut(&mut Id)) {
                let $this = self;
                let items: &mut [T] = $items_mut;
                items.iter_mut().for_each(|item| item.for_each_mut(visit));
            }

            #[inline]
            fn get(&self, index: usize) -> Option<Id> {
                let $this = self;
                nth($items, index)
            }
        }
    };
}

list_edges!([] Within<M>, Option<T>, optional(T::KIND), |list| list.as_slice(), list.as_mut_slice());
list_edges!([const N: usize] Within<M>, [T; N], FieldKind::InputList, |list| list, list);
list_edges!([] Within<M>, &[T], FieldKind::InputList, |_list| _list, &mut []);
list_edges!([L: DerefMut<Target = [T]>] Owned<T, M>, L, FieldKind::InputList, |list| list, list);

/// Visits the places that a part of this kind takes in a list, given its `for_each_place`.
pub fn places(
    kind: FieldKind,
    visit: &mut dyn FnMut(bool),
    own: impl FnOnce(&mut dyn FnMut(bool)),
) {
    if kind != FieldKind::OptionalInput {
        return own(visit);
    }
    let mut is_filled = false;
    own(&mut |place| is_filled |= place);
    visit(is_filled);
}

/// The kind of a derived type, from those of the edge fields of each of its variants.
pub const fn derived_kind(mut variants: &[&[FieldKind]]) -> FieldKind {
    let mut kind = FieldKind::Input;
    while let [fields, rest @ ..] = variants {
        match fields {
            [FieldKind::Input] => {}
            [] | [FieldKind::OptionalInput] => kind = FieldKind::OptionalInput,
            _ => return FieldKind::InputList,
        }
        variants = rest;
    }
    kind
}

const fn optional(inner: FieldKind) -> FieldKind {
    match inner {
        FieldKind::Input => FieldKind::OptionalInput,
        _ => FieldKind::InputList,
    }
}

#[inline]
fn nth<Id, M, T: Edges<Id, M>>(items: &[T], mut index: usize) -> Option<Id> {
    if T::KIND == FieldKind::Input {
        return items.get(index)?.get(0);
    }
    for item in items {
        if let Some(id) = item.get(index) {
            return Some(id);
        }
        item.for_each(&mut |_| index -= 1);
    }
    None
}
