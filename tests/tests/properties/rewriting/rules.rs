//! Sound rewrites, any choice of which ends.

use std::cell::Cell;
use std::rc::Rc;

use fastrand::Rng;
use match_runtime::__private::{self, Declaration, Entry, registered};
use match_runtime::{Backend, Patch, RuleSet, Uses, build, match_backend, match_rule, match_rules};

use super::function::*;

type Changes<'a> = Patch<'a, Function>;

/// Holds the name of the method that was called last.
pub struct Simplify(pub Rc<Cell<&'static str>>);

#[match_backend(rewrites)]
impl Backend for Simplify {
    type Ir = Function;
    type Value = Id;
}

#[match_rules]
impl Simplify {
    #[match_rule("(Add x Const{0: 0})")]
    fn zero(&self, x: Id) -> Id {
        self.0.set("zero");
        x
    }

    #[match_rule("(Neg (Neg x))")]
    fn twice(&self, x: Id) -> Id {
        self.0.set("twice");
        x
    }

    #[match_rule("(Sub (Add x y) y)")]
    fn cancel(&self, x: Id) -> Id {
        self.0.set("cancel");
        x
    }

    #[match_rule("(Sub x x)")]
    fn same(&self, patch: &mut Changes) -> Id {
        self.0.set("same");
        build!(patch, Const { 0: 0 })
    }

    #[match_rule("(Add x (Neg y))")]
    fn subtract(&self, x: Id, y: Id, patch: &mut Changes) -> Id {
        self.0.set("subtract");
        build!(patch, (Sub x y))
    }

    #[match_rule("(Neg (Sub x y))")]
    fn flip(&self, x: Id, y: Id, patch: &mut Changes) -> Id {
        self.0.set("flip");
        build!(patch, (Sub y x))
    }

    #[match_rule("(Add (Neg=n x) n)")]
    fn double(&self, x: Id, patch: &mut Changes) -> Id {
        self.0.set("double");
        build!(patch, (Neg (Sum x x)))
    }

    #[match_rule("(Sub (Sub=inner x y) z)", when = uses.count(inner_id) == 1)]
    fn regroup(&self, x: Id, y: Id, z: Id, patch: &mut Changes) -> Id {
        self.0.set("regroup");
        build!(patch, (Sub x (Sum y z)))
    }

    #[match_rule("(Add (Sum terms..) x)")]
    fn declining(
        &self,
        root_id: Id,
        terms: Vec<Id>,
        x: Id,
        uses: &Uses<Function>,
        patch: &mut Changes,
    ) -> Id {
        self.0.set("declining");
        if uses.count(x) > 1 { root_id } else { build!(patch, (Sum terms.. x)) }
    }

    #[match_rule("(Sum x)")]
    fn single(&self, x: Id) -> Id {
        self.0.set("single");
        x
    }

    #[match_rule("(_ Const{0: values}..)", when = matches!(graph.ops[root_id], Op::Add(..) | Op::Sum(_)))]
    fn fold(&self, values: Vec<i64>, patch: &mut Changes) -> Id {
        self.0.set("fold");
        build!(patch, Const { 0: values.iter().sum() })
    }

    #[match_rule("(Both x y)")]
    fn first_only(&self, x: Id, y: Id, patch: &mut Changes) -> Id {
        self.0.set("first_only");
        build!(patch, (Add x y))
    }

    #[match_rule("(Both x (Neg y))")]
    fn split(&self, x: Id, y: Id, patch: &mut Changes) -> (Id, Id) {
        self.0.set("split");
        (patch.add(Op::Sub(x, y)), patch.add(Op::Add(x, y)))
    }

    #[match_rule("(Neg (Both.1 x y))")]
    fn second(&self, x: Id, y: Id, patch: &mut Changes) -> Id {
        self.0.set("second");
        build!(patch, (Sub y x))
    }

    #[match_rule("(Add x (Load p))")]
    fn add_load(&self, x: Id, p: Id, patch: &mut Changes) -> Id {
        self.0.set("add_load");
        build!(patch, (AddLoad x p))
    }

    #[match_rule("(Sub (Load p) (Load p))")]
    fn two_loads(&self, patch: &mut Changes) -> Id {
        self.0.set("two_loads");
        build!(patch, Const { 0: 0 })
    }

    #[match_rule("(Load _)")]
    fn unused_load(&self) {
        self.0.set("unused_load");
    }

    #[match_rule("(Swap p v)")]
    fn unused_swap(&self, p: Id, v: Id, patch: &mut Changes) {
        self.0.set("unused_swap");
        build!(patch, (Store p v));
    }

    #[match_rule("(Neg (Swap p v))")]
    fn neg_swap(&self, p: Id, v: Id, patch: &mut Changes) -> Id {
        self.0.set("neg_swap");
        build!(patch, (NegSwap p v))
    }

    #[match_rule("[(Add x y) (Sub x y)]")]
    fn butterfly(&self, x: Id, y: Id, patch: &mut Changes) -> (Id, Id) {
        self.0.set("butterfly");
        let both = build!(patch, (Both x y));
        (both, both + SECOND)
    }

    #[match_rule("[(Load p) (Load p)]")]
    fn load_once(&self, p: Id, patch: &mut Changes) -> [Id; 2] {
        self.0.set("load_once");
        [build!(patch, (Load p)); 2]
    }

    #[match_rule("[(Store p v) (Load p)]")]
    fn forward(&self, p: Id, v: Id, patch: &mut Changes) -> Id {
        self.0.set("forward");
        build!(patch, (Store p v));
        v
    }

    #[match_rule("(Sub (Add=sum x y) z)", provides(sum))]
    fn keep_sum(&self, x: Id, y: Id, z: Id, patch: &mut Changes) -> (Id, Id) {
        self.0.set("keep_sum");
        let sum = build!(patch, (Sum x y));
        (build!(patch, (Sub sum z)), sum)
    }

    #[match_rule("(Sub x (Load=l p))", provides(l))]
    fn keep_load(&self, x: Id, p: Id, patch: &mut Changes) -> (Id, Id) {
        self.0.set("keep_load");
        let zero = build!(patch, Const { 0: 0 });
        let loaded = build!(patch, (AddLoad zero p));
        (build!(patch, (Sub x loaded)), loaded)
    }

    #[match_rule("(Add x (Load=l p))", at = l)]
    fn add_load_early(&self, x: Id, p: Id, patch: &mut Changes) -> Id {
        self.0.set("add_load_early");
        build!(patch, (AddLoad x p))
    }

    #[match_rule("(Next x)")]
    fn in_place(&self, x: Id, patch: &mut Changes) -> Id {
        self.0.set("in_place");
        build!(patch, (Bump (Sum x Const{0: 0})))
    }
}

/// Some of the rules, with random options. Also gives the methods that are `exclusive`.
pub fn draw(rng: &mut Rng, phases: i32) -> (RuleSet<Simplify>, Vec<&'static str>) {
    let (mut entries, mut exclusives) = (registered::<Simplify>().unwrap(), Vec::new());
    entries.sort_by_key(|entry| entry.declaration.method);
    rng.shuffle(&mut entries);
    entries.truncate(rng.usize(6..=entries.len()));
    let entries = entries.into_iter().map(|entry| {
        let (priority, phase, exclusive) = (rng.i32(0..3), rng.i32(0..phases), rng.u8(..3) == 0);
        exclusives.extend(exclusive.then_some(entry.declaration.method));
        let declaration = Declaration { priority, phase, exclusive, ..*entry.declaration };
        Entry { declaration: Box::leak(Box::new(declaration)), ..entry }
    });
    (__private::build(entries.collect()).unwrap(), exclusives)
}
