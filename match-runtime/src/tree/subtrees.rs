//! The types of the fields that hold a tree's children.

use std::marker::PhantomData;
use std::mem::replace;
use std::rc::Rc;
use std::sync::Arc;

use super::{TreeId, TreeType};

/// How a node holds a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Owned,
    Rc,
    Arc,
}

/// A subtree on its way into its parent, or out of it.
#[derive(Debug)]
pub enum Part<T> {
    Owned(T),
    Rc(Rc<T>),
    Arc(Arc<T>),
}

impl<T> Part<T> {
    pub(super) fn new(node: T, holder: Holder) -> Self {
        match holder {
            Holder::Owned => Self::Owned(node),
            Holder::Rc => Self::Rc(Rc::new(node)),
            Holder::Arc => Self::Arc(Arc::new(node)),
        }
    }

    pub(super) fn share(&self) -> Option<Self> {
        match self {
            Self::Owned(_) => None,
            Self::Rc(node) => Some(Self::Rc(node.clone())),
            Self::Arc(node) => Some(Self::Arc(node.clone())),
        }
    }

    /// The node, unless something else holds it too.
    pub(super) fn into_inner(self) -> Option<T> {
        match self {
            Self::Owned(node) => Some(node),
            Self::Rc(node) => Rc::into_inner(node),
            Self::Arc(node) => Arc::into_inner(node),
        }
    }
}

pub type Parts<'a, T> = dyn Iterator<Item = Part<T>> + 'a;

/// The subtrees that were taken out of their parents.
#[derive(Debug)]
pub struct Detached<T: TreeType> {
    pub(super) parts: Vec<Part<T>>,
    /// What takes the place of a child, since nothing can move out of a type that has `Drop`.
    pub(super) leaf: T::Flat,
}

impl<T: TreeType> Detached<T> {
    fn swap_out(&mut self, child: &mut T) {
        if let Some(leaf) = T::__rebuild(&self.leaf, &mut std::iter::empty()) {
            self.parts.push(Part::Owned(replace(child, leaf)));
        }
    }
}

/// A field that holds children of the tree `T`.
pub trait Subtrees<T: TreeType>: Sized {
    type Flat;

    fn children<'a>(&'a self, visit: &mut dyn FnMut(&'a T, Holder));
    fn flatten(&self, next: &mut dyn FnMut() -> TreeId) -> Self::Flat;
    fn links(flat: &Self::Flat, visit: &mut dyn FnMut(TreeId, Holder));
    fn rebuild(flat: &Self::Flat, parts: &mut Parts<'_, T>) -> Option<Self>;
    fn detach(&mut self, detached: &mut Detached<T>);
}

/// Tests whether a field holds subtrees, behind an alias.
#[derive(Debug)]
pub struct AsSubtrees<Field, T>(PhantomData<(Field, T)>);

impl<T: TreeType, Field: Subtrees<T>> AsSubtrees<Field, T> {
    pub const HOLDS_IDS: bool = true;
}

/// One child, then an `Option` of it, then lists of either. Lists do not nest, since their edges
/// would not tell their shape.
macro_rules! child {
    ($ty:ty, $holder:ident, |$part:ident| $build:expr, |$this:ident, $detached:ident| $detach:expr) => {
        impl<T: TreeType> Subtrees<T> for $ty {
            type Flat = TreeId;

            fn children<'a>(&'a self, visit: &mut dyn FnMut(&'a T, Holder)) {
                visit(self, Holder::$holder);
            }

            fn flatten(&self, next: &mut dyn FnMut() -> TreeId) -> TreeId {
                next()
            }

            fn links(flat: &TreeId, visit: &mut dyn FnMut(TreeId, Holder)) {
                visit(*flat, Holder::$holder);
            }

            fn rebuild(_: &TreeId, parts: &mut Parts<'_, T>) -> Option<Self> {
                let Part::$holder($part) = parts.next()? else { return None };
                Some($build)
            }

            fn detach(&mut self, $detached: &mut Detached<T>) {
                let $this = self;
                $detach;
            }
        }

        several!([] Option<$ty> as Option<TreeId>, $ty, |items| Some(items.into_iter().next()),
            |this, flatten| this.as_ref().map(flatten));
        lists!($ty, TreeId);
        lists!(Option<$ty>, Option<TreeId>);
    };
}

macro_rules! lists {
    ($item:ty, $flat:ty) => {
        several!([] Vec<$item> as Vec<$flat>, $item, |items| Some(items),
            |this, flatten| this.iter().map(flatten).collect());
        several!([] Box<[$item]> as Vec<$flat>, $item, |items| Some(items.into()),
            |this, flatten| this.iter().map(flatten).collect());
        several!([const N: usize] [$item; N] as [$flat; N], $item, |items| items.try_into().ok(),
            |this, flatten| this.each_ref().map(flatten));
    };
}

macro_rules! several {
    ([$($generics:tt)*] $ty:ty as $flat:ty, $item:ty, |$items:ident| $build:expr, |$this:ident, $flatten:ident| $flattened:expr) => {
        impl<T: TreeType, $($generics)*> Subtrees<T> for $ty {
            type Flat = $flat;

            fn children<'a>(&'a self, visit: &mut dyn FnMut(&'a T, Holder)) {
                self.iter().for_each(|item| <$item as Subtrees<T>>::children(item, visit));
            }

            fn flatten(&self, next: &mut dyn FnMut() -> TreeId) -> $flat {
                let ($this, $flatten) = (self, |item| <$item as Subtrees<T>>::flatten(item, next));
                $flattened
            }

            fn links(flat: &$flat, visit: &mut dyn FnMut(TreeId, Holder)) {
                flat.iter().for_each(|item| <$item as Subtrees<T>>::links(item, visit));
            }

            fn rebuild(flat: &$flat, parts: &mut Parts<'_, T>) -> Option<Self> {
                let items = flat.iter().map(|item| <$item as Subtrees<T>>::rebuild(item, parts));
                let $items: Vec<$item> = items.collect::<Option<_>>()?;
                $build
            }

            fn detach(&mut self, detached: &mut Detached<T>) {
                self.iter_mut().for_each(|item| <$item as Subtrees<T>>::detach(item, detached));
            }
        }
    };
}

child!(T, Owned, |node| node, |child, detached| detached.swap_out(child));
child!(Box<T>, Owned, |node| Box::new(node), |child, detached| detached.swap_out(child));
child!(Rc<T>, Rc, |node| node, |child, detached| detached.parts.push(Part::Rc(child.clone())));
child!(Arc<T>, Arc, |node| node, |child, detached| detached.parts.push(Part::Arc(child.clone())));
