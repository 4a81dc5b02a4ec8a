//! Generates the items of a block's rules, and registers them.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Path, Type};

use super::attribute::RuleAttribute;
use super::block::{IN_USE, Options};
use super::body::Body;
use super::declaration::{Shared, declaration};
use super::model::{Function, Rule};
use super::node_types::NodeTypes;
use super::{trace, validate};
use crate::common::Paths;
use crate::errors::Errors;
use crate::quiet;
use crate::refusal::{Place, checked};
use crate::target::{Target, at_static};
use crate::tokens::{bare, tidy};

/// The rules of one `impl` block or free function.
pub struct Registration {
    pub functions: Vec<(Function, Vec<RuleAttribute>)>,
    pub target: Target,
    pub options: Options,
    /// The attributes that give generated code the block's lint levels.
    pub lints: TokenStream,
    /// See [`trace::jumps`].
    pub jumps: Vec<trace::Place>,
    /// Whether a function may be, in which case its path is [`quiet::marked`].
    pub may_be_deprecated: bool,
}

fn keep_imports<'a>(attributes: impl IntoIterator<Item = &'a RuleAttribute>) -> TokenStream {
    let imported = attributes
        .into_iter()
        .filter_map(|attribute| attribute.path.as_ref())
        .find(|path| path.get_ident().is_some());
    let (path, marker): (Option<&Path>, _) = (imported, Ident::new(IN_USE, Span::call_site()));
    path.map(|path| quote!(#[#path(#marker)] const _: () = ();)).unwrap_or_default()
}

pub fn register(registration: &Registration, paths: &Paths, errors: &mut Errors) -> TokenStream {
    let Registration { functions, target, options, lints, jumps, may_be_deprecated } = registration;
    let private = &paths.private;
    let mut types = NodeTypes::new(paths);
    let rules = functions.iter().flat_map(|(function, attributes)| {
        validate::rules(function, attributes, &mut types, errors)
    });
    let rules: Vec<_> = rules.collect();
    let names: Vec<_> = (0..rules.len())
        .map(|index| (format_ident!("__Rule{index}"), format_ident!("__DECLARATION_{index}")))
        .collect();
    let (check, backend) = check_backend(target, "", paths);
    let (mut shared, checked_backend) = (Shared::default(), backend(&target.ty));
    let items = rules.iter().zip(&names).zip(0..).map(|((rule, (name, constant)), ordinal)| {
        let body = Body { rule, name, target, backend: &checked_backend, paths, is_named: false, is_of_ir: false }.implement();
        let declaration = declaration(rule, target, options.set.as_ref(), ordinal, &mut shared, paths);
        let Rule { cfg, attributes, .. } = rule;
        quote!(#cfg struct #name; #body #attributes static #constant: #private::Declaration = #declaration;)
    });
    let (items, shared) = (TokenStream::from_iter(items), shared.items);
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
    let origin = rules.first().map(|first| origin(first, jumps, paths));
    let mut items = quote!(#check #origin #types #shared #items #(#submissions)*);
    if *may_be_deprecated {
        items = quiet::through_derive(&format_ident!("__Items"), &items, paths);
    }
    quote!(#lints const _: () = { #items }; #imports)
}

/// What the declarations of a block share.
fn origin(first: &Rule, jumps: &[trace::Place], Paths { private, .. }: &Paths) -> TokenStream {
    let call = quote_spanned!(first.span=> (::core::line!(), ::core::column!()));
    let pair = |(line, column): trace::Place| quote!((#line, #column));
    let (template, arguments) =
        (pair(trace::place(Span::call_site())), jumps.iter().copied().map(pair));
    let method = first.function.name.unraw().to_string();
    quote! {
        const __MODULE: &#private::str = ::core::module_path!();
        static __ORIGIN: #private::Origin =
            #private::Origin { call: #call, template: #template, arguments: &[#(#arguments),*], first_method: #method };
    }
}

/// An alias that checks once that the block's type is a backend, and a function that applies it.
pub fn check_backend(
    target: &Target,
    hint: &str,
    paths: &Paths,
) -> (TokenStream, fn(&Type) -> TokenStream) {
    // An impl for an alias would leave its type parameters unconstrained.
    if target.is_generic() {
        return (quote!(), |ty| quote!(#ty));
    }
    let (ty, name) = (at_static(&target.ty), tidy(bare(&target.ty)));
    let message = format!(
        "`{name}` is not a backend: declare it with `#[match_backend] impl Backend for {name} {{ type Ir = ...; type Value = ...; }}`{hint}"
    );
    let check = Place::of(bare(&target.ty)).require(quote!(Is::<#ty>::BACKEND), &message, paths);
    let (private, backend) = (&paths.private, checked(ty, check, paths));
    // `Sized` is rustc's error type also if `#[match_backend]` is missing, which rustc reports.
    let checked = quote!(<#private::PhantomData<<#backend as #private::Declared>::Sized> as #private::Pass<__T>>::Type);
    (quote!(type __Backend<__T> = #checked;), |ty| quote!(__Backend<#ty>))
}
