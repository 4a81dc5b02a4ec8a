//! The two attributes that carry rules, and the registration that both generate.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{FnArg, Ident, ImplItem, ItemFn, ItemImpl, LitStr, Path, Token, Type};

use super::attribute::{RuleAttribute, take_rules};
use super::body::Body;
use super::declaration::declaration;
use super::model::Rule;
use super::validate;
use crate::common::{Errors, Paths, list_of};
use crate::target::{Target, at_static};
use crate::tokens::{bare, tidy};

/// The arguments of a `#[match_rule]` that does nothing but keep the user's import in use.
const IN_USE: &str = "__in_use";

#[derive(Default)]
struct Options {
    set: Option<LitStr>,
    instances: Vec<Type>,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            let name: Ident = input.parse()?;
            match name.to_string().as_str() {
                "set" if options.set.is_none() => {
                    options.set = Some(input.parse::<Token![=]>().and_then(|_| input.parse())?)
                }
                "instances" => options.instances.extend(list_of::<Type>(input)?),
                _ => {
                    return Err(syn::Error::new(
                        name.span(),
                        "the options are one `set = \"name\"` and `instances(Type, ...)`",
                    ));
                }
            }
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(options)
    }
}

pub fn match_rules(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut block) = syn::parse2::<ItemImpl>(item.clone()) else {
        // rustc reports an impl block that is not valid Rust better than we could.
        if !item.clone().into_iter().any(|tree| tree.to_string() == "impl") {
            errors.push(syn::Error::new(
                Span::call_site(),
                "`#[match_rules]` goes on the `impl` block that holds the rules",
            ));
        }
        return quote!(#errors #item);
    };
    let target = Target::new(&block.self_ty, &block.generics);
    let options: Option<Options> = errors.keep(syn::parse2(options));
    if target.is_generic() && options.as_ref().is_some_and(|options| options.instances.is_empty()) {
        errors.at(&block.generics, "only concrete types can be registered: list them, as in `#[match_rules(instances(Lower<X64>, Lower<Arm>))]`");
    }
    let (ty, as_trait) = (&target.ty, block.trait_.as_ref().map(|(path, _)| quote!(as #path)));
    let mut functions = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let (attributes, name) = (take_rules(&mut method.attrs), &method.sig.ident);
        if !attributes.is_empty() {
            let has_receiver = validate::receiver(&method.sig, &mut errors);
            let function =
                validate::function(&method.sig, quote!(<#ty #as_trait>::#name), &mut errors);
            functions.push((function.filter(|_| has_receiver), attributes));
        }
    }
    let rules = functions.iter().flat_map(|(function, attributes)| {
        validate::rules(function.as_ref(), attributes, &mut errors)
    });
    let registration = register(&rules.collect::<Vec<_>>(), &target, &options.unwrap_or_default());
    let imports = keep_imports(functions.iter().flat_map(|(_, attributes)| attributes));
    let keep_alive = keep_alive(&errors);
    quote!(#errors #keep_alive #block #registration #imports)
}

pub fn match_rule(arguments: TokenStream, item: TokenStream) -> TokenStream {
    if arguments.to_string() == IN_USE {
        return TokenStream::new();
    }
    let mut errors = Errors::default();
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        errors.push(syn::Error::new(
            Span::call_site(),
            "`#[match_rule]` goes on a method or a function",
        ));
        return quote!(#errors #item);
    };
    let mut attributes = take_rules(&mut function.attrs);
    attributes.insert(
        0,
        RuleAttribute { path: None, arguments, span: Span::call_site(), conditions: Vec::new() },
    );
    let registration = errors.keep(backend_of(&function)).map(|backend| {
        let (target, name) = (Target::new(backend, &syn::Generics::default()), &function.sig.ident);
        let checked = validate::function(&function.sig, quote!(#name), &mut errors);
        let rules = validate::rules(checked.as_ref(), &attributes, &mut errors);
        (register(&rules, &target, &Options::default()), keep_imports(&attributes))
    });
    let (registration, imports) = registration.unzip();
    let keep_alive = keep_alive(&errors);
    quote!(#errors #keep_alive #function #registration #imports)
}

fn backend_of(function: &ItemFn) -> syn::Result<&Type> {
    const OUTSIDE: &str = "this method's `impl` block lacks `#[match_rules]`: put that on it, so that its rules can name the backend";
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

/// A skipped rule's method is never called, which should not add a warning to the error.
fn keep_alive(errors: &Errors) -> Option<TokenStream> {
    (errors.count() > 0).then(|| quote!(#[allow(dead_code)]))
}

fn keep_imports<'a>(attributes: impl IntoIterator<Item = &'a RuleAttribute>) -> TokenStream {
    let imported = attributes
        .into_iter()
        .filter_map(|attribute| attribute.path.as_ref())
        .find(|path| path.get_ident().is_some());
    let (path, marker): (Option<&Path>, _) = (imported, Ident::new(IN_USE, Span::call_site()));
    path.map(|path| quote!(#[#path(#marker)] const _: () = ();)).unwrap_or_default()
}

fn register(rules: &[Rule], target: &Target, options: &Options) -> TokenStream {
    let paths = Paths::find();
    let private = &paths.private;
    let names: Vec<_> = (0..rules.len())
        .map(|index| (format_ident!("__Rule{index}"), format_ident!("__DECLARATION_{index}")))
        .collect();
    let items = rules.iter().zip(&names).map(|(rule, (name, constant))| {
        let (cfg, body) = (&rule.cfg, Body { rule, target, paths: &paths }.implement(name));
        let declaration = declaration(rule, options.set.as_ref(), &paths);
        quote!(#cfg struct #name; #cfg #body #cfg static #constant: #private::Declaration = #declaration;)
    });
    let instances =
        if target.is_generic() { &options.instances[..] } else { std::slice::from_ref(&target.ty) };
    let submissions = instances.iter().map(at_static).map(|instance| {
        let entries = rules.iter().zip(&names).map(|(Rule { cfg, .. }, (name, constant))| {
            quote!(#cfg #private::Entry { declaration: &#constant, body: &#name, inheritance: 0 })
        });
        quote! {
            const _: () = {
                static __ENTRIES: &[#private::Entry<<#instance as #private::Declared>::Body>] = &[#(#entries),*];
                #private::inventory::submit! { #private::Registration(&__ENTRIES) }
            };
        }
    });
    quote!(#[allow(unused_parens)] const _: () = { #(#items)* #(#submissions)* };)
}
