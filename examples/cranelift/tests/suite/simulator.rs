//! Runs selected code from its text. It panics on a register that nothing has written.

use std::collections::HashMap;

/// Each function's name and code.
pub type Program = [(String, Vec<String>)];

/// The results of a function, or `None` if it traps.
pub fn run(
    program: &Program,
    name: &str,
    arguments: Vec<u64>,
    memory: &mut [u8],
) -> Option<Vec<u64>> {
    let code = &program.iter().find(|(other, _)| other == name).unwrap().1;
    let mut frame = Frame { passed: arguments, ..Frame::default() };
    let mut next = 0;
    loop {
        let words = Vec::from_iter(
            code[next].split(|c| " ,()[]:".contains(c)).filter(|word| !word.is_empty()),
        );
        next += 1;
        let target =
            match words[..] {
                ["ret", ref values @ ..] => return Some(frame.read_all(values)),
                ["cbz", x, "int_divz"] => (frame.read(x) != 0).then_some(&[][..])?,
                ["b", ref target @ ..] => target,
                ["cbz", x, ref target @ ..] if frame.read(x) == 0 => target,
                ["cbnz", x, ref target @ ..] if frame.read(x) != 0 => target,
                ["tbnz", x, bit, ref target @ ..] if frame.read(x) >> frame.read(bit) & 1 == 1 => {
                    target
                }
                ["cbz" | "cbnz" | "tbnz", ..] => &[],
                ["bl", callee, ref rest @ ..] => {
                    let arrow = rest.iter().position(|&word| word == "->").unwrap();
                    let results = run(program, callee, frame.read_all(&rest[..arrow]), memory)?;
                    frame.write_all(&rest[arrow + 1..], results);
                    &[]
                }
                [branch, ref target @ ..] if branch.starts_with("b.") => {
                    if frame.holds(&branch[2..]) { target } else { &[] }
                }
                [label, ref parameters @ ..] if label.starts_with("block") => {
                    let passed = std::mem::take(&mut frame.passed);
                    frame.write_all(parameters, passed);
                    &[]
                }
                _ => {
                    frame.execute(words[0], words[1], &words[2..], memory);
                    &[]
                }
            };
        if let [block, arguments @ ..] = target {
            frame.passed = frame.read_all(arguments);
            next = code.iter().position(|line| line.starts_with(&format!("{block}("))).unwrap();
        }
    }
}

#[derive(Default)]
struct Frame {
    registers: HashMap<String, u64>,
    /// The arguments on their way to a block.
    passed: Vec<u64>,
    is_zero: bool,
    has_carry: bool,
    /// Whether N differs from V.
    is_less: bool,
}

fn width(register: &str) -> u32 {
    if register.starts_with('w') { 32 } else { 64 }
}

fn unsigned(value: u64, bits: u32) -> u64 {
    value << (64 - bits) >> (64 - bits)
}

fn signed(value: u64, bits: u32) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}

/// The bits that the last letter of a mnemonic names, if it names any.
fn suffix_bits(mnemonic: &str) -> Option<u32> {
    "bhw".find(mnemonic.chars().last()?).map(|index| 8 << index)
}

fn shift(kind: &str, value: u64, amount: u64, bits: u32) -> u64 {
    let amount = amount % u64::from(bits);
    match kind {
        "lsl" => value << amount,
        "lsr" => value >> amount,
        "asr" => (signed(value, bits) >> amount) as u64,
        _ if kind.starts_with("uxt") => unsigned(value, suffix_bits(kind).unwrap()) << amount,
        _ if kind.starts_with("sxt") => {
            (signed(value, suffix_bits(kind).unwrap()) as u64) << amount
        }
        _ => panic!("unknown instruction `{kind}`"),
    }
}

impl Frame {
    fn read(&self, word: &str) -> u64 {
        match word.strip_prefix('#') {
            Some(number) => number.parse::<i64>().unwrap() as u64,
            None => unsigned(self.registers[&word[1..]], width(word)),
        }
    }

    fn read_all(&self, words: &[&str]) -> Vec<u64> {
        words.iter().map(|word| self.read(word)).collect()
    }

    fn write_all(&mut self, registers: &[&str], values: Vec<u64>) {
        assert_eq!(registers.len(), values.len());
        for (register, value) in registers.iter().zip(values) {
            self.registers.insert(register[1..].to_owned(), unsigned(value, width(register)));
        }
    }

    /// A register or an immediate, with any shift or extension. Nothing is zero.
    fn operand(&self, words: &[&str], bits: u32) -> u64 {
        let value = match *words {
            [] => 0,
            [x] => self.read(x),
            [x, kind, ref amount @ ..] => shift(kind, self.read(x), self.operand(amount, 64), bits),
        };
        unsigned(value, bits)
    }

    /// Sets the flags of `x + y + carry`.
    fn add(&mut self, x: u64, y: u64, carry: u8, bits: u32) -> u64 {
        let sum = u128::from(x) + u128::from(unsigned(y, bits)) + u128::from(carry);
        self.is_zero = unsigned(sum as u64, bits) == 0;
        self.has_carry = sum >> bits != 0;
        self.is_less =
            i128::from(signed(x, bits)) + i128::from(signed(y, bits)) + i128::from(carry) < 0;
        sum as u64
    }

    fn holds(&self, condition: &str) -> bool {
        match condition {
            "eq" => self.is_zero,
            "ne" => !self.is_zero,
            "hs" => self.has_carry,
            "lo" => !self.has_carry,
            "hi" => self.has_carry && !self.is_zero,
            "ls" => !self.has_carry || self.is_zero,
            "lt" => self.is_less,
            "ge" => !self.is_less,
            "le" => self.is_less || self.is_zero,
            "gt" => !self.is_less && !self.is_zero,
            _ => panic!("unknown condition `{condition}`"),
        }
    }

    fn execute(&mut self, mnemonic: &str, first: &str, rest: &[&str], memory: &mut [u8]) {
        let bits = width(first);
        let result = match (mnemonic, rest) {
            ("cmp" | "cmn" | "tst", _) => {
                let (x, y) = (self.read(first), self.operand(rest, bits));
                match mnemonic {
                    "cmp" => self.add(x, !y, 1, bits),
                    "cmn" => self.add(x, y, 0, bits),
                    _ => self.add(x & y, 0, 0, bits),
                };
                return;
            }
            ("ldp", [second, address @ ..]) => {
                let (base, offset) = (address[0], self.operand(&address[1..], 64));
                self.execute("ldr", first, address, memory);
                let next = format!("#{}", offset as i64 + i64::from(bits / 8));
                return self.execute("ldr", second, &[base, &next], memory);
            }
            ("mov", [x]) => self.read(x),
            ("cset", [condition]) => self.holds(condition).into(),
            ("csel", [x, y, condition]) => self.read(if self.holds(condition) { x } else { y }),
            ("madd", [a, b, c]) => {
                self.read(c).wrapping_add(self.read(a).wrapping_mul(self.read(b)))
            }
            ("msub", [a, b, c]) => {
                self.read(c).wrapping_sub(self.read(a).wrapping_mul(self.read(b)))
            }
            (_, [base, index @ ..])
                if mnemonic.starts_with("ldr") || mnemonic.starts_with("str") =>
            {
                let address = self.read(base).wrapping_add(self.operand(index, 64)) as usize;
                let bits = suffix_bits(mnemonic).unwrap_or(bits);
                let place = &mut memory[address..][..bits as usize / 8];
                if mnemonic.starts_with("str") {
                    return place.copy_from_slice(&self.read(first).to_le_bytes()[..place.len()]);
                }
                let value = place.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
                if mnemonic.starts_with("ldrs") { signed(value, bits) as u64 } else { value }
            }
            (_, [x, y @ ..]) => {
                let (x, y) = (self.read(x), self.operand(y, bits));
                match mnemonic {
                    "add" => x.wrapping_add(y),
                    "adds" => self.add(x, y, 0, bits),
                    "sub" => x.wrapping_sub(y),
                    "mul" => x.wrapping_mul(y),
                    "udiv" => x / y,
                    "and" => x & y,
                    "orr" => x | y,
                    "eor" => x ^ y,
                    _ => shift(mnemonic, x, y, bits),
                }
            }
            _ => panic!("unknown instruction `{mnemonic}`"),
        };
        self.write_all(&[first], vec![result]);
    }
}
