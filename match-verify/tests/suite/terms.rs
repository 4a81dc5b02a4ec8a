//! A term means the same as a constant, simplified on inputs, and printed for the solver.
//!
//! The "graph" computes random terms on constants, and the "code" the same terms on disguised
//! constants. No simplification applies to constants, so any that is unsound
//! shows, as does any operation that the solver reads differently.

use fastrand::Rng;
use match_runtime::{Backend, match_backend, match_rule};
use match_verify::{Machine, Model, State, Term, Terms, Verdict, Verifier, Witness};

use crate::own_ir::{Function, Id, IntNode, Meaning, Op};

fn random<'t>(rng: &mut Rng, leaves: &[Term<'t>], depth: u32) -> Term<'t> {
    let leaf = leaves[rng.usize(..leaves.len())];
    let Some(depth) = depth.checked_sub(1) else {
        return if rng.bool() { leaf } else { leaf.constant(rng.i128(-2..=4)) };
    };
    let x = random(rng, leaves, depth);
    let (other_depth, low, more) = (rng.u32(..=depth), rng.u32(..8), rng.u32(1..=8));
    let y = random(rng, leaves, other_depth);
    match rng.u8(..22) {
        0 | 1 => x + y,
        2 => x - y,
        3 => x * y,
        4 => x.div_u(y),
        5 => x.div_s(y),
        6 => x.rem_u(y),
        7 => x.rem_s(y),
        8 => x & y,
        9 => x | y,
        10 => x ^ y,
        11 => !x,
        12 => x << y,
        13 => x.shr_u(y),
        14 => x.shr_s(y),
        15 => (x + 3).equals(if rng.bool() { x + 3 + y } else { y }).select(x, y),
        16 => x.lt_u(y).signed(8),
        17 => x.lt_s(y).unsigned(8),
        18 => x.concat(y).extract(low, 9).extract(1, 8),
        19 => x.extract(0, more).unsigned(12).unsigned(16).extract(low, 8),
        20 => x.extract(0, more).signed(16).extract(low % 2, 8),
        _ => x.rotate_left(y),
    }
}

#[test]
fn operations_agree_with_rust() {
    let terms = Terms::new();
    let (state, mut rng) = (State::new(&terms), Rng::with_seed(0));
    for _ in 0..300 {
        let (a, b) = (rng.i64(..) >> rng.u32(..64), rng.i64(..) >> rng.u32(..64) | 1);
        let (x, y) = (state.constant(64, a), state.constant(64, b));
        for (term, expected) in [
            (x.div_s(y), a.wrapping_div(b)),
            (x.rem_s(y), a.wrapping_rem(b)),
            (x.div_u(y), (a as u64 / b as u64) as i64),
            (x.shr_s(y & 63), a >> (b & 63)),
            (x.rotate_left(y), a.rotate_left(b as u32)),
            (x.count_ones(), a.count_ones().into()),
            (x.leading_zeros(), a.leading_zeros().into()),
            (x.trailing_zeros(), a.trailing_zeros().into()),
            (x.signed(16).signed(64), (a as i16).into()),
        ] {
            assert_eq!(term.value(), Some((expected as u64).into()), "{a} and {b}");
        }
    }
}

struct Random {
    /// Whether the code adds terms of different widths.
    is_ill_typed: bool,
}

#[match_backend]
impl Backend for Random {
    type Ir = Function;
    type Value = u8;
}

/// The constant is the seed.
#[match_rule("Int")]
fn seed(_: &mut Random) -> u8 {
    0
}

fn both_ways<'t>(
    function: &Function,
    state: &mut State<'t>,
    on_inputs: bool,
) -> Option<Vec<Term<'t>>> {
    let Op::Int { value } = *match_runtime::Ir::node(function, 0)? else { return None };
    let mut rng = Rng::with_seed(value as u64);
    let leaves = ["a", "b"].map(|name| {
        let (input, constant) = (state.get(name, 8), state.constant(8, rng.i8(..)));
        // Adding zero in a way that no simplification sees through.
        if on_inputs { constant + (input & !input) } else { constant }
    });
    Some((0..4).map(|_| random(&mut rng, &leaves, 3)).collect())
}

impl Model for Random {
    type Ir = Function;
    type Type = ();
    const TYPES: &[()] = &[()];

    fn parameter(&self, _: &mut Function, _: (), _: &str) -> Option<Id> {
        None
    }

    fn node(&self, class: &str, _: (), w: &mut Witness<Function, ()>) -> Option<Id> {
        Meaning.node(class, (), w)
    }

    fn finish(&self, function: &mut Function, outputs: &[Id]) -> Option<()> {
        Meaning.finish(function, outputs)
    }

    fn run<'t>(&self, function: &Function, state: &mut State<'t>) -> Option<Vec<Term<'t>>> {
        both_ways(function, state, false)
    }

    fn show(&self, function: &Function) -> String {
        Meaning.show(function)
    }
}

impl Machine for Random {
    type Backend = Self;
    type Code = &'static str;

    fn backend(&self, _: &Function) -> Self {
        Self { ..*self }
    }

    fn finish(&self, _: Self, _: Vec<u8>) -> Result<&'static str, String> {
        Ok("the same terms on inputs")
    }

    fn run<'t>(
        &self,
        function: &Function,
        _: &&str,
        state: &mut State<'t>,
    ) -> Option<Vec<Term<'t>>> {
        let terms = both_ways(function, state, true)?;
        Some(if self.is_ill_typed { vec![terms[0] + terms[1].unsigned(200)] } else { terms })
    }
}

const WELL_TYPED: Random = Random { is_ill_typed: false };

#[test]
fn simplification_keeps_values() {
    crate::quick().lowering(&WELL_TYPED, &WELL_TYPED).assert_verified();
}

#[test]
#[ignore = "needs z3"]
fn the_solver_reads_terms_as_they_are_evaluated() {
    let report = Verifier::new().with_effort(3000).lowering(&WELL_TYPED, &WELL_TYPED);
    assert_eq!(report.count(Verdict::ProvedOnWitnesses), 1, "{report}");
}

#[test]
fn widths_that_do_not_fit_are_reported() {
    let report = crate::quick().lowering(&WELL_TYPED, &Random { is_ill_typed: true });
    assert!(report.to_string().contains("a term has 200 bits, and not 1 to 128"), "{report}");
}
