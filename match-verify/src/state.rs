//! What a program does besides giving results: traps, memory and named variables.

use crate::term::{Term, Terms};

/// The name of the trap that stands for undefined behaviour.
pub(crate) const UNDEFINED: &str = "undefined behaviour";

/// The state of one run of a graph, or of its code. Both runs of a comparison start alike.
///
/// Memory has a byte at every 64-bit address, and is little-endian. After a trap nothing changes.
#[derive(Debug)]
pub struct State<'t> {
    pub(crate) terms: &'t Terms,
    /// Whether control reaches the code that is being run, traps apart.
    path: Term<'t>,
    /// Zero, or one more than the number of the trap's name.
    pub(crate) trap: Term<'t>,
    pub(crate) assumed: Term<'t>,
    pub(crate) stores: Vec<StoredByte<'t>>,
    pub(crate) variables: Vec<(String, Term<'t>)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredByte<'t> {
    happens: Term<'t>,
    pub address: Term<'t>,
    byte: Term<'t>,
}

impl<'t> State<'t> {
    /// The state before a run.
    #[must_use]
    pub fn new(terms: &'t Terms) -> Self {
        let (always, trap) = (terms.constant(1, 1), terms.constant(16, 0));
        Self { terms, path: always, trap, assumed: always, stores: vec![], variables: vec![] }
    }

    /// The low `width` bits of `value`.
    pub fn constant(&self, width: u32, value: impl Into<i128>) -> Term<'t> {
        self.terms.constant(width, value.into() as u128)
    }

    /// A variable, such as a parameter or a global. Until it is set, it is an input of the run.
    pub fn get(&self, name: &str, width: u32) -> Term<'t> {
        let set =
            self.variables.iter().find(|(other, value)| other == name && value.width() == width);
        set.map_or_else(|| self.terms.input(name, width), |&(_, value)| value)
    }

    /// Sets a variable. Its last value is compared.
    pub fn set(&mut self, name: &str, value: Term<'t>) {
        let value = self.is_running().select(value, self.get(name, value.width()));
        self.variables.retain(|(other, old)| other != name || old.width() != value.width());
        self.variables.push((name.to_owned(), value));
    }

    /// Reads 1 to 16 bytes. It never traps: check bounds with [`State::trap_if`].
    pub fn load(&self, address: Term<'t>, bytes: u32) -> Term<'t> {
        if !(1..=16).contains(&bytes) {
            return self.terms.constant(bytes.saturating_mul(8), 0);
        }
        let address = address.unsigned(64);
        let byte = |nth: u32| {
            let address = address + i128::from(nth);
            self.stores.iter().fold(address.initial_byte(), |older, store| {
                (store.happens & store.address.equals(address)).select(store.byte, older)
            })
        };
        (1..bytes).fold(byte(0), |low, nth| byte(nth).concat(low))
    }

    /// Writes all of `value`, which is a whole number of bytes.
    pub fn store(&mut self, address: Term<'t>, value: Term<'t>) {
        let (happens, address) = (self.is_running(), address.unsigned(64));
        for nth in 0..value.width().div_ceil(8) {
            let (address, byte) = (address + i128::from(nth), value.extract(8 * nth, 8));
            self.stores.push(StoredByte { happens, address, byte });
        }
    }

    /// Stops the run if `condition` holds. Traps are the same if their names are.
    pub fn trap_if(&mut self, condition: Term<'t>, name: &str) {
        self.trap = (self.is_running() & condition).select(self.code_of(name), self.trap);
    }

    /// Marks undefined behaviour. It counts as a trap of its own, unless the verifier
    /// [allows refinement](crate::Verifier::with_refinement).
    pub fn undefined_if(&mut self, condition: Term<'t>) {
        self.trap_if(condition, UNDEFINED);
    }

    /// Leaves out the inputs for which `condition` fails here. Only the original graph can assume.
    pub fn assume(&mut self, condition: Term<'t>) {
        self.assumed = self.assumed & (!self.is_running() | condition);
    }

    /// Runs one arm of a branch: what `arm` does happens only if `condition` holds.
    pub fn only_if<T>(&mut self, condition: Term<'t>, arm: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.path;
        self.path = outer & condition;
        let result = arm(self);
        self.path = outer;
        result
    }

    /// Whether the run has stopped with the trap `name`.
    pub fn has_trapped(&self, name: &str) -> Term<'t> {
        self.trap.equals(self.code_of(name))
    }

    fn code_of(&self, trap: &str) -> Term<'t> {
        self.trap.constant(i128::from(self.terms.name(trap)) + 1)
    }

    fn is_running(&self) -> Term<'t> {
        self.path & self.trap.is(0)
    }
}
