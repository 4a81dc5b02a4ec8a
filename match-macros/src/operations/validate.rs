//! Checks the operations against each other, and against what can be read from a node.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Error, Result, Type};

use super::parse::{Declaration, Operation};
use crate::common::cfgs;
use crate::tokens::tidy;

fn refuse(tokens: impl ToTokens, message: String) -> Result<()> {
    Err(Error::new_spanned(tokens, message))
}

pub fn declaration(declaration: &Declaration) -> Result<()> {
    let operations = &declaration.operations;
    let outcomes = operations.iter().enumerate().map(|(index, operation)| {
        let name = &operation.name;
        let condition = |operation: &Operation| cfgs(&operation.attrs).to_string();
        let is_twin = |other: &Operation| other.name == *name && condition(other) == condition(operation);
        if name == "Unknown" || operations[..index].iter().any(is_twin) {
            return refuse(name, format!(
                "`{name}` is taken: give this operation another name, and its opcode after it, as in `{name}2(x) = ...`"
            ));
        }
        options(operation, declaration)?;
        fields(operation)?;
        attributes(operation, declaration)
    });
    let errors = outcomes.filter_map(Result::err);
    errors
        .reduce(|mut all, next| {
            all.combine(next);
            all
        })
        .map_or(Ok(()), Err)
}

fn options(operation: &Operation, Declaration { source, .. }: &Declaration) -> Result<()> {
    if let Some(attribute) = operation.attrs.iter().find(|own| own.path().is_ident("cfg_attr")) {
        let message =
            "an operation cannot have `cfg_attr`: declare it twice, each under its own `cfg`";
        return refuse(attribute, message.into());
    }
    if let Some(option) = ["data", "regions"].iter().find_map(|name| operation.option(name)) {
        let message =
            "an operation's inputs are its edges, and its attributes its data: drop this option";
        return refuse(option, message.into());
    }
    if operation.has_many_results() && source.results.is_none() {
        let message =
            "`results = many` needs the number of a node's results: add `results = ...` to `from`";
        return refuse(operation.option("results"), message.into());
    }
    if operation.opcode.is_none()
        && !matches!(source.opcode.0, Type::Reference(_) | Type::Path(_) | Type::Group(_))
    {
        let name = &operation.name;
        return refuse(name, format!("give the opcode of `{name}` after it: `{name}(...) = ...`"));
    }
    Ok(())
}

fn fields(operation: &Operation) -> Result<()> {
    if let Some(pair) = operation.inputs.windows(2).find(|pair| pair[0].is_list) {
        let list = &pair[0].name;
        return refuse(
            &pair[1].name,
            format!("`{list}..` takes the rest of the inputs, so nothing may follow it"),
        );
    }
    let reserved = [(operation.has_many_results(), "results"), (operation.is_open, "unlisted")];
    let mut names: Vec<_> =
        reserved.iter().filter(|(is_used, _)| *is_used).map(|(_, name)| name.to_string()).collect();
    let inputs = operation.inputs.iter().map(|input| &input.name);
    for name in inputs.chain(operation.attributes.iter().map(|attribute| &attribute.name)) {
        if names.contains(&name.unraw().to_string()) {
            return refuse(
                name,
                format!(
                    "`{}` already has a field `{name}`: rename this one; an attribute keeps its key with `other as \"{name}\"`",
                    operation.name
                ),
            );
        }
        names.push(name.unraw().to_string());
    }
    Ok(())
}

fn attributes(operation: &Operation, declaration: &Declaration) -> Result<()> {
    for (index, attribute) in operation.attributes.iter().enumerate() {
        let (name, key) = (&attribute.name, &attribute.key);
        if declaration.source.attributes.is_none() {
            return refuse(
                name,
                "say how to read a node's attributes: add `attributes: Attribute = ...` to `from`"
                    .into(),
            );
        }
        if operation.attributes[..index].iter().any(|other| other.key == *key) {
            return refuse(name, format!("the attribute `{key}` is listed twice: keep one"));
        }
        if let (Some(_), Some(default)) = (attribute.optional(), &attribute.default) {
            return refuse(
                default,
                "an absent `Option` is `None`: drop the default, or the `Option`".into(),
            );
        }
        if declaration.conversion(attribute).is_none() {
            let ty = tidy(attribute.optional().unwrap_or(&attribute.ty));
            return refuse(
                &attribute.ty,
                format!(
                    "say how an attribute holds a `{ty}`: add `{ty} = Attribute::Variant` to `attributes {{ ... }}`, before the enum"
                ),
            );
        }
    }
    Ok(())
}
