//! Translates constants, arithmetic, compares and conversions.

use graph_ir::Type::{F32, F64, I32, I64};
use graph_ir::nodes::*;
use wasmparser::Operator as Op;

use super::nodes::EqzNode;
use super::translate::Operands;

/// Pops the inputs that are listed, and pushes a node that has them and the other fields.
macro_rules! apply {
    ($operands:ident, $node:ident($($input:ident),*) $(, $field:ident: $value:expr)*) => {{
        let [$($input),*] = $operands.pop();
        $operands.push($node { $($input,)* $($field: $value),* });
        true
    }};
}

/// Translates operators that exist for a narrow and a wide type, and differ in nothing else.
macro_rules! by_type {
    ($operands:ident, $operator:ident, $narrow:ident $wide:ident, $inputs:tt,
        $($first:ident $second:ident => $node:ident $({ cond: $cond:expr })?,)*) => {
        match $operator {
            $(Op::$first => apply!($operands, $node $inputs, ty: $narrow $(, cond: $cond)?),
            Op::$second => apply!($operands, $node $inputs, ty: $wide $(, cond: $cond)?),)*
            _ => false,
        }
    };
}

/// Translates the three conversions between each integer type, float type and signedness.
macro_rules! conversions {
    ($operands:ident, $operator:ident,
        $($int:ident $float:ident $signed:literal: $trap:ident $saturate:ident $back:ident,)*) => {
        match $operator {
            $(Op::$trap => apply!($operands, FloatToIntNode(x), ty: $int, from: $float, signed: $signed),
            Op::$saturate => apply!($operands, FloatToIntSatNode(x), ty: $int, from: $float, signed: $signed),
            Op::$back => apply!($operands, IntToFloatNode(x), ty: $float, from: $int, signed: $signed),)*
            _ => false,
        }
    };
}

impl Operands<'_> {
    /// Returns whether the operator is a numeric one.
    pub fn numeric(&mut self, operator: &Op<'_>) -> bool {
        self.constant(operator)
            || self.integer(operator)
            || self.float(operator)
            || self.change_type(operator)
            || self.convert(operator)
    }

    fn constant(&mut self, operator: &Op<'_>) -> bool {
        let value = match *operator {
            Op::I32Const { value } => self.builder.int(I32, value.into()),
            Op::I64Const { value } => self.builder.int(I64, value),
            Op::F32Const { value } => self.builder.constant(f32::from(value)),
            Op::F64Const { value } => self.builder.constant(f64::from(value)),
            Op::RefNull { .. } => self.builder.int(I64, 0),
            _ => return false,
        };
        self.stack.push(value);
        true
    }

    fn integer(&mut self, operator: &Op<'_>) -> bool {
        by_type!(self, operator, I32 I64, (x, y),
            I32Add I64Add => AddNode,
            I32Sub I64Sub => SubNode,
            I32Mul I64Mul => MulNode,
            I32DivS I64DivS => DivSNode,
            I32DivU I64DivU => DivUNode,
            I32RemS I64RemS => RemSNode,
            I32RemU I64RemU => RemUNode,
            I32And I64And => AndNode,
            I32Or I64Or => OrNode,
            I32Xor I64Xor => XorNode,
            I32Shl I64Shl => ShlNode,
            I32ShrS I64ShrS => ShrSNode,
            I32ShrU I64ShrU => ShrUNode,
            I32Rotl I64Rotl => RotlNode,
            I32Rotr I64Rotr => RotrNode,
            I32Eq I64Eq => CmpNode { cond: Cond::Eq },
            I32Ne I64Ne => CmpNode { cond: Cond::Ne },
            I32LtS I64LtS => CmpNode { cond: Cond::LtS },
            I32LeS I64LeS => CmpNode { cond: Cond::LeS },
            I32GtS I64GtS => CmpNode { cond: Cond::GtS },
            I32GeS I64GeS => CmpNode { cond: Cond::GeS },
            I32LtU I64LtU => CmpNode { cond: Cond::LtU },
            I32LeU I64LeU => CmpNode { cond: Cond::LeU },
            I32GtU I64GtU => CmpNode { cond: Cond::GtU },
            I32GeU I64GeU => CmpNode { cond: Cond::GeU },
        ) || by_type!(self, operator, I32 I64, (x),
            I32Clz I64Clz => ClzNode,
            I32Ctz I64Ctz => CtzNode,
            I32Popcnt I64Popcnt => PopcntNode,
        )
    }

    fn float(&mut self, operator: &Op<'_>) -> bool {
        by_type!(self, operator, F32 F64, (x, y),
            F32Add F64Add => FAddNode,
            F32Sub F64Sub => FSubNode,
            F32Mul F64Mul => FMulNode,
            F32Div F64Div => FDivNode,
            F32Min F64Min => FMinNode,
            F32Max F64Max => FMaxNode,
            F32Copysign F64Copysign => FCopysignNode,
            F32Eq F64Eq => FCmpNode { cond: FCond::Eq },
            F32Ne F64Ne => FCmpNode { cond: FCond::Ne },
            F32Lt F64Lt => FCmpNode { cond: FCond::Lt },
            F32Le F64Le => FCmpNode { cond: FCond::Le },
            F32Gt F64Gt => FCmpNode { cond: FCond::Gt },
            F32Ge F64Ge => FCmpNode { cond: FCond::Ge },
        ) || by_type!(self, operator, F32 F64, (x),
            F32Neg F64Neg => FNegNode,
            F32Abs F64Abs => FAbsNode,
            F32Sqrt F64Sqrt => FSqrtNode,
            F32Ceil F64Ceil => FCeilNode,
            F32Floor F64Floor => FFloorNode,
            F32Trunc F64Trunc => FTruncNode,
            F32Nearest F64Nearest => FNearestNode,
            F32ReinterpretI32 F64ReinterpretI64 => BitcastNode,
        )
    }

    fn change_type(&mut self, operator: &Op<'_>) -> bool {
        let (ty, from, signed) = match operator {
            Op::I32Eqz | Op::I64Eqz | Op::RefIsNull => return apply!(self, EqzNode(x), ty: I32),
            Op::I32WrapI64 => return apply!(self, WrapNode(x), ty: I32),
            Op::F32DemoteF64 => return apply!(self, DemoteNode(x), ty: F32),
            Op::F64PromoteF32 => return apply!(self, PromoteNode(x), ty: F64),
            Op::I32ReinterpretF32 => return apply!(self, BitcastNode(x), ty: I32),
            Op::I64ReinterpretF64 => return apply!(self, BitcastNode(x), ty: I64),
            Op::I32Extend8S => (I32, Width::W8, true),
            Op::I32Extend16S => (I32, Width::W16, true),
            Op::I64Extend8S => (I64, Width::W8, true),
            Op::I64Extend16S => (I64, Width::W16, true),
            Op::I64Extend32S | Op::I64ExtendI32S => (I64, Width::W32, true),
            Op::I64ExtendI32U => (I64, Width::W32, false),
            _ => return false,
        };
        apply!(self, ExtendNode(x), ty: ty, from: from, signed: signed)
    }

    fn convert(&mut self, operator: &Op<'_>) -> bool {
        conversions!(self, operator,
            I32 F32 true: I32TruncF32S I32TruncSatF32S F32ConvertI32S,
            I32 F32 false: I32TruncF32U I32TruncSatF32U F32ConvertI32U,
            I32 F64 true: I32TruncF64S I32TruncSatF64S F64ConvertI32S,
            I32 F64 false: I32TruncF64U I32TruncSatF64U F64ConvertI32U,
            I64 F32 true: I64TruncF32S I64TruncSatF32S F32ConvertI64S,
            I64 F32 false: I64TruncF32U I64TruncSatF32U F32ConvertI64U,
            I64 F64 true: I64TruncF64S I64TruncSatF64S F64ConvertI64S,
            I64 F64 false: I64TruncF64U I64TruncSatF64U F64ConvertI64U,
        )
    }
}
