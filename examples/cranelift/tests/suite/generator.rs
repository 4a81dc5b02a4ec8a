//! Writes random CLIF that is rich in foldable shapes, with effects, aliases and blocks among them.

use std::fmt::Display;

/// The bytes that a program touches. It gets a pointer into their middle.
pub const MEMORY: usize = 64;
pub const POINTER: u64 = 24;

const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const CONDITIONS: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

const CALLEE: &str = "function %swap(i64, i64) -> i64, i64 {
block0(v0: i64, v1: i64):
v2 = load.i64 v0
store v1, v0
return v1, v2
}";

/// `%main`, which takes the pointer and an integer of each width and returns all memory, and its callee.
pub fn program(seed: u64) -> String {
    let values =
        Vec::from_iter((1..).zip(WIDTHS).map(|(number, bits)| (format!("v{number}"), bits)));
    let random = fastrand::Rng::with_seed(seed);
    let mut generator = Generator { random, lines: Vec::new(), values, next: 5 };
    let mut results = Vec::from_iter((0..4).map(|_| generator.value(64, 4)));
    let start = generator.constant(64, &[0]);
    for offset in (0..MEMORY).step_by(8) {
        results.push(generator.define(format!("load.i64 {start}+{offset}")));
    }
    format!(
        "function %main(i64, i8, i16, i32, i64) -> {} {{
sig0 = (i64, i64) -> i64, i64
fn0 = %swap sig0
block0(v0: i64, v1: i8, v2: i16, v3: i32, v4: i64):
{}
return {}
}}
{CALLEE}",
        vec!["i64"; results.len()].join(", "),
        generator.lines.join("\n"),
        results.join(", "),
    )
}

struct Generator {
    random: fastrand::Rng,
    lines: Vec<String>,
    /// The values that may be used again, with their widths.
    values: Vec<(String, u32)>,
    next: u32,
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn name(&mut self) -> String {
        self.next += 1;
        format!("v{}", self.next - 1)
    }

    fn define(&mut self, instruction: impl Display) -> String {
        let name = self.name();
        self.lines.push(format!("{name} = {instruction}"));
        name
    }

    fn define_pair(&mut self, instruction: impl Display) -> [String; 2] {
        let names = [self.name(), self.name()];
        self.lines.push(format!("{} = {instruction}", names.join(", ")));
        names
    }

    fn constant(&mut self, bits: u32, choices: &[i64]) -> String {
        let value = self.pick(choices) as u64 & (u64::MAX >> (64 - bits));
        self.define(format!("iconst.i{bits} {value:#x}"))
    }

    /// Sometimes puts an effect, a border or an alias between the value and its user.
    fn value(&mut self, bits: u32, depth: u32) -> String {
        let mut value = match self.random.u8(..8) {
            0 => return self.constant(bits, &[0, 0, 1, 2, 64, -1, 4095, 4096, -4095, -4096]),
            1.. if depth > 0 => self.operation(bits, depth - 1),
            _ => {
                let known = self.values.iter().filter(|known| known.1 == bits).cloned();
                return self.pick(&Vec::from_iter(known)).0;
            }
        };
        match self.random.u8(..16) {
            0 | 1 => self.store(),
            2 => self.call(),
            3 | 4 => self.branch(depth - 1),
            5 | 6 => {
                let alias = self.name();
                self.lines.push(format!("{alias} -> {value}"));
                value = alias;
            }
            _ => {}
        }
        if self.random.u8(..3) == 0 {
            self.values.push((value.clone(), bits));
        }
        value
    }

    fn operation(&mut self, bits: u32, depth: u32) -> String {
        let (other, is_word) = (self.pick(&WIDTHS), bits >= 32);
        let instruction = match self.random.u8(..16) {
            0..=2 if is_word => {
                let x = self.value(bits, depth);
                let amount = match self.random.u8(..5) {
                    0 => self.value(other, 0),
                    _ => self.constant(other, &[0, 1, 3, 4, 5, 33, 67]),
                };
                format!("{} {x}, {amount}", self.pick(&["ishl", "ishl", "ushr", "sshr"]))
            }
            3..=6 if other < bits => {
                format!(
                    "{}.i{bits} {}",
                    self.pick(&["uextend", "sextend"]),
                    self.value(other, depth)
                )
            }
            3 if other > bits => format!("ireduce.i{bits} {}", self.value(other, depth)),
            7 if other < bits => {
                let (sign, ty) = (self.pick(&['u', 's']), format!(".i{bits}"));
                format!("{sign}load{other}{} {}", if other < 32 { &ty } else { "" }, self.address())
            }
            7 | 8 => format!("load.i{bits} {}", self.address()),
            9 if bits == 8 => return self.condition(depth),
            9 => {
                let condition = self.test(depth);
                format!("select {condition}, {}", self.pair(bits, depth / 2))
            }
            11 if is_word => {
                let mut offsets = [8, 8 + bits / 8];
                self.random.shuffle(&mut offsets);
                let first = self.define(format!("load.i{bits} v0+{}", offsets[0]));
                if self.random.u8(..3) == 0 {
                    self.store();
                }
                let second = self.define(format!("load.i{bits} v0+{}", offsets[1]));
                format!("isub {first}, {second}")
            }
            10 if is_word && other == 8 => format!("udiv {}", self.pair(bits, depth)),
            _ => {
                let opcode = self
                    .pick(&["iadd", "iadd", "iadd", "isub", "imul", "imul", "band", "bor", "bxor"]);
                format!("{opcode} {}", self.pair(bits, depth))
            }
        };
        self.define(instruction)
    }

    fn pair(&mut self, bits: u32, depth: u32) -> String {
        format!("{}, {}", self.value(bits, depth), self.value(bits, depth))
    }

    /// An `i8` that is 0 or 1.
    fn condition(&mut self, depth: u32) -> String {
        let bits = self.pick(&WIDTHS);
        let operands = self.pair(bits, depth);
        if bits < 32 || self.random.u8(..3) > 0 {
            let condition = self.pick(&CONDITIONS);
            return self.define(format!("icmp {condition} {operands}"));
        }
        let [sum, carry] = self.define_pair(format!("uadd_overflow {operands}"));
        self.values.push((sum, bits));
        carry
    }

    /// A value of any width to branch or select on.
    fn test(&mut self, depth: u32) -> String {
        let bits = self.pick(&WIDTHS);
        let (opcode, constants) = match self.random.u8(..6) {
            0 => return self.value(bits, depth),
            1 => ("band", &[1, 3, 64][..]),
            2 => (self.pick(&["icmp eq", "icmp ne"]), &[0][..]),
            _ => return self.condition(depth),
        };
        let (x, constant) = (self.value(bits, depth), self.constant(bits, constants));
        self.define(format!("{opcode} {x}, {constant}"))
    }

    /// A place within the memory. The interpreter takes a negative offset for a large one.
    fn address(&mut self) -> String {
        let bits = self.pick(&[32, 64]);
        let (x, mask) = (self.value(bits, 0), self.constant(bits, &[3]));
        let mut index = self.define(format!("band {x}, {mask}"));
        if bits == 32 && self.random.bool() {
            index = self.define(format!("uextend.i64 {index}"));
        } else if bits == 32 {
            let negative = self.define(format!("isub {index}, {mask}"));
            index = self.define(format!("sextend.i64 {negative}"));
        }
        match self.random.u8(..4) {
            0 => index = self.constant(64, &[-24, 0, 3, 8]),
            1 => {}
            _ => {
                let amount = self.constant(64, &[0, 1, 2, 3]);
                index = self.define(format!("ishl {index}, {amount}"));
            }
        }
        let operands = self.pick(&[format!("v0, {index}"), format!("{index}, v0")]);
        self.define(format!("iadd {operands}")) + self.pick(&["", "", "", "+8", "+1"])
    }

    fn store(&mut self) {
        let (opcode, bits) = match self.pick(&WIDTHS) {
            bits if bits < 64 && self.random.bool() => (format!("istore{bits}"), 64),
            bits => ("store".to_owned(), bits),
        };
        let (value, address) = (self.value(bits, 0), self.address());
        self.lines.push(format!("{opcode} {value}, {address}"));
    }

    fn call(&mut self) {
        let callee = match self.random.bool() {
            true => "call fn0".to_owned(),
            false => format!("call_indirect sig0, {}", self.define("func_addr.i64 fn0")),
        };
        let value = self.value(64, 0);
        let results = self.define_pair(format!("{callee}(v0, {value})"));
        self.values.extend(results.map(|result| (result, 64)));
    }

    /// Both ways lead to one block, so every earlier value stays usable.
    fn branch(&mut self, depth: u32) {
        let (test, yes, no) = (self.test(depth), self.value(64, 0), self.value(64, 0));
        let (parameter, block) = (self.name(), format!("block{}", self.lines.len() + 1));
        self.lines.push(match self.random.u8(..4) {
            0 => format!("jump {block}({yes})"),
            _ => format!("brif {test}, {block}({yes}), {block}({no})"),
        });
        self.lines.push(format!("{block}({parameter}: i64):"));
        self.values.push((parameter, 64));
    }
}
