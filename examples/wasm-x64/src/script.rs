//! Runs `.wast` scripts, the format of the WebAssembly specification's tests.

use std::collections::HashMap;
use std::fmt;

use wast::core::{AbstractHeapType, HeapType, NanPattern, WastArgCore, WastRetCore};
use wast::lexer::Lexer;
use wast::parser::{self, ParseBuffer};
use wast::token::Id;
use wast::{QuoteWat, Wast, WastArg, WastDirective, WastExecute, WastInvoke, WastRet};

use crate::source::{Origin, locate};
use crate::{Compiler, Error, Instance, Module, Store, Trap, Value};

/// The module that the suite's scripts import from.
const SPECTEST: &str = r#"(module
  (func (export "print"))
  (func (export "print_i32") (param i32))
  (func (export "print_i64") (param i64))
  (func (export "print_f32") (param f32))
  (func (export "print_f64") (param f64))
  (func (export "print_i32_f32") (param i32 f32))
  (func (export "print_f64_f64") (param f64 f64))
  (global (export "global_i32") i32 (i32.const 666))
  (global (export "global_i64") i64 (i64.const 666))
  (global (export "global_f32") f32 (f32.const 666.6))
  (global (export "global_f64") f64 (f64.const 666.6))
  (table (export "table") 10 20 funcref)
  (memory (export "memory") 1 2))"#;

/// What became of the directives of some scripts. It prints as the three counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The `assert_return`, `assert_trap` and `assert_exhaustion` directives that held.
    pub passed: usize,
    /// Each directive that failed, as `file:line: reason`.
    pub failures: Vec<String>,
    /// Each directive that could not be run, likewise.
    pub skipped: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} passed, {} failed, {} skipped",
            self.passed,
            self.failures.len(),
            self.skipped.len()
        )
    }
}

impl Report {
    /// Runs a script in a store of its own. Fails only if code cannot run on this machine.
    pub fn run(&mut self, compiler: &Compiler, file: &str, text: &str) -> Result<(), Error> {
        let text = text.trim_start_matches('\u{feff}');
        let mut runner = Runner::new(compiler)?;
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let place = |span: wast::token::Span, reason: String| {
            format!(
                "{file}:{}: {reason}",
                line_ends.partition_point(|&end| end < span.offset()) + 1
            )
        };
        let mut lexer = Lexer::new(text);
        // The suite tests export names that hold such characters.
        lexer.allow_confusing_unicode(true);
        let parsed = ParseBuffer::new_with_lexer(lexer).and_then(|buffer| {
            for directive in parser::parse::<Wast<'_>>(&buffer)?.directives {
                let span = directive.span();
                match runner.directive(directive) {
                    Ok(counted) => self.passed += usize::from(counted),
                    Err(Stop::Failed(reason)) => self.failures.push(place(span, reason)),
                    Err(Stop::Error(error)) => self.failures.push(place(span, error.to_string())),
                    Err(Stop::Skipped(reason)) => self.skipped.push(place(span, reason)),
                }
            }
            Ok(())
        });
        self.failures.extend(parsed.err().map(|error| place(error.span(), error.message())));
        Ok(())
    }
}

/// Why a directive did not go through.
enum Stop {
    Error(Error),
    Failed(String),
    Skipped(String),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Unsupported(_) => Self::Skipped(error.to_string()),
            error => Self::Error(error),
        }
    }
}

struct Runner<'c> {
    compiler: &'c Compiler,
    store: Store,
    /// The instances by name, and the latest under no name. None if its module did not load.
    instances: HashMap<Option<String>, Option<Instance>>,
}

impl<'c> Runner<'c> {
    fn new(compiler: &'c Compiler) -> Result<Self, Error> {
        let mut store = Store::new()?;
        let spectest = store.instantiate(&compiler.compile(&Module::new(SPECTEST.as_bytes())?)?)?;
        store.register("spectest", spectest)?;
        Ok(Self { compiler, store, instances: HashMap::new() })
    }

    /// Returns whether the directive counts as passed.
    fn directive(&mut self, directive: WastDirective<'_>) -> Result<bool, Stop> {
        match directive {
            WastDirective::AssertReturn { exec, results, .. } => {
                return expect_values(&self.execute(exec)?, &results).map(|()| true);
            }
            WastDirective::AssertTrap { exec, message, .. } => {
                return expect_trap(self.execute(exec), message).map(|()| true);
            }
            WastDirective::AssertExhaustion { call, message, .. } => {
                return expect_trap(self.invoke(&call), message).map(|()| true);
            }
            WastDirective::Module(module) => {
                let name = module.name().map(|id| id.name().to_owned());
                let instance = self.instantiate(module);
                self.instances
                    .extend([None, name].map(|name| (name, instance.as_ref().ok().copied())));
                instance?;
            }
            WastDirective::Register { name, module, .. } => {
                self.store.register(name, self.instance(module)?)?
            }
            WastDirective::Invoke(call) => drop(self.invoke(&call)?),
            WastDirective::AssertInvalid { module, message, .. }
            | WastDirective::AssertMalformed { module, message, .. } => {
                if read(module).is_ok() {
                    return Err(Stop::Failed(format!(
                        "expected \"{message}\", but the module was accepted"
                    )));
                }
            }
            WastDirective::AssertUnlinkable { module, message, .. } => match self
                .instantiate(QuoteWat::Wat(module))
            {
                Err(Stop::Error(Error::Link { problem, .. })) if message.starts_with(problem) => {}
                Err(other) => return Err(other),
                Ok(_) => {
                    return Err(Stop::Failed(format!(
                        "expected \"{message}\", but the module was linked"
                    )));
                }
            },
            _ => return Err(Stop::Skipped("the directive is not one of WebAssembly 2.0".into())),
        }
        Ok(false)
    }

    fn instantiate(&mut self, module: QuoteWat<'_>) -> Result<Instance, Stop> {
        let module = read(module)?;
        // A store would let such a function trap when it is called; a script wants it refused.
        if let Some((from, name, _)) =
            module.imported_functions().find(|(from, ..)| !self.store.is_registered(from))
        {
            return Err(Error::Link {
                problem: "unknown import",
                import: format!("{from:?} {name:?}, a function: `register` a module as {from:?}"),
            }
            .into());
        }
        Ok(self.store.instantiate(&self.compiler.compile(&module)?)?)
    }

    fn instance(&self, name: Option<Id<'_>>) -> Result<Instance, Stop> {
        match self.instances.get(&name.map(|id| id.name().to_owned())) {
            Some(instance) => {
                instance.ok_or_else(|| Stop::Skipped("its module did not load".into()))
            }
            None => Err(Stop::Failed("there is no such module".into())),
        }
    }

    fn execute(&mut self, action: WastExecute<'_>) -> Result<Vec<Value>, Stop> {
        match action {
            WastExecute::Invoke(call) => self.invoke(&call),
            WastExecute::Wat(module) => self.instantiate(QuoteWat::Wat(module)).map(|_| Vec::new()),
            WastExecute::Get { module, global, .. } => {
                Ok(vec![self.store.global(self.instance(module)?, global)?])
            }
        }
    }

    fn invoke(&mut self, call: &WastInvoke<'_>) -> Result<Vec<Value>, Stop> {
        let args = call.args.iter().map(argument).collect::<Option<Vec<_>>>();
        let args =
            args.ok_or_else(|| Stop::Skipped("an argument's type is not supported".into()))?;
        Ok(self.store.invoke(self.instance(call.module)?, call.name, &args)?)
    }
}

fn read(mut module: QuoteWat<'_>) -> Result<Module, Stop> {
    let binary = module.encode().map_err(|error| Stop::Failed(error.message()))?;
    Module::from_binary(&binary, Origin::Script)
        .map_err(|error| locate(error, &binary, Origin::Script).into())
}

fn null(ty: &HeapType<'_>) -> Option<Value> {
    match ty {
        HeapType::Abstract { ty: AbstractHeapType::Func, .. } => Some(Value::FuncRef(None)),
        HeapType::Abstract { ty: AbstractHeapType::Extern, .. } => Some(Value::ExternRef(None)),
        _ => None,
    }
}

fn argument(arg: &WastArg<'_>) -> Option<Value> {
    match arg {
        WastArg::Core(WastArgCore::I32(value)) => Some(Value::I32(*value)),
        WastArg::Core(WastArgCore::I64(value)) => Some(Value::I64(*value)),
        WastArg::Core(WastArgCore::F32(value)) => Some(Value::F32(f32::from_bits(value.bits))),
        WastArg::Core(WastArgCore::F64(value)) => Some(Value::F64(f64::from_bits(value.bits))),
        WastArg::Core(WastArgCore::RefNull(ty)) => null(ty),
        WastArg::Core(WastArgCore::RefExtern(value)) => Some(Value::ExternRef(Some(*value))),
        _ => None,
    }
}

fn expect_values(values: &[Value], expected: &[WastRet<'_>]) -> Result<(), Stop> {
    let holds = |(value, expected): (&Value, &WastRet<'_>)| matches!(expected, WastRet::Core(core) if agrees(*value, core));
    if values.len() == expected.len() && values.iter().zip(expected).all(holds) {
        return Ok(());
    }
    Err(Stop::Failed(format!("expected {expected:?}, got {values:?}")))
}

fn agrees(value: Value, expected: &WastRetCore<'_>) -> bool {
    match (value, expected) {
        (Value::I32(value), WastRetCore::I32(expected)) => value == *expected,
        (Value::I64(value), WastRetCore::I64(expected)) => value == *expected,
        (Value::F32(value), WastRetCore::F32(pattern)) => {
            let magnitude = value.abs().to_bits().into();
            float_agrees(pattern, magnitude, 0x7fc0_0000, |exact| exact.bits == value.to_bits())
        }
        (Value::F64(value), WastRetCore::F64(pattern)) => {
            float_agrees(pattern, value.abs().to_bits(), 0x7ff8 << 48, |exact| {
                exact.bits == value.to_bits()
            })
        }
        (Value::FuncRef(None) | Value::ExternRef(None), WastRetCore::RefNull(ty)) => {
            ty.as_ref().is_none_or(|ty| null(ty) == Some(value))
        }
        (Value::ExternRef(Some(value)), WastRetCore::RefExtern(expected)) => {
            expected.is_none_or(|it| it == value)
        }
        (Value::FuncRef(Some(_)), WastRetCore::RefFunc(None)) => true,
        (_, WastRetCore::Either(choices)) => choices.iter().any(|choice| agrees(value, choice)),
        _ => false,
    }
}

fn float_agrees<T>(
    pattern: &NanPattern<T>,
    magnitude: u64,
    quiet_nan: u64,
    equals: impl Fn(&T) -> bool,
) -> bool {
    match pattern {
        NanPattern::CanonicalNan => magnitude == quiet_nan,
        NanPattern::ArithmeticNan => magnitude >= quiet_nan,
        NanPattern::Value(exact) => equals(exact),
    }
}

/// A script may add detail to a trap's text, such as an element's index, or cut it short.
fn expect_trap(outcome: Result<Vec<Value>, Stop>, expected: &str) -> Result<(), Stop> {
    let same = |found: String| expected.starts_with(&found) || found.starts_with(expected);
    match outcome {
        Err(Stop::Error(Error::Trap(Trap::Wasm(kind)))) if same(kind.to_string()) => Ok(()),
        Err(Stop::Error(error)) => {
            Err(Stop::Failed(format!("expected the trap \"{expected}\", got {error}")))
        }
        Err(other) => Err(other),
        Ok(values) => {
            Err(Stop::Failed(format!("expected the trap \"{expected}\", got {values:?}")))
        }
    }
}
