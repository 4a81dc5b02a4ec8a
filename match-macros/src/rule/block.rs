//! The two attributes that carry rules.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parse;
use syn::{FnArg, LitStr, Signature, Type};

use super::attribute::{RuleAttribute, has_rules, take_rules};
use super::conditional::{both_outcomes, decide, first_condition};
use super::registration::{Registration, register};
use super::{outside, trace, validate};
use crate::common::Paths;
use crate::errors::{Errors, misplaced};
use crate::item::{Block, Method};
use crate::options::Syntax;
use crate::target::Target;
use crate::tokens::{bare, respan, tidy};
use crate::{lints, quiet};

const SYNTAX: Syntax = Syntax {
    attribute: "match_rules",
    examples: &["set = \"simd\"", "instances(Lower<X64>, Lower<Arm>)"],
    synonyms: &[("name", "set")],
};

/// The arguments of a `#[match_rule]` that does nothing but keep the user's import in use.
pub const IN_USE: &str = "__in_use";

#[derive(Default)]
pub struct Options {
    pub set: Option<LitStr>,
    pub instances: Vec<Type>,
}

impl Options {
    fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for given in SYNTAX.split(tokens, errors) {
            if given.name == "set" {
                options.set = errors.keep(given.value());
            } else {
                options.instances = errors.keep(given.list(Type::parse)).unwrap_or_default();
            }
        }
        options
    }
}

pub fn match_rules(options: TokenStream, item: TokenStream) -> TokenStream {
    let (mut errors, paths) = (Errors::default(), Paths::find());
    let Some(mut block) = Block::parse(item.clone()) else {
        if let Some(mut function) = Method::parse(item.clone()) {
            errors.at_attribute(
                "a rule is marked `#[match_rule]`; `#[match_rules]` goes on its `impl` block",
            );
            errors.mention(&options);
            function.insert(errors);
            return quote!(#function);
        }
        return unparsed(
            item,
            "impl",
            "`#[match_rules]` goes on the `impl` block that holds the rules",
        );
    };
    let condition = signatures(&mut block).find_map(|signature| first_condition(signature));
    if let Some(condition) = condition {
        let public = &paths.public;
        return both_outcomes(&condition, &quote!(#public::match_rules(#options)), |holds| {
            let mut block = block.clone();
            signatures(&mut block).for_each(|signature| decide(signature, &condition, holds));
            block
        });
    }
    let target = Target::new(&block.head.self_ty, &block.head.generics);
    let options = Options::parse(options, &mut errors);
    if target.is_generic() && options.instances.is_empty() && errors.count() == 0 {
        errors.at(&block.head.generics, "only concrete types can be registered: list them, as in `#[match_rules(instances(Lower<X64>, Lower<Arm>))]`");
    }
    let as_trait = block.head.trait_.as_ref().map(|(path, _)| quote!(as #path));
    // The trait, which is out of sight, may deprecate any of its methods.
    let all_deprecated = as_trait.is_some() || lints::may_be_deprecated(&block.head.attrs);
    let (self_ty, lints) = (block.head.self_ty.clone(), lints::levels(&block.head.attrs));
    let (mut functions, mut names) = (Vec::new(), HashSet::new());
    let (mut jumps, mut may_be_deprecated) = (None, false);
    for method in block.methods().filter(|method| has_rules(&method.head.attrs)) {
        jumps.get_or_insert_with(|| trace::jumps(quote!(#as_trait #self_ty #method)));
        let inner = method.inner_attributes();
        let attributes = take_rules(&mut method.head.attrs, &inner);
        let (lints, signature) = (share_lints(method, &attributes), &method.head.sig);
        // rustc reports a second method of one name, and a call would reach the first.
        let key = (signature.ident.to_string(), attributes[0].cfg().to_string());
        let is_callable = validate::receiver(signature, &mut errors) & names.insert(key);
        let (owner, ty, name) =
            (respan(quote!(<), signature.ident.span()), &target.ty, &signature.ident);
        let mut callee = quote!(#owner #ty #as_trait>::#name);
        if all_deprecated || lints::may_be_deprecated(&method.head.attrs) {
            (callee, may_be_deprecated) = (quiet::marked(&callee), true);
        }
        let function =
            validate::function(signature, is_callable.then_some(callee), lints, &mut errors);
        functions.push((function, attributes));
    }
    let has_code = functions.iter().flat_map(|(_, rules)| rules).any(RuleAttribute::has_code);
    lints::relax_expectations(&mut block.head.attrs, has_code);
    let jumps = jumps.unwrap_or_default();
    let registration = Registration { functions, target, options, lints, jumps, may_be_deprecated };
    let registration = register(&registration, &paths, &mut errors);
    let private = &paths.private;
    quote!(#errors #block #registration use #private::RulesWithoutAttribute as _;)
}

/// Those of the methods that carry rules.
fn signatures(block: &mut Block) -> impl Iterator<Item = &mut Signature> {
    block
        .methods()
        .filter(|method| has_rules(&method.head.attrs))
        .map(|method| &mut method.head.sig)
}

pub fn match_rule(arguments: TokenStream, item: TokenStream) -> TokenStream {
    if arguments.to_string() == IN_USE {
        return TokenStream::new();
    }
    let (mut errors, paths) = (Errors::default(), Paths::find());
    let Some(mut function) = Method::parse(item.clone()) else {
        if Block::parse(item.clone()).is_some() {
            errors.at_attribute(
                "an `impl` block is marked `#[match_rules]`; `#[match_rule]` goes on its methods",
            );
            let block = match_rules(TokenStream::new(), item);
            return quote!(#errors #block);
        }
        return unparsed(item, "fn", "`#[match_rule]` goes on a method or a function with a body");
    };
    let is_method = is_method(&function.head.sig);
    if let Some(condition) = first_condition(&function.head.sig).filter(|_| !is_method) {
        let public = &paths.public;
        return both_outcomes(&condition, &quote!(#public::match_rule(#arguments)), |holds| {
            let mut function = function.clone();
            decide(&mut function.head.sig, &condition, holds);
            function
        });
    }
    let jumps = trace::jumps(quote!(#arguments #item));
    let inner = function.inner_attributes();
    let mut attributes = take_rules(&mut function.head.attrs, &inner);
    attributes.insert(
        0,
        RuleAttribute { path: None, arguments, span: Span::call_site(), conditions: Vec::new() },
    );
    let (lints, signature) = (share_lints(&mut function, &attributes), &function.head.sig);
    let (name, may_be_deprecated) =
        (&signature.ident, lints::may_be_deprecated(&function.head.attrs));
    let callee = if may_be_deprecated { quiet::marked(&quote!(#name)) } else { quote!(#name) };
    let checked = validate::function(signature, Some(callee), quote!(), &mut errors);
    // A generic function was refused above, and its backend may be a type that only it can name.
    let is_generic = signature.generics.type_params().next().is_some();
    let backend = (!is_method).then(|| errors.keep(backend_of(signature))).flatten();
    let Some(backend) = backend.filter(|_| !is_generic) else {
        attributes.iter().for_each(|attribute| errors.mention(&attribute.arguments));
        if is_method {
            let is_stamped = !trace::jumps(item).is_empty();
            return outside::report(function, is_stamped, errors);
        }
        function.insert(errors);
        return quote!(#function);
    };
    let (target, options) = (Target::new(backend, &syn::Generics::default()), Options::default());
    let functions = vec![(checked, attributes)];
    let registration = Registration { functions, target, options, lints, jumps, may_be_deprecated };
    let registration = register(&registration, &paths, &mut errors);
    quote!(#errors #function #registration)
}

/// The lint levels of a function, for the code that is generated from its rules.
pub fn share_lints(function: &mut Method, rules: &[RuleAttribute]) -> TokenStream {
    let lints = lints::levels(function.head.attrs.iter().chain(&function.inner_attributes()));
    lints::relax_expectations(&mut function.head.attrs, rules.iter().any(RuleAttribute::has_code));
    lints
}

/// An item with `keyword` and a body is of the right kind, and rustc reports its syntax error.
pub fn unparsed(item: TokenStream, keyword: &str, message: &str) -> TokenStream {
    let is_keyword = |tree: &TokenTree| matches!(tree, TokenTree::Ident(name) if name == keyword);
    let is_body =
        |tree| matches!(tree, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace);
    let has_body = item.clone().into_iter().skip_while(|tree| !is_keyword(tree)).any(is_body);
    if has_body { item } else { misplaced(&item, message) }
}

pub fn is_method(signature: &Signature) -> bool {
    signature.inputs.first().is_some_and(|first| match first {
        FnArg::Receiver(_) => true,
        FnArg::Typed(first) => {
            matches!(bare(&first.ty), Type::Reference(to) if tidy(&to.elem) == "Self")
        }
    })
}

fn backend_of(signature: &Signature) -> syn::Result<&Type> {
    const FIRST: &str = "a rule's first parameter is the backend, as in `backend: &mut Arm`";
    match signature.inputs.first() {
        Some(FnArg::Typed(first)) => match bare(&first.ty) {
            Type::Reference(reference) => Ok(&reference.elem),
            _ => Err(syn::Error::new_spanned(first, FIRST)),
        },
        _ => Err(syn::Error::new_spanned(&signature.ident, FIRST)),
    }
}
