//! `#[match_pattern]`: a pattern that rules use by the name of its function.
//!
//! A type of the same name carries its position table, which the runtime splices into each rule
//! that uses it, and its code, which that rule's code calls.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{FnArg, Generics, Ident, Pat, Signature, Type};

use super::attribute::RuleAttribute;
use super::block::{is_method, share_lints, unparsed};
use super::body::Body;
use super::declaration::{Shared, positions};
use super::model::Rule;
use super::node_types::NodeTypes;
use super::registration::check_backend;
use super::validate;
use crate::common::{Paths, listed, option};
use crate::errors::Errors;
use crate::item::Method;
use crate::node::borrows;
use crate::pattern::{Form, Mistake};
use crate::quiet::generated;
use crate::refusal::checked as checked_type;
use crate::target::Target;
use crate::tokens::{backend_local, bare};

pub fn match_pattern(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let (mut errors, paths) = (Errors::default(), Paths::find());
    let Some(mut function) = Method::parse(item.clone()) else {
        return unparsed(item, "fn", "`#[match_pattern]` goes on a free function");
    };
    let attribute =
        RuleAttribute { path: None, arguments, span: Span::call_site(), conditions: Vec::new() };
    let lints = share_lints(&mut function, std::slice::from_ref(&attribute));
    let (signature, vis) = (&function.head.sig, &function.head.vis);
    let name = &signature.ident;
    if is_method(signature) {
        errors.at(name, "a named pattern is a free function: move it out of the `impl` block, and take `graph: &Graph` or `backend: &Arm` first");
        errors.mention(&attribute.arguments);
        function.insert(errors);
        return quote!(#function);
    }
    let mut checked = validate::function(signature, Some(quote!(#name)), quote!(), &mut errors);
    if let Some(output) = checked.output.take_if(|ty| borrows(ty) || has_elided_reference(ty)) {
        errors.at(output, "what a named pattern finds cannot borrow: return an id or a copy");
    }
    let context = errors.keep(context(signature));
    let is_of_ir = context.is_some_and(|(_, is_ir)| is_ir);
    checked.backend_name.take_if(|_| is_of_ir);
    let mut types = NodeTypes::new(&paths);
    let rule = validate::named(&checked, &attribute, &mut types, &mut errors);
    let inputs = rule.as_ref().map(|rule| inputs(rule, &mut errors));
    let (Some(rule), Some(inputs), Some((context, _)), 0) = (rule, inputs, context, errors.count())
    else {
        // rustc says nothing more of a type that is an error itself.
        let head = generated(quote!(#[doc(hidden)] #vis type #name));
        let poisoned = checked_type(quote!(()), errors.statements().unwrap_or_default(), &paths);
        let mention = quote!(const _: () = { let _ = #name; };);
        return quote!(#function #head = #poisoned; #mention);
    };
    let target = Target::new(context, &Generics::default());
    let (check, apply) =
        check_backend(&target, "; if it is the IR, call this parameter `graph`", &paths);
    let (check, backend) = if is_of_ir {
        (quote!(), quote::ToTokens::to_token_stream(&target.ty))
    } else {
        (check, apply(&target.ty))
    };
    let carrier = format_ident!("__Named");
    let body = Body {
        rule: &rule,
        name: &carrier,
        target: &target,
        backend: &backend,
        paths: &paths,
        is_named: true,
        is_of_ir,
    };
    let (items, types) = (implement(&body, &inputs, &quote!(#vis)), &types.items);
    let declaration = generated(quote!(#[doc(hidden)] #vis enum #name {}));
    quote!(#errors #function #declaration #lints const _: () = { #check #types #items };)
}

/// The type that the first parameter refers to, and whether that is the IR.
fn context(signature: &Signature) -> syn::Result<(&Type, bool)> {
    const FIRST: &str = "a named pattern's first parameter is the IR, as in `graph: &Graph`, or under any other name a backend, as in `backend: &Arm`";
    let Some(FnArg::Typed(first)) = signature.inputs.first() else {
        return Err(syn::Error::new_spanned(&signature.ident, FIRST));
    };
    let is_ir = match &*first.pat {
        Pat::Ident(name) => name.ident.to_string().trim_start_matches('_') == "graph",
        other => matches!(other, Pat::Wild(_)),
    };
    match bare(&first.ty) {
        Type::Reference(to) if to.mutability.is_none() => Ok((&to.elem, is_ir)),
        _ => Err(syn::Error::new_spanned(first, FIRST)),
    }
}

fn has_elided_reference(ty: &Type) -> bool {
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
            self.0 |= reference.lifetime.is_none();
        }
    }
    let mut finder = Finder(false);
    syn::visit::Visit::visit_type(&mut finder, ty);
    finder.0
}

/// The first position of each of its inputs. Also refuses a pattern that uses itself.
fn inputs(rule: &Rule, errors: &mut Errors) -> Vec<u8> {
    let (table, own) = (&rule.table, rule.function.name.unraw().to_string());
    let is_itself = |form: &Form| matches!(form, Form::Named(path) if matches!(&path[..], [name] if name.text == own));
    if let Some(row) = table.0.iter().find(|row| is_itself(&row.pattern.form)) {
        let message = format!(
            "`{own}` cannot use itself, since a pattern has a fixed size: an operand type can nest"
        );
        errors.push(rule.source.error(Mistake { at: row.pattern.at.clone(), message }));
    }
    let mut positions = Vec::new();
    for input in &rule.options.inputs {
        let captures = || table.captures().filter(|(name, _)| *name != "root");
        let found = captures().find(|(name, _)| input.unraw() == name).map(|(_, at)| at);
        let mistake = match found.map(|at| (at as u8, &table.0[at])) {
            None => format!(
                "is not captured by the pattern, which captures {}",
                listed(&Vec::from_iter(captures().map(|(name, _)| name)))
            ),
            Some((at, _)) if positions.contains(&at) => "is listed twice: keep one".to_owned(),
            Some((_, row)) if row.pattern.is_rest || row.pattern.is_optional || row.is_use() => {
                "is not the one value that an input must be: capture that in its place".to_owned()
            }
            Some((at, _)) => {
                positions.push(at);
                continue;
            }
        };
        errors.at(input, format!("`{input}` {mistake}"));
    }
    positions
}

fn implement(body: &Body, inputs: &[u8], vis: &TokenStream) -> TokenStream {
    let (rule, private, ir) = (body.rule, &body.paths.private, body.ir());
    let (name, local): (&Ident, _) = (&rule.function.name, backend_local());
    let lifetimes = &body.target.lifetimes;
    let lifetimes = generated(quote!(#(#lifetimes,)*));
    let (mut shared, references) = (Shared::default(), body.references().declarations());
    let (checks, positions) = positions(rule, &mut shared, body.paths);
    let (shared, text) = (shared.items, name.unraw().to_string());
    let guard = option(rule.guard_text(), body.paths);
    let fields = body.field_functions().map(|[(parameters, test), (_, show)]| {
        quote!(#vis fn __fields<#lifetimes>(#parameters) #test #vis fn __field_values<#lifetimes>(#parameters) #show)
    });
    // One that needs only the IR serves every backend.
    let (generic, backend, first) = match body.is_of_ir {
        true => (quote!(__B: ?#private::Sized), quote!(__B), quote!(__site.graph)),
        false => (quote!(), body.backend.clone(), quote!(#local)),
    };
    let arguments = rule.parameters.iter().map(|it| body.argument(&quote!(__site), it, 0));
    let found = quote!(#private::Some(#name(#first, #(#arguments),*)));
    let tests = body.tests(&found, &quote!(#private::None));
    let output = rule.function.output.as_ref().map_or(quote!(()), generated);
    quote! {
        #shared
        #(#references)*
        #checks
        impl #name {
            #vis const __PATTERN: &'static #private::NamedPattern =
                &#private::NamedPattern { name: #text, positions: #positions, inputs: &[#(#inputs),*], guard: #guard };

            #fields

            #vis fn __find<#lifetimes #generic>(
                #local: &#backend,
                __site: &#private::Site<'_, '_, #ir>,
                __frame: &#private::Frame,
            ) -> #private::Result<#private::Option<#output>, #private::Missing> {
                #tests
            }
        }
    }
}
