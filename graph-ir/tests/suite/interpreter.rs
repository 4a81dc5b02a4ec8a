use fastrand::Rng;
use graph_ir::nodes::TrapCode::*;
use graph_ir::{Graph, Interpreter, RunError, Value};

/// Runs one node, given as text, on the parameters `%0` and `%1`.
fn run(node: &str, [x, y]: [Value; 2]) -> Result<Value, RunError> {
    let text = format!("graph v1 {{ ^0(%0: {}, %1: {}): %2 = {node} yield [%2] }}", x.ty(), y.ty());
    let mut interpreter = Interpreter::new(vec![1, 2, 3, 0x84]);
    Ok(interpreter.run(&Graph::parse(&text).unwrap(), &[x, y])?[0])
}

macro_rules! agrees_with_rust {
    ($test:ident, $signed:ident, $unsigned:ident) => {
        #[test]
        fn $test() {
            let mut rng = Rng::with_seed(0);
            let edges = [
                0,
                1,
                -1,
                31,
                32,
                64,
                $signed::MIN,
                $signed::MAX,
                rng.$signed(..),
                rng.$signed(..),
            ];
            for (x, y) in edges.into_iter().flat_map(|x| edges.map(|y| (x, y))) {
                let (ux, uy) = (x as $unsigned, y as $unsigned);
                let expected = [
                    ("Add(%0, %1", Some(x.wrapping_add(y))),
                    ("Sub(%0, %1", Some(x.wrapping_sub(y))),
                    ("Mul(%0, %1", Some(x.wrapping_mul(y))),
                    ("DivS(%0, %1", x.checked_div(y)),
                    ("DivU(%0, %1", ux.checked_div(uy).map(|q| q as $signed)),
                    ("RemS(%0, %1", (y != 0).then(|| x.wrapping_rem(y))),
                    ("RemU(%0, %1", ux.checked_rem(uy).map(|r| r as $signed)),
                    ("And(%0, %1", Some(x & y)),
                    ("Or(%0, %1", Some(x | y)),
                    ("Xor(%0, %1", Some(x ^ y)),
                    ("Shl(%0, %1", Some(x.wrapping_shl(y as u32))),
                    ("ShrS(%0, %1", Some(x.wrapping_shr(y as u32))),
                    ("ShrU(%0, %1", Some(ux.wrapping_shr(y as u32) as $signed)),
                    ("Rotl(%0, %1", Some(x.rotate_left(y as u32))),
                    ("Rotr(%0, %1", Some(x.rotate_right(y as u32))),
                    ("Clz(%0", Some(x.leading_zeros() as $signed)),
                    ("Ctz(%0", Some(x.trailing_zeros() as $signed)),
                    ("Popcnt(%0", Some(x.count_ones() as $signed)),
                    ("Extend(%0, from: W8, signed: true", Some((x as i8).into())),
                    ("Extend(%0, from: W16, signed: false", Some((x as u16).into())),
                    ("Select(%0, %0, %1", Some(if x != 0 { x } else { y })),
                ];
                let run = |node: &str| {
                    run(&format!("{node}, ty: {})", stringify!($signed)), [x.into(), y.into()])
                };
                for (node, expected) in expected {
                    let trap =
                        RunError::Trap(if y == 0 { DivisionByZero } else { IntegerOverflow });
                    assert_eq!(
                        run(node),
                        expected.map(Value::from).ok_or(trap),
                        "{node} on {x}, {y}"
                    );
                }
                let relations = [
                    ("Eq", x == y),
                    ("LtS", x < y),
                    ("GeS", x >= y),
                    ("LeU", ux <= uy),
                    ("GtU", ux > uy),
                ];
                for (cond, holds) in relations {
                    assert_eq!(
                        run(&format!("Cmp(%0, %1, cond: {cond}")),
                        Ok(Value::I32(holds.into()))
                    );
                }
            }
        }
    };
}

agrees_with_rust!(i32_arithmetic_agrees_with_rust, i32, u32);
agrees_with_rust!(i64_arithmetic_agrees_with_rust, i64, u64);

#[test]
fn single_precision_agrees_with_rust() {
    let mut rng = Rng::with_seed(0);
    for _ in 0..200 {
        let [x, y] = [(); 2].map(|()| f32::from_bits(rng.u32(..0x7f80_0000)));
        let expected = [
            ("FAdd(%0, %1", x + y),
            ("FSub(%0, %1", x - y),
            ("FMul(%0, %1", x * y),
            ("FDiv(%0, %1", x / y),
            ("FSqrt(%0", x.sqrt()),
        ];
        for (node, expected) in expected {
            assert_eq!(
                run(&format!("{node}, ty: f32)"), [x.into(), y.into()]),
                Ok(expected.into())
            );
        }
    }
}

#[test]
fn the_edges_of_floats_conversions_and_memory_follow_webassembly() {
    use Value::*;
    let (nan, payload) = (F32(f32::from_bits(0x7fc0_0000)), f32::from_bits(0x7fa0_0001));
    let to_u32 = "FloatToInt(%0, ty: i32, from: f64, signed: false)";
    let cases = [
        ("FMin(%0, %1, ty: f32)", [F32(0.0), F32(-0.0)], Ok(F32(-0.0))),
        ("FMax(%0, %1, ty: f32)", [F32(-0.0), F32(0.0)], Ok(F32(0.0))),
        ("FMax(%0, %1, ty: f32)", [F32(1.0), F32(payload)], Ok(nan)),
        ("FNeg(%0, ty: f32)", [F32(payload), nan], Ok(F32(f32::from_bits(0xffa0_0001)))),
        ("FCopysign(%0, %1, ty: f64)", [F64(2.0), F64(-0.0)], Ok(F64(-2.0))),
        ("FNearest(%0, ty: f64)", [F64(2.5), nan], Ok(F64(2.0))),
        ("FCmp(%1, %1, ty: f32, cond: Ne)", [nan, nan], Ok(I32(1))),
        ("FCmp(%1, %1, ty: f32, cond: Ge)", [nan, nan], Ok(I32(0))),
        (to_u32, [F64(-0.9), nan], Ok(I32(0))),
        (to_u32, [F64(4_294_967_295.9), nan], Ok(I32(-1))),
        (to_u32, [F64(-1.0), nan], Err(IntegerOverflow)),
        (to_u32, [F64(f64::NAN), nan], Err(InvalidConversion)),
        (
            "FloatToIntSat(%0, ty: i64, from: f32, signed: true)",
            [F32(1e30), nan],
            Ok(I64(i64::MAX)),
        ),
        (
            "IntToFloat(%0, ty: f32, from: i64, signed: false)",
            [I64(0x0020_0000_2000_0001), nan],
            Ok(F32(f32::from_bits(0x5a00_0001))),
        ),
        ("Wrap(%0, ty: i32)", [I64(0x1_0000_0002), nan], Ok(I32(2))),
        ("Load(%0, ty: i64, width: W16, signed: true, offset: 1)", [I32(1), nan], Ok(I64(-0x7bfd))),
        ("Load(%0, ty: i32, width: W16, signed: true, offset: 2)", [I32(1), nan], Err(OutOfBounds)),
        ("Load(%0, ty: i32, width: W8, signed: true, offset: 1)", [I32(-1), nan], Err(OutOfBounds)),
    ];
    for (node, inputs, expected) in cases {
        assert_eq!(run(node, inputs), expected.map_err(RunError::Trap), "{node} on {inputs:?}");
    }
}

#[test]
fn what_cannot_run_is_an_error() {
    let inputs = [Value::I32(1); 2];
    assert!(matches!(run("Zeros()", inputs), Err(RunError::Unsupported(_))));
    assert!(matches!(
        run("Call([], function: 0, results: [i32])", inputs),
        Err(RunError::Unsupported(_))
    ));
    assert!(matches!(run("Add(%0, %1, ty: i64)", inputs), Err(RunError::Invalid(_))));
    let endless = Graph::parse("graph v1 { ^0: Jump([], target: ^0) }").unwrap();
    let mut interpreter = Interpreter::new(Vec::new()).with_step_limit(50);
    assert_eq!(interpreter.run(&endless, &[]), Err(RunError::StepLimit(50)));
    assert_eq!(interpreter.run(&endless, &inputs), Err(RunError::WrongValues(Vec::new())));
}
