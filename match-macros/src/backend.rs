//! `#[match_backend]`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Ident, ImplItem, ItemImpl, LitStr, Token, Type, TypeParamBound, parse_quote};

use crate::common::{Errors, Paths, cfgs, list_of};
use crate::target::{Target, at_static, parenthesized, require_static};
use crate::tokens::bare;

#[derive(Default)]
struct Options {
    inherits: Vec<Type>,
    requires: Vec<LitStr>,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            let name: Ident = input.parse()?;
            match name.to_string().as_str() {
                "inherits" => options.inherits.extend(list_of::<Type>(input)?),
                "requires" => options.requires.extend(list_of::<LitStr>(input)?),
                _ => {
                    return Err(syn::Error::new(
                        name.span(),
                        "the options are `inherits(dyn Base)` and `requires(\"set\")`",
                    ));
                }
            }
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(options)
    }
}

pub fn match_backend(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(mut block) =
        syn::parse2::<ItemImpl>(item.clone()).ok().filter(|block| block.trait_.is_some())
    else {
        errors.push(syn::Error::new(
            Span::call_site(),
            "`#[match_backend]` goes on `impl Backend for YourType`",
        ));
        return quote!(#errors #item);
    };
    let options: Options = errors.keep(syn::parse2(options)).unwrap_or_default();
    let paths = Paths::find();
    let private = &paths.private;
    if !block.items.iter().any(|item| matches!(item, ImplItem::Type(ty) if ty.ident == "Error")) {
        block.items.push(parse_quote!(type Error = #private::Infallible;));
    }
    let expansion = expand(&block, &options, &paths);
    require_static(&mut block.generics);
    quote!(#errors #block #expansion)
}

fn expand(block: &ItemImpl, options: &Options, paths: &Paths) -> TokenStream {
    let Paths { public, private } = paths;
    let target = Target::new(&block.self_ty, &block.generics);
    let (ty, body, (generics, _, bounds)) =
        (&target.ty, target.body(private), target.generics.split_for_impl());
    let sized = if matches!(bare(ty), Type::TraitObject(_)) {
        quote!(#private::Box<Self>)
    } else {
        quote!(Self)
    };
    let fallbacks = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) if method.sig.ident == "fallback" => Some(cfgs(&method.attrs)),
        _ => None,
    });
    let requires = &options.requires;
    let parents = options
        .inherits
        .iter()
        .enumerate()
        .map(|(index, parent)| inherit(index, parent, &target, paths));
    let (adapters, gathers): (Vec<_>, Vec<_>) = parents.unzip();
    quote! {
        #[allow(unused_parens)]
        const _: () = {
            #(#adapters)*

            #[automatically_derived]
            impl #generics #private::Declared for #ty #bounds {
                type Body = #body;
                type Sized = #sized;
                const HAS_FALLBACK: #private::bool = !<[()]>::is_empty(&[#(#fallbacks ()),*]);
                const REQUIRES: &'static [&'static #private::str] = &[#(#requires),*];

                #[inline]
                fn open<'__a>(body: &'__a Self::Body) -> &'__a dyn #private::RuleBody<Self> where Self: '__a {
                    body
                }

                fn inherited(
                    _rules: &mut #private::Vec<#private::Entry<Self::Body>>,
                    _required: &mut #private::Vec<&'static #private::str>,
                ) {
                    #(#gathers)*
                }
            }

            impl #generics #ty #bounds {
                /// This backend's rules, which are gathered and compiled on the first call.
                ///
                /// # Errors
                ///
                /// If it has no rules, lacks a set that it requires, or has a rule that cannot work.
                #[allow(dead_code)]
                pub fn rules() -> #private::Result<#public::RuleSet<Self>, #public::RuleSetError> {
                    #public::RuleSet::new()
                }
            }
        };
    }
}

/// A type that runs a parent's rule on the child, and the statement that wraps each rule in it.
fn inherit(
    index: usize,
    parent: &Type,
    target: &Target,
    paths: &Paths,
) -> (TokenStream, TokenStream) {
    let Paths { public, private } = paths;
    let mut parent = bare(parent).clone();
    if let Type::TraitObject(object) = &mut parent
        && !object.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_)))
    {
        object.bounds.push(parse_quote!('_));
    }
    let parent = parenthesized(parent);
    let (adapter, registered) = (format_ident!("__Inherited{index}"), at_static(&parent));
    let (ty, (generics, _, bounds)) = (&target.ty, target.generics.split_for_impl());
    let backend = quote!(<#ty as #public::Backend>);
    let open = quote!(<#parent as #private::Declared>::open(self.0));
    let items = quote! {
        struct #adapter<Body: ?#private::Sized + 'static>(&'static Body);

        #[automatically_derived]
        impl #generics #private::RuleBody<#ty> for #adapter<<#registered as #private::Declared>::Body> #bounds {
            fn signature(&self) -> #private::Signature {
                #open.signature()
            }

            fn emit(
                &self,
                backend: &mut #ty,
                call: &mut #private::Call<'_, '_, #backend::Ir, #backend::Value>,
            ) -> #private::Result<(), #private::Fault<#backend::Error>> {
                #open.emit(backend, call).map_err(#private::Fault::widen)
            }

            fn fields(
                &self,
                graph: &#backend::Ir,
                position: #private::usize,
                node: <#backend::Ir as #public::Ir>::Id,
                swapped: #private::bool,
            ) -> #private::bool {
                #open.fields(graph, position, node, swapped)
            }

            fn guard<'__g>(
                &self,
                backend: &#ty,
                site: &#private::Site<'_, '__g, #backend::Ir>,
                _: [&'__g #ty; 0],
            ) -> #private::Result<#private::Verdict<'__g, #ty>, #private::Missing> {
                #private::Ok(#open.guard(backend, site, [])?.inherited::<#ty>(|backend| backend))
            }

            fn cost(&self, backend: &#ty, site: &#private::Site<'_, '_, #backend::Ir>) -> #private::Result<#private::u32, #private::Missing> {
                #open.cost(backend, site)
            }
        }
    };
    let gather = quote! {
        #private::inherit::<#registered, Self::Body>(_rules, _required, |body| {
            #private::Box::leak(#private::Box::new(#adapter(body)))
        });
    };
    (items, gather)
}
