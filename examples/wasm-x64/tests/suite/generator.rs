//! Generates programs that are full of foldable shapes, shared values, boundary constants, and
//! loads beside stores and calls.
//!
//! A template is WebAssembly text with holes. `T` is the type being generated. `<T>`, `<i32>` and
//! so on are expressions, `<k>` is a constant, `<at>` an address, `<do>` a statement and `<a|b>` a
//! choice. A hole that starts with `=` is filled once for all its uses in the template.

use std::collections::HashMap;

use fastrand::Rng;

use crate::oracle::{boundary_float, boundary_integer};

const TYPES: [&str; 4] = ["i32", "i64", "f32", "f64"];

const ANY: &[&str] = &[
    "(T.load <offset> <at>)",
    "(local.tee <local> <T>)",
    "(select <T> <T> <test>)",
    "(if (result T) <test> (then <T>) (else <T>))",
    "(block (result T) <T> <do>)",
    "(block (result T) (T.load <at>) <do>)",
    "(block (result T) (drop (br_if 0 <T> <test>)) <T>)",
    "(global.get $T)",
    "(block (result T) (global.get $T) <do>)",
];

const INTEGER: &[&str] = &[
    "(T.<add|sub|mul|and|or|xor> <T> <T>)",
    "(T.<add|sub|mul|and|or|xor> <T> <k>)",
    "(T.<add|sub|mul|and|or|xor> <k> <T>)",
    "(T.<add|sub|mul|and|or|xor> <T> (T.load <offset> <at>))",
    "(T.<add|sub|mul|and|or|xor> (local.tee <=local> (T.load <at>)) (local.get <=local>))",
    "(T.<shl|shr_s|shr_u|rotl|rotr> <T> <k>)",
    "(T.<shl|shr_s|shr_u|rotl|rotr> <T> <T>)",
    "(T.<shl|shr_s|shr_u|rotl|rotr> <T> (T.and <T> (T.const <15|31|63>)))",
    "(T.or (T.shl <=leaf> (T.const <0|8|24|56>)) (T.shr_u <=leaf> (T.const <8|24|32|56>)))",
    "(T.<div_s|div_u|rem_s|rem_u> <T> (T.or <T> (T.const <0|1|1|1>)))",
    "(T.<div_s|div_u|rem_s|rem_u> <T> <k>)",
    "(T.xor (T.<div|rem>_<=s|u> <=leaf> (local.get $T_2)) (block (result T) <maybe do> (T.<div|rem>_<=s|u> <=leaf> (local.get $T_2))))",
    "(T.<add|sub|and> <leaf> (block (result T) (T.load <offset> <at>) (i32.store <at> <i32>)))",
    "(T.add <T> (T.shl <T> (T.const <1|2|3|4>)))",
    "(T.add (T.add <T> (T.shl <T> (T.const <0|1|2|3>))) <k>)",
    "(T.add (T.add <T> <k>) <T>)",
    "(T.add (local.tee <local> (T.add <T> <k>)) <k>)",
    "(T.and (T.xor <T> (T.const -1)) <T>)",
    "(T.<and|xor> <=leaf> (T.<add|sub> <=leaf> (T.const <1|-1>)))",
    "(T.and <=leaf> (T.sub (T.const 0) <=leaf>))",
    "(T.<clz|ctz|popcnt|extend8_s|extend16_s> <T>)",
    "(T.load<8|16>_<s|u> <offset> <at>)",
    "(T.extend<8|16>_s (T.load<8|16>_<s|u> <at>))",
];

const I32: &[&str] = &[
    "<test>",
    "(i32.wrap_i64 <i64>)",
    "(i32.wrap_i64 (i64.load<|8_s|16_u|32_s|32_u> <at>))",
    "(i32.reinterpret_f32 <bits f32>)",
    "(i32.trunc<_sat|_sat|>_f32_<s|u> <f32>)",
    "(i32.trunc<_sat|_sat|>_f64_<s|u> <f64>)",
    "(call $clobber <at> <i32>)",
    "(call_indirect (param i32 i32) (result i32) <at> <i32> (i32.const 0))",
];

const I64: &[&str] = &[
    "(i64.extend_i32_<s|u> <i32>)",
    "(i64.extend32_s <i64>)",
    "(i64.load32_<s|u> <offset> <at>)",
    "(i64.reinterpret_f64 <bits f64>)",
    "(i64.trunc<_sat|_sat|>_f32_<s|u> <f32>)",
    "(i64.trunc<_sat|_sat|>_f64_<s|u> <f64>)",
];

const FLOAT: &[&str] = &[
    "(T.<add|sub|mul|div|min|max> <T> <T>)",
    "(T.copysign <T> <bits T>)",
    "(T.<neg|abs|sqrt|ceil|floor|trunc|nearest> <T>)",
    "(T.convert_i32_<s|u> <i32>)",
    "(T.convert_i64_<s|u> <i64>)",
];

const F32: &[&str] = &["(f32.demote_f64 <f64>)", "(f32.reinterpret_i32 <i32>)"];
const F64: &[&str] = &["(f64.promote_f32 <f32>)", "(f64.reinterpret_i64 <i64>)"];

const INTEGER_TESTS: &[&str] = &[
    "(T.<eq|ne|lt_s|le_s|gt_s|ge_s|lt_u|le_u|gt_u|ge_u> <T> <T>)",
    "(T.<eq|ne|lt_s|le_s|gt_s|ge_s|lt_u|le_u|gt_u|ge_u> <k> <T>)",
    "(T.<eq|ne|lt_s|ge_s|lt_u|gt_u> (T.load<8|16>_<s|u> <at>) <k>)",
    "(T.<eq|ne> <T> (T.const 0))",
    "(T.eqz <T>)",
    "(T.eqz (T.<and|or> <T> <k>))",
    "(T.eqz (T.and (T.load<8|16>_<s|u> <at>) <k>))",
    "(i32.eqz <test>)",
    "(i32.<and|xor> <test> (i32.const 1))",
    "(i32.<and|or> <test> <test>)",
    "(local.tee $i32_0 <test>)",
    "<i32>",
];

const FLOAT_TESTS: &[&str] =
    &["(T.<eq|ne|lt|le|gt|ge> <T> <T>)", "(i32.eqz (T.<eq|lt|ge> <T> <T>))"];

const ADDRESSES: &[&str] = &[
    "(local.get $<p|q>)",
    "(local.get $<p|q>)",
    "(i32.const <0|4|8|13>)",
    "(i32.add (local.get $p) (i32.const <1|4|8>))",
    "(i32.and <i32> (i32.const <15|28>))",
    "(i32.add (i32.load8_u <at>) (i32.const 3))",
    "(i32.add (i32.shl (i32.and <i32> (i32.const <7|0x40000003>)) (i32.const <2|3>)) (i32.const 8))",
    "(i32.shl (i32.shr_u <i32> (i32.const <28|29>)) (i32.const <1|2|3>))",
    "(i32.add (i32.or <i32> (i32.const -8)) (i32.const 8))",
];

const FAR_ADDRESSES: &[&str] = &["(i32.const <65528|65532|65534|65535|-1|-4>)", "<i32>"];

const STATEMENTS: &[&str] = &[
    "(local.set <local> <T>)",
    "(local.set <local> <T>)",
    "(local.set $<p|q> (i32.and <i32> (i32.const 31)))",
    "(T.store <offset> <at> <bits T>)",
    "(T.store <at> <k>)",
    "(global.set $T <T>)",
    "(drop <T>)",
    "(if <test> (then <do>) (else <do>))",
    "(block <do> (br_if 0 <test>) <do>)",
    "(block (block (block (br_table 0 1 2 0 <i32>)) <do>) <do>)",
    "(loop <do> <do> (br_if 0 (i32.gt_s (local.tee $fuel (i32.sub (local.get $fuel) (i32.const 1))) (i32.const 0))))",
];

const INTEGER_STATEMENTS: &[&str] = &[
    "(T.store<|8|16> <offset> <at> <T>)",
    "(T.store<=|8|16> <=offset> <=at> (T.<add|sub|and|or|xor> (T.load <=offset> <=at>) <T>))",
    "(T.store8 <=at> (T.<add|sub|and|or|xor> (T.load8_<s|u> <=at>) <k>))",
    "(T.store16 <offset> <=at> (T.<add|sub|xor> <T> (T.load16_u <offset> <=at>)))",
];

struct Generator<'a> {
    rng: &'a mut Rng,
}

impl Generator<'_> {
    fn pick(&mut self, lists: &[&[&'static str]]) -> &'static str {
        self.rng.choice(lists.concat()).unwrap()
    }

    fn expand(&mut self, template: &str, ty: &str, depth: u32) -> String {
        let template = template.replace('T', ty);
        let mut filled = HashMap::new();
        let mut pieces = template.split(['<', '>']);
        let mut text = pieces.next().unwrap().to_owned();
        while let (Some(hole), Some(after)) = (pieces.next(), pieces.next()) {
            text += &match hole.strip_prefix('=') {
                Some(hole) => {
                    filled.entry(hole).or_insert_with(|| self.fill(hole, ty, depth)).clone()
                }
                None => self.fill(hole, ty, depth),
            };
            text += after;
        }
        text
    }

    fn fill(&mut self, hole: &str, ty: &str, depth: u32) -> String {
        let other = self.rng.choice(TYPES).unwrap();
        let (template, ty) = match (hole, depth) {
            ("k", _) => return self.constant(ty),
            ("local", _) => ("$T_<0|1|2>", ty),
            ("leaf", _) => ("(local.get <local>)", ty),
            ("offset", _) if self.rng.u8(..200) == 0 => {
                ("offset=<65530|0x3fffffff|0x40000000|0xffffffff>", ty)
            }
            ("offset", _) => ("offset=<0|0|4|9>", ty),
            ("at", _) if self.rng.u8(..100) == 0 => (self.pick(&[FAR_ADDRESSES]), ty),
            ("at", 0) => (ADDRESSES[0], ty),
            ("at", _) => (self.pick(&[ADDRESSES]), ty),
            ("maybe do", _) => (if self.rng.bool() { "<do>" } else { "" }, ty),
            ("do", 0) => (STATEMENTS[0], other),
            ("do", _) if other.starts_with('i') => {
                (self.pick(&[STATEMENTS, INTEGER_STATEMENTS]), other)
            }
            ("do", _) => (self.pick(&[STATEMENTS]), other),
            ("test", 0) => ("<leaf>", "i32"),
            ("test", _) if other.starts_with('i') => (self.pick(&[INTEGER_TESTS]), other),
            ("test", _) => (self.pick(&[FLOAT_TESTS, &INTEGER_TESTS[7..]]), other),
            // The bits of a computed NaN are not specified, so none may be observed.
            ("bits f32" | "bits f64", _) => (
                "(select (local.tee $T_0 <T>) <k> (T.eq (local.get $T_0) (local.get $T_0)))",
                &hole[5..],
            ),
            ("bits i32" | "bits i64", _) => ("<T>", &hole[5..]),
            _ if TYPES.contains(&hole) => (self.expression(hole, depth), hole),
            _ => return self.rng.choice(hole.split('|').collect::<Vec<_>>()).unwrap().to_owned(),
        };
        self.expand(template, ty, depth.saturating_sub(1))
    }

    fn expression(&mut self, ty: &str, depth: u32) -> &'static str {
        match ty {
            _ if depth == 0 || self.rng.u8(..5) == 0 => {
                self.pick(&[&["<leaf>", "<leaf>", "<leaf>", "<k>"]])
            }
            "i32" => self.pick(&[ANY, INTEGER, I32]),
            "i64" => self.pick(&[ANY, INTEGER, I64]),
            "f32" => self.pick(&[ANY, FLOAT, FLOAT, F32]),
            _ => self.pick(&[ANY, FLOAT, FLOAT, F64]),
        }
    }

    fn constant(&mut self, ty: &str) -> String {
        let value = match ty {
            "i32" => (boundary_integer(self.rng) as i32).to_string(),
            "i64" => boundary_integer(self.rng).to_string(),
            "f32" => format!("{:?}", boundary_float(self.rng) as f32),
            _ => format!("{:?}", boundary_float(self.rng)),
        };
        format!("({ty}.const {})", value.to_lowercase())
    }

    fn function(&mut self, name: usize) -> String {
        let for_all = |template: &str| TYPES.map(|ty| template.replace('T', ty)).join(" ");
        let params = for_all("(param $T_1 T) (param $T_2 T)");
        let locals = for_all("(local $T_0 T)");
        let body: String = (0..self.rng.u8(1..5)).map(|_| self.fill("do", "", 4) + "\n").collect();
        let results =
            self.expand("<i32> <i64> <f32> <f64> (local.get $i32_1) (local.get $i64_0)", "", 3);
        format!(
            "(func (export \"f{name}\") {params} (result i32 i64 f32 f64 i32 i64) {locals}
               (local $p i32) (local $q i32) (local $fuel i32)
               (local.set $p (i32.and (local.get $i32_2) (i32.const 12))) (local.set $fuel (i32.const 4))
               {body} {results})\n"
        )
    }
}

/// The text of a module whose functions all end.
pub fn program(rng: &mut Rng) -> String {
    let data: String = (0..64).map(|_| format!("\\{:02x}", boundary_integer(rng) as u8)).collect();
    let globals = TYPES
        .map(|ty| format!("(global ${ty} (export \"{ty}\") (mut {ty}) ({ty}.const 3))"))
        .concat();
    let functions: String = (0..2).map(|name| Generator { rng }.function(name)).collect();
    format!(
        "(module (memory (export \"memory\") 1 1) (data (i32.const 0) \"{data}\") {globals}
           (table funcref (elem $clobber))
           (func $clobber (param i32 i32) (result i32)
             (i32.load (local.get 0)) (i32.store (local.get 0) (local.get 1)) (global.set $i32 (local.get 1)))
           {functions})"
    )
}
