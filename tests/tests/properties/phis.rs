//! Programs with variables and loops give the same results in phi form, rewritten and lowered.

use std::collections::HashMap;
use std::convert::Infallible;

use fastrand::Rng;
use match_runtime::{Backend, Patch, Strategy, build, match_backend, match_rule, match_rules};
use match_tests::ssa::*;

const VARIABLES: usize = 4;

#[derive(Debug)]
enum Statement {
    /// The variable, and the operands of `a * b + c`.
    Compute(usize, [usize; 3]),
    Set(usize, i64),
    Swap(usize, usize),
    /// Adds what is at an address to a variable.
    Fetch(usize, usize),
    /// Adds a variable to what is at an address.
    Deposit(usize, usize),
    IfNonzero(usize, Vec<Statement>),
    /// At least once.
    Repeat(i64, Vec<Statement>),
}

fn statements(rng: &mut Rng, depth: u32) -> Vec<Statement> {
    let statement = |rng: &mut Rng| {
        let [v, a, b, c] = [(); 4].map(|()| rng.usize(..VARIABLES));
        match rng.u8(..if depth > 0 { 10 } else { 7 }) {
            0 | 1 => Statement::Compute(v, [a, b, c]),
            2 => Statement::Set(v, rng.i64(0..3)),
            3 | 4 => Statement::Swap(a, b),
            5 => Statement::Fetch(v, a),
            6 => Statement::Deposit(v, a),
            7 => Statement::IfNonzero(v, statements(rng, depth - 1)),
            _ => Statement::Repeat(rng.i64(1..4), statements(rng, depth - 1)),
        }
    };
    (0..rng.usize(1..5)).map(|_| statement(rng)).collect()
}

type Memory = [i64; 2];

fn cell(memory: &mut Memory, address: i64) -> &mut i64 {
    &mut memory[(address & 1) as usize]
}

fn interpret(program: &[Statement], values: &mut [i64], memory: &mut Memory) {
    for statement in program {
        match *statement {
            Statement::Compute(v, [a, b, c]) => {
                values[v] = values[a].wrapping_mul(values[b]).wrapping_add(values[c]);
            }
            Statement::Set(v, value) => values[v] = value,
            Statement::Swap(a, b) => values.swap(a, b),
            Statement::Fetch(v, p) => values[v] = values[v].wrapping_add(*cell(memory, values[p])),
            Statement::Deposit(v, p) => {
                *cell(memory, values[p]) = values[v].wrapping_add(*cell(memory, values[p]));
            }
            Statement::IfNonzero(v, _) if values[v] == 0 => {}
            Statement::IfNonzero(_, ref body) => interpret(body, values, memory),
            Statement::Repeat(count, ref body) => {
                (0..count).for_each(|_| interpret(body, values, memory));
            }
        }
    }
}

/// Gives every variable a phi at every join. The memory token is the variable after the others.
fn translate(program: &[Statement], f: &mut Function, values: &mut Vec<Id>, depth: u32) {
    for statement in program {
        let (memory, here) = (values[VARIABLES], f.blocks.len() - 1);
        match *statement {
            Statement::Compute(v, [a, b, c]) => {
                let product = f.push(Op::Mul(values[a], values[b]));
                values[v] = f.push(Op::Add(product, values[c]));
            }
            Statement::Set(v, value) => values[v] = f.push(Op::Const(value)),
            Statement::Swap(a, b) => values.swap(a, b),
            Statement::Fetch(v, p) | Statement::Deposit(v, p) => {
                let loaded = f.push(Op::Load { p: values[p], memory });
                match (statement, f.push(Op::Add(values[v], loaded))) {
                    (Statement::Fetch(..), sum) => values[v] = sum,
                    (_, v) => values[VARIABLES] = f.push(Op::Store { p: values[p], v, memory }),
                }
            }
            Statement::IfNonzero(v, ref body) => {
                let (test, before) = (values[v], values.clone());
                let branch = f.push(Op::Jump(0));
                f.begin_block(depth);
                translate(body, f, values, depth);
                f.push(Op::Jump(f.blocks.len() as u32));
                let join = f.begin_block(depth);
                f.ops[branch] = Op::Branch(test, here as u32 + 1, join as u32);
                for (value, old) in values.iter_mut().zip(before) {
                    *value =
                        f.push(Op::Phi { values: vec![old, *value], from: vec![here, join - 1] });
                }
            }
            Statement::Repeat(count, ref body) => {
                values.push(f.push(Op::Const(count)));
                f.push(Op::Jump(here as u32 + 1));
                f.begin_block(depth + 1);
                let before = values.clone();
                values.iter_mut().for_each(|value| *value = f.push(Op::Start));
                let phis = values.clone();
                translate(body, f, values, depth + 1);
                let (step, counter) = (f.push(Op::Const(-1)), values.len() - 1);
                values[counter] = f.push(Op::Add(values[counter], step));
                f.push(Op::Branch(values[counter], here as u32 + 1, f.blocks.len() as u32));
                let from = vec![here, f.begin_block(depth) - 1];
                for ((phi, old), &new) in phis.into_iter().zip(before).zip(&*values) {
                    f.ops[phi] = Op::Phi { values: vec![old, new], from: from.clone() };
                }
                values.pop();
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Reg(usize);

/// Gives a register's value.
type Instruction = Box<dyn Fn(&[i64], &mut Memory) -> i64>;

#[derive(Default)]
struct Machine {
    registers: usize,
    blocks: Vec<Vec<(Reg, Instruction)>>,
    /// By block: a register, and where to go unless it is zero and if it is.
    branches: Vec<(Reg, [u32; 2])>,
    moves: HashMap<(usize, usize), Vec<(Reg, Reg)>>,
    results: Vec<Reg>,
}

impl Machine {
    fn fresh(&mut self) -> Reg {
        self.registers += 1;
        Reg(self.registers - 1)
    }

    fn emit(&mut self, instruction: impl Fn(&[i64], &mut Memory) -> i64 + 'static) -> Reg {
        let result = self.fresh();
        self.blocks.last_mut().unwrap().push((result, Box::new(instruction)));
        result
    }

    fn run(&self, memory: &mut Memory) -> Vec<i64> {
        let (mut registers, mut block) = (vec![i64::MIN; self.registers], 0);
        loop {
            for (result, instruction) in &self.blocks[block] {
                registers[result.0] = instruction(&registers, memory);
            }
            let Some(&(test, targets)) = self.branches.get(block) else {
                return self.results.iter().map(|result| registers[result.0]).collect();
            };
            let (next, old) =
                (targets[usize::from(registers[test.0] == 0)] as usize, registers.clone());
            for &(to, from) in self.moves.get(&(block, next)).into_iter().flatten() {
                registers[to.0] = old[from.0];
            }
            block = next;
        }
    }
}

#[match_backend]
impl Backend for Machine {
    type Ir = Function;
    type Value = Reg;

    fn begin_block(&mut self, _: &Function, _: usize) {
        self.blocks.push(Vec::new());
    }

    fn phi_value(&mut self, _: &Function, _: Id) -> Option<Reg> {
        Some(self.fresh())
    }

    fn phi_moves(
        &mut self,
        _: &Function,
        from: usize,
        to: usize,
        moves: &[(Reg, Reg)],
    ) -> Result<(), Infallible> {
        assert_eq!((from + 1, from), (self.blocks.len(), self.branches.len()), "not at its end");
        assert!(self.moves.insert((from, to), moves.to_vec()).is_none(), "not all together");
        Ok(())
    }
}

#[match_rules]
impl Machine {
    #[match_rule("Input{0: number}")]
    fn input(&mut self, number: u8) -> Reg {
        self.emit(move |_, _| number.into())
    }

    #[match_rule("Const{0: value}")]
    fn constant(&mut self, value: i64) -> Reg {
        self.emit(move |_, _| value)
    }

    #[match_rule("(Add x y)")]
    fn add(&mut self, x: Reg, y: Reg) -> Reg {
        self.emit(move |r, _| r[x.0].wrapping_add(r[y.0]))
    }

    #[match_rule("(Mul x y)")]
    fn multiply(&mut self, x: Reg, y: Reg) -> Reg {
        self.emit(move |r, _| r[x.0].wrapping_mul(r[y.0]))
    }

    #[match_rule("(Add (Mul x y) z)", duplicate)]
    fn multiply_add(&mut self, x: Reg, y: Reg, z: Reg) -> Reg {
        self.emit(move |r, _| r[x.0].wrapping_mul(r[y.0]).wrapping_add(r[z.0]))
    }

    #[match_rule("(Load p)")]
    fn load(&mut self, p: Reg) -> Reg {
        self.emit(move |r, memory| *cell(memory, r[p.0]))
    }

    #[match_rule("(Add x (Load p))")]
    fn add_memory(&mut self, x: Reg, p: Reg) -> Reg {
        self.emit(move |r, memory| r[x.0].wrapping_add(*cell(memory, r[p.0])))
    }

    #[match_rule("(Store p v)")]
    fn store(&mut self, p: Reg, v: Reg) {
        self.emit(move |r, memory| std::mem::replace(cell(memory, r[p.0]), r[v.0]));
    }

    #[match_rule("(Store p (Add (Load p) x))")]
    fn add_to_memory(&mut self, p: Reg, x: Reg) {
        let sum = self.add_memory(x, p);
        self.store(p, sum);
    }

    #[match_rule("Jump{0: target}")]
    fn jump(&mut self, target: u32) {
        self.branches.push((Reg(0), [target; 2]));
    }

    #[match_rule("(Branch{1: yes, 2: no} test)")]
    fn branch(&mut self, test: Reg, yes: u32, no: u32) {
        self.branches.push((test, [yes, no]));
    }

    #[match_rule("(Return values..)")]
    fn finish(&mut self, values: Vec<Reg>) {
        self.results = values;
    }
}

struct Simplify;

#[match_backend]
impl Backend for Simplify {
    type Ir = Function;
    type Value = Id;
}

#[match_rules]
impl Simplify {
    #[match_rule("(Add x Const{0: 0})")]
    #[match_rule("(Mul x Const{0: 1})")]
    #[match_rule("(Phi x x)")]
    #[match_rule("(Phi x same)", when = same_id == root_id)]
    fn identity(&self, x: Id) -> Id {
        x
    }

    #[match_rule("(Mul x Const{0: 2})")]
    fn double(&self, x: Id, patch: &mut Patch<Function>) -> Id {
        build!(patch, (Add x x))
    }
}

#[test]
fn a_program_means_the_same_in_phi_form() {
    let (lowering, rewrites) = (Machine::rules().unwrap(), Simplify::rules().unwrap());
    let (mut chosen, mut fired, mut swaps) = (lowering.coverage(), rewrites.coverage(), 0);
    for seed in 0..400 {
        let program = statements(&mut Rng::with_seed(seed), 3);
        let mut expected = (Vec::from_iter(0..VARIABLES as i64), [5, 7]);
        interpret(&program, &mut expected.0, &mut expected.1);

        let mut f =
            Function::of([(0, (0..VARIABLES as u8).map(Op::Input).chain([Op::Start]).collect())]);
        let mut values = Vec::from_iter(0..=VARIABLES);
        translate(&program, &mut f, &mut values, 0);
        f.push(Op::Return(values[..VARIABLES].to_vec()));
        let mut simplified = f.clone();
        fired.merge(&rewrites.rewrite(&mut simplified, &mut Simplify).unwrap());

        let others = [lowering.with_strategy(Strategy::Cheapest), lowering.with_loop_depths(true)];
        for (rules, f) in
            [lowering, others[0], others[1]].iter().flat_map(|it| [(it, &f), (it, &simplified)])
        {
            let (mut machine, mut memory) = (Machine::default(), [5, 7]);
            let cover = rules.select(f, &machine).unwrap_or_else(|error| panic!("{error}\n{f:?}"));
            chosen.record(&cover);
            cover.emit(&mut machine).unwrap();
            assert_eq!((machine.run(&mut memory), memory), expected, "{program:?}\n{f:?}");
            let swaps_two =
                |moves: &&Vec<_>| moves.iter().any(|&(a, b)| a != b && moves.contains(&(b, a)));
            swaps += machine.moves.values().filter(swaps_two).count();
        }
    }
    assert!(swaps > 100, "{swaps}");
    assert_eq!(chosen.never_fired().chain(fired.never_fired()).count(), 0, "{chosen}\n{fired}");
}
