//! Writes generated rules as real `#[match_rule]`s, so that the property tests cover the macros.

#[path = "tests/properties/rules/invent.rs"]
mod invent;
#[allow(dead_code, reason = "the oracles use the rest")]
#[path = "tests/properties/rules/spec.rs"]
mod spec;

use std::path::PathBuf;
use std::{env, fs};

use spec::{Guard, Part, Reading, Spec, Take, Type};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let rules = invent::written_rules();
    let methods: String = rules.iter().map(method).collect();
    let named: String = rules.iter().flat_map(Spec::definitions).map(ToString::to_string).collect();
    let path = PathBuf::from(env::var("OUT_DIR")?).join("rules.rs");
    Ok(fs::write(path, format!("{named}#[match_rules]\nimpl Machine {{\n{methods}}}\n"))?)
}

fn method(spec: &Spec) -> String {
    let (names, mut parameters): (Vec<_>, Vec<_>) = spec.takes.iter().map(parameter).unzip();
    // Parameters bind by name, so their order must not matter.
    if spec.number % 2 == 1 {
        parameters.reverse();
    }
    let is_bound = spec.guard == Guard::Bind;
    parameters.extend(is_bound.then(|| "token: u64".to_owned()));
    parameters.extend(spec.consumer.map(|kind| format!("_consumer: &{kind:?}Node")));
    let (returns, finish) = match (spec.returns, spec.results) {
        (Type::Value, 0) => (String::new(), "self.perform::<0>(&call);".to_owned()),
        (Type::Value, 1) => ("-> Value".to_owned(), "self.perform::<1>(&call)[0]".to_owned()),
        (Type::Value, count @ 3..) => {
            (format!("-> [Value; {count}]"), "self.perform(&call)".into())
        }
        (Type::Value, _) => {
            ("-> (Value, Value)".to_owned(), "self.perform(&call).into()".to_owned())
        }
        (operand, _) => (format!("-> {operand:?}"), format!("{operand:?}(call)")),
    };
    format!(
        "#[match_rule({attribute})]\n\
         fn rule_{number}(&mut self, {parameters}) {returns} {{\n\
         let call = self.receive({number}, {token}, vec![{names}]);\n{finish}\n}}\n",
        attribute = attribute(spec),
        number = spec.number,
        parameters = parameters.join(", "),
        token = if is_bound { "Some(token)" } else { "None" },
        names = names.join(", "),
    )
}

/// The parameter as arguments for the machine, and its declaration.
fn parameter(Take { name, part, ty }: &Take) -> (String, String) {
    match part {
        Part::Whole => (format!("arguments([{name}])"), format!("{name}: {ty:?}")),
        Part::List => (format!("arguments({name})"), format!("{name}: Vec<{ty:?}>")),
        Part::InputX => (format!("arguments([{name}_x])"), format!("{name}_x: {ty:?}")),
    }
}

fn attribute(spec: &Spec) -> String {
    let readings = spec.readings().into_iter().map(|(name, reading)| match reading {
        Reading::Id => format!("key({name}_id)"),
        Reading::Length => format!("{name}.len() as u64"),
        Reading::Binding => format!("v{name} as u64"),
        Reading::Condition => format!("{name}.cond as u64"),
    });
    let seen = format!("({}, &[{}])", spec.number, readings.collect::<Vec<_>>().join(", "));
    let quote = if spec.is_quoted() { "\"" } else { "" };
    let mut options = vec![format!("{quote}{}{quote}", spec.pattern)];
    options.push(format!("priority = {}", spec.priority));
    options.push(spec.cost.map_or(format!("cost = price{seen}"), |cost| format!("cost = {cost}")));
    options.extend(spec.duplicate.then(|| "duplicate".to_owned()));
    options.extend(spec.provides.iter().map(|provided| match provided {
        (name, 0) => format!("provides({name})"),
        (name, result) => format!("provides({name}.{result})"),
    }));
    options.extend(spec.at.iter().map(|name| format!("at = {name}")));
    options.extend(match spec.guard {
        Guard::None => None,
        Guard::Test => Some(format!("when = permit{seen}.is_some()")),
        Guard::Bind => Some(format!("when = let Some(token) = permit{seen}")),
    });
    options.join(", ")
}
