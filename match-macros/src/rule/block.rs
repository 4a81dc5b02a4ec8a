//! The two attributes that carry rules, and the registration that both generate.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::Parse;
use syn::{FnArg, Ident, ImplItem, ItemFn, ItemImpl, LitStr, Path, Type, parse_quote};

use super::attribute::{RuleAttribute, take_rules};
use super::body::Body;
use super::declaration::declaration;
use super::model::Function;
use super::node_types::NodeTypes;
use super::validate;
use crate::common::Paths;
use crate::errors::{Errors, misplaced};
use crate::options::Syntax;
use crate::refusal::{Place, checked};
use crate::target::{Target, at_static};
use crate::tokens::{bare, respan, tidy};

const SYNTAX: Syntax = Syntax {
    attribute: "match_rules",
    examples: &["set = \"simd\"", "instances(Lower<X64>, Lower<Arm>)"],
    synonyms: &[("name", "set")],
};

/// The arguments of a `#[match_rule]` that does nothing but keep the user's import in use.
const IN_USE: &str = "__in_use";

#[derive(Default)]
struct Options {
    set: Option<LitStr>,
    instances: Vec<Type>,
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

type Functions = [(Function, Vec<RuleAttribute>)];

pub fn match_rules(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut block) = syn::parse2::<ItemImpl>(item.clone()) else {
        if let Ok(function) = syn::parse2::<ItemFn>(item.clone()) {
            errors.at_attribute(
                "a rule is marked `#[match_rule]`; `#[match_rules]` goes on its `impl` block",
            );
            errors.mention(&options);
            return with_errors_inside(function, &errors);
        }
        return unparsed(
            item,
            "impl",
            "`#[match_rules]` goes on the `impl` block that holds the rules",
        );
    };
    let target = Target::new(&block.self_ty, &block.generics);
    let options = Options::parse(options, &mut errors);
    if target.is_generic() && options.instances.is_empty() && errors.count() == 0 {
        errors.at(&block.generics, "only concrete types can be registered: list them, as in `#[match_rules(instances(Lower<X64>, Lower<Arm>))]`");
    }
    let (ty, as_trait) = (&target.ty, block.trait_.as_ref().map(|(path, _)| quote!(as #path)));
    let (mut functions, mut names) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let (attributes, name) = (take_rules(&mut method.attrs), &method.sig.ident);
        let Some(first) = attributes.first() else { continue };
        // rustc reports a second method of one name, and a call would reach the first.
        let key = (name.clone(), first.cfg().to_string());
        let is_callable = validate::receiver(&method.sig, &mut errors) && !names.contains(&key);
        names.push(key);
        let owner = respan(quote!(<), name.span());
        let callee = is_callable.then(|| quote!(#owner #ty #as_trait>::#name));
        functions.push((validate::function(&method.sig, callee, &mut errors), attributes));
    }
    let registration = register(&functions, &target, &options, &mut errors);
    quote!(#errors #block #registration)
}

pub fn match_rule(arguments: TokenStream, item: TokenStream) -> TokenStream {
    if arguments.to_string() == IN_USE {
        return TokenStream::new();
    }
    let mut errors = Errors::default();
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        if syn::parse2::<ItemImpl>(item.clone()).is_ok() {
            errors.at_attribute(
                "an `impl` block is marked `#[match_rules]`; `#[match_rule]` goes on its methods",
            );
            let block = match_rules(TokenStream::new(), item);
            return quote!(#errors #block);
        }
        return unparsed(item, "fn", "`#[match_rule]` goes on a method or a function with a body");
    };
    let mut attributes = take_rules(&mut function.attrs);
    attributes.insert(
        0,
        RuleAttribute { path: None, arguments, span: Span::call_site(), conditions: Vec::new() },
    );
    let name = &function.sig.ident;
    let checked = validate::function(&function.sig, Some(quote!(#name)), &mut errors);
    // A generic function was refused above, and its backend may be a type that only it can name.
    let is_generic = function.sig.generics.type_params().next().is_some();
    let Some(backend) = errors.keep(backend_of(&function)).filter(|_| !is_generic) else {
        attributes.iter().for_each(|attribute| errors.mention(&attribute.arguments));
        return with_errors_inside(function, &errors);
    };
    let target = Target::new(backend, &syn::Generics::default());
    let registration =
        register(&[(checked, attributes)], &target, &Options::default(), &mut errors);
    quote!(#errors #function #registration)
}

/// The function may be a method, beside which no item can stand.
fn with_errors_inside(mut function: ItemFn, errors: &Errors) -> TokenStream {
    function.block.stmts.insert(0, parse_quote!(#errors));
    quote!(#function)
}

/// An item with `keyword` and a body is of the right kind, and rustc reports its syntax error.
fn unparsed(item: TokenStream, keyword: &str, message: &str) -> TokenStream {
    let is_keyword = |tree: &TokenTree| matches!(tree, TokenTree::Ident(name) if name == keyword);
    let is_body =
        |tree| matches!(tree, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace);
    let has_body = item.clone().into_iter().skip_while(|tree| !is_keyword(tree)).any(is_body);
    if has_body { item } else { misplaced(&item, message) }
}

fn backend_of(function: &ItemFn) -> syn::Result<&Type> {
    const OUTSIDE: &str = "put `#[match_rules]` on this method's `impl` block, so that its rules can name the backend";
    const FIRST: &str = "a rule's first parameter is the backend, as in `backend: &mut Arm`";
    match function.sig.inputs.first() {
        Some(FnArg::Receiver(_)) => Err(syn::Error::new(Span::call_site(), OUTSIDE)),
        Some(FnArg::Typed(first)) => match bare(&first.ty) {
            Type::Reference(reference) if tidy(&reference.elem) == "Self" => {
                Err(syn::Error::new(Span::call_site(), OUTSIDE))
            }
            Type::Reference(reference) => Ok(&reference.elem),
            _ => Err(syn::Error::new_spanned(first, FIRST)),
        },
        None => Err(syn::Error::new_spanned(&function.sig.ident, FIRST)),
    }
}

fn keep_imports<'a>(attributes: impl IntoIterator<Item = &'a RuleAttribute>) -> TokenStream {
    let imported = attributes
        .into_iter()
        .filter_map(|attribute| attribute.path.as_ref())
        .find(|path| path.get_ident().is_some());
    let (path, marker): (Option<&Path>, _) = (imported, Ident::new(IN_USE, Span::call_site()));
    path.map(|path| quote!(#[#path(#marker)] const _: () = ();)).unwrap_or_default()
}

fn register(
    functions: &Functions,
    target: &Target,
    options: &Options,
    errors: &mut Errors,
) -> TokenStream {
    let paths = Paths::find();
    let private = &paths.private;
    let mut types = NodeTypes::new(&paths);
    let rules = functions.iter().flat_map(|(function, attributes)| {
        validate::rules(function, attributes, &mut types, errors)
    });
    let rules: Vec<_> = rules.collect();
    let names: Vec<_> = (0..rules.len())
        .map(|index| (format_ident!("__Rule{index}"), format_ident!("__DECLARATION_{index}")))
        .collect();
    let (check, backend) = check_backend(target, &paths);
    let items = rules.iter().zip(&names).map(|(rule, (name, constant))| {
        let body = Body { rule, name, target, backend: &backend(&target.ty), paths: &paths };
        let declaration = declaration(rule, target, options.set.as_ref(), &paths);
        let (cfg, body) = (&rule.cfg, body.implement());
        quote!(#cfg struct #name; #body #cfg static #constant: #private::Declaration = #declaration;)
    });
    let instances =
        if target.is_generic() { &options.instances[..] } else { std::slice::from_ref(&target.ty) };
    let submissions = instances.iter().map(|instance| {
        let instance = backend(&at_static(instance));
        let entries = rules.iter().zip(&names).map(|(rule, (name, constant))| {
            let cfg = &rule.cfg;
            quote!(#cfg #private::Entry { declaration: &#constant, body: &#name, inheritance: 0 })
        });
        quote! {
            const _: () = {
                static __ENTRIES: &[#private::Entry<<#instance as #private::Declared>::Body>] = &[#(#entries),*];
                #private::inventory::submit! { #private::Registration(&__ENTRIES) }
            };
        }
    });
    let (types, imports) =
        (&types.items, keep_imports(functions.iter().flat_map(|(_, rules)| rules)));
    quote!(#[allow(unused_parens)] const _: () = { #check #types #(#items)* #(#submissions)* }; #imports)
}

/// An alias that checks once that the block's type is a backend, and a function that applies it.
fn check_backend(target: &Target, paths: &Paths) -> (TokenStream, fn(&Type) -> TokenStream) {
    // An impl for an alias would leave its type parameters unconstrained.
    if target.is_generic() {
        return (quote!(), |ty| quote!(#ty));
    }
    let (ty, name) = (at_static(&target.ty), tidy(bare(&target.ty)));
    let message = format!(
        "`{name}` is not a backend: declare it with `#[match_backend] impl Backend for {name} {{ type Ir = ...; type Value = ...; }}`"
    );
    let check = Place::of(bare(&target.ty)).require(quote!(Is::<#ty>::BACKEND), &message, paths);
    let checked = checked(quote!(__T), check, paths);
    (quote!(type __Backend<__T> = #checked;), |ty| quote!(__Backend<#ty>))
}
