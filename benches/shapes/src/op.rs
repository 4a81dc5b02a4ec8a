//! The node types that generated patterns name.

macro_rules! ops {
    ($($name:ident $({ $($input:ident),* })?)*) => {
        /// A dense opcode. `Other` is a parameter, or a node that no pattern names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op { $($name),* }

        /// A node in the form that suits generated code best: an enum with its inputs' indices.
        #[derive(Clone, Copy, Debug)]
        pub enum Inst { $($name $({ $($input: u32),* })?),* }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The names of the inputs that patterns look into.
            pub const fn inputs(self) -> &'static [&'static str] {
                match self { $(Self::$name => &[$($(stringify!($input)),*)?]),* }
            }
        }

        impl Inst {
            pub fn new(op: Op, inputs: [u32; 3]) -> Self {
                match op {
                    $(Op::$name => {
                        $(let [$($input,)* ..] = inputs;)?
                        Self::$name $({ $($input),* })?
                    })*
                }
            }
        }
    };
}

ops! {
    Other Const FConst GlobalGet Call Jump Return
    Add { x, y } Sub { x, y } Mul { x, y } And { x, y } Or { x, y } Xor { x, y }
    Shl { x, y } ShrS { x, y } ShrU { x, y } Rotl { x, y }
    FAdd { x, y } FSub { x, y } FMul { x, y }
    Cmp { x, y } FCmp { x, y } Eqz { x } Select { cond, x, y } Branch { cond }
    Extend { x } Wrap { x } Load { address } Store { address, value } GlobalSet { value }
}

impl Op {
    /// Whether the inputs match in either order. Every condition of the compares has a mirror.
    pub const fn swaps(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul | Cmp | FCmp)
    }

    pub const fn has_result(self) -> bool {
        !matches!(self, Self::Store | Self::GlobalSet | Self::Branch | Self::Jump | Self::Return)
    }
}
