//! Keeps what guards have bound until the methods are called.
//!
//! Bindings may borrow the graph, so they cannot go behind `dyn Any`. Instead each rule gets one
//! store, which knows their type and runs that rule's guard from then on.

use std::fmt;

use super::{Backend, Call, Fault, Missing, RuleBody, Site};

type CallOf<'a, 'g, B> = Call<'a, 'g, <B as Backend>::Ir, <B as Backend>::Value>;
type Emitted<B> = Result<(), Fault<<B as Backend>::Error>>;
type Guard<'g, B, T> = fn(&B, &Site<'_, 'g, <B as Backend>::Ir>) -> Result<Option<T>, Missing>;
type Emit<'g, B, T> = fn(T, &mut B, &mut CallOf<'_, 'g, B>) -> Emitted<B>;

#[doc(hidden)]
pub enum Verdict<'g, B: Backend + ?Sized> {
    Fail,
    Pass,
    /// It passed, and its bindings have the number 0 in this store.
    Keep(Box<dyn Store<'g, B> + 'g>),
}

impl<'g, B: Backend + ?Sized + 'g> Verdict<'g, B> {
    /// Runs a guard that binds a `T`, which `emit` takes in place of [`RuleBody::emit`].
    #[inline(never)]
    pub fn bind<T: 'g>(
        backend: &B,
        site: &Site<'_, 'g, B::Ir>,
        guard: Guard<'g, B, T>,
        emit: Emit<'g, B, T>,
    ) -> Result<Self, Missing> {
        let store = |first| Typed { guard, emit, first: Some(first), others: Vec::new() };
        Ok(guard(backend, site)?.map_or(Self::Fail, |first| Self::Keep(Box::new(store(first)))))
    }

    /// The verdict of a rule that `Child` inherits.
    pub fn inherited<Child>(
        self,
        upcast: fn(&Child) -> &B,
        upcast_mut: fn(&mut Child) -> &mut B,
    ) -> Verdict<'g, Child>
    where
        Child: Backend<Ir = B::Ir, Value = B::Value> + ?Sized + 'g,
        B: Backend<Error: Into<Child::Error>>,
    {
        match self {
            Self::Fail => Verdict::Fail,
            Self::Pass => Verdict::Pass,
            Self::Keep(store) => Verdict::Keep(Box::new(Inherited { store, upcast, upcast_mut })),
        }
    }
}

impl<B: Backend + ?Sized> fmt::Debug for Verdict<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Fail) { "Fail" } else { "Pass" })
    }
}

/// The bindings of one rule.
#[doc(hidden)]
pub trait Store<'g, B: Backend + ?Sized> {
    /// If the guard passes, gives the number of its bindings.
    fn guard(&mut self, backend: &B, site: &Site<'_, 'g, B::Ir>) -> Result<Option<u32>, Missing>;

    fn emit(&mut self, number: u32, backend: &mut B, call: &mut CallOf<'_, 'g, B>) -> Emitted<B>;
}

struct Typed<'g, B: Backend + ?Sized, T> {
    guard: Guard<'g, B, T>,
    emit: Emit<'g, B, T>,
    first: Option<T>,
    others: Vec<Option<T>>,
}

impl<'g, B: Backend + ?Sized, T> Store<'g, B> for Typed<'g, B, T> {
    fn guard(&mut self, backend: &B, site: &Site<'_, 'g, B::Ir>) -> Result<Option<u32>, Missing> {
        let Some(bound) = (self.guard)(backend, site)? else { return Ok(None) };
        if self.others.len() == self.others.capacity() {
            self.others.reserve(32);
        }
        self.others.push(Some(bound));
        Ok(Some(self.others.len() as u32))
    }

    fn emit(&mut self, number: u32, backend: &mut B, call: &mut CallOf<'_, 'g, B>) -> Emitted<B> {
        let bound = self.others.get_mut(number.wrapping_sub(1) as usize).unwrap_or(&mut self.first);
        (self.emit)(bound.take().ok_or(Missing)?, backend, call)
    }
}

struct Inherited<'g, B: Backend + ?Sized, Child: ?Sized> {
    store: Box<dyn Store<'g, B> + 'g>,
    upcast: fn(&Child) -> &B,
    upcast_mut: fn(&mut Child) -> &mut B,
}

impl<'g, B, Child> Store<'g, Child> for Inherited<'g, B, Child>
where
    Child: Backend<Ir = B::Ir, Value = B::Value> + ?Sized,
    B: Backend<Error: Into<Child::Error>> + ?Sized,
{
    fn guard(&mut self, child: &Child, site: &Site<'_, 'g, B::Ir>) -> Result<Option<u32>, Missing> {
        self.store.guard((self.upcast)(child), site)
    }

    fn emit(
        &mut self,
        number: u32,
        child: &mut Child,
        call: &mut CallOf<'_, 'g, B>,
    ) -> Emitted<Child> {
        self.store.emit(number, (self.upcast_mut)(child), call).map_err(Fault::widen)
    }
}

/// The number of a guard's bindings when it has made none.
const NONE: u32 = u32::MAX;

/// The stores of one selection.
pub(crate) struct Bindings<'g, B: Backend + ?Sized> {
    stores: Vec<Box<dyn Store<'g, B> + 'g>>,
    /// The index of each rule's store, or [`NONE`].
    by_rule: Vec<u32>,
}

impl<'g, B: Backend + ?Sized + 'g> Bindings<'g, B> {
    pub fn new() -> Self {
        Self { stores: Vec::new(), by_rule: Vec::new() }
    }

    #[inline]
    fn store(&mut self, rule: usize) -> Option<&mut Box<dyn Store<'g, B> + 'g>> {
        self.stores.get_mut(*self.by_rule.get(rule)? as usize)
    }

    /// Runs the site's guard. If it passes, gives the number of its bindings.
    #[inline]
    pub fn guard(
        &mut self,
        body: &dyn RuleBody<B>,
        backend: &B,
        site: &Site<'_, 'g, B::Ir>,
    ) -> Result<Option<u32>, Missing> {
        if let Some(store) = self.store(site.rule.index) {
            return store.guard(backend, site);
        }
        Ok(match body.guard(backend, site, [])? {
            Verdict::Fail => None,
            Verdict::Pass => Some(NONE),
            Verdict::Keep(store) => Some(self.add(site.rule.index, store)),
        })
    }

    #[inline(never)]
    fn add(&mut self, rule: usize, store: Box<dyn Store<'g, B> + 'g>) -> u32 {
        self.by_rule.resize(self.by_rule.len().max((rule + 1).next_multiple_of(64)), NONE);
        self.by_rule[rule] = self.stores.len() as u32;
        self.stores.push(store);
        0
    }

    /// Calls the method of the call's rule, with the bindings of this number.
    #[inline]
    pub fn emit(
        &mut self,
        number: Option<u32>,
        body: &dyn RuleBody<B>,
        backend: &mut B,
        call: &mut CallOf<'_, 'g, B>,
    ) -> Emitted<B> {
        match number.and_then(|number| Some((number, self.store(call.site.rule.index)?))) {
            Some((number, store)) => store.emit(number, backend, call),
            None => body.emit(backend, call),
        }
    }
}
