//! `#[match_backend]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::Parse;
use syn::{Ident, LitStr, Type, TypeParamBound, parse_quote};

use crate::common::{Paths, cfgs};
use crate::errors::{Errors, misplaced};
use crate::item::{Block, Member};
use crate::lints;
use crate::options::Syntax;
use crate::refusal::{Place, checked};
use crate::target::{Target, at_static, parenthesized, require_static};
use crate::tokens::{bare, tidy};

const SYNTAX: Syntax = Syntax {
    attribute: "match_backend",
    examples: &["inherits(dyn Base)", "requires(\"simd\")", "rewrites"],
    synonyms: &[("extends", "inherits")],
};

#[derive(Default)]
struct Options {
    inherits: Vec<Type>,
    requires: Vec<LitStr>,
    rewrites: bool,
}

impl Options {
    fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for given in SYNTAX.split(tokens, errors) {
            if given.name == "inherits" {
                options.inherits = errors.keep(given.list(Type::parse)).unwrap_or_default();
            } else if given.name == "requires" {
                options.requires = errors.keep(given.list(Parse::parse)).unwrap_or_default();
            } else {
                options.rewrites = errors.keep(given.flag()).is_some();
            }
        }
        options
    }
}

pub fn match_backend(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(mut block) = Block::parse(item.clone()).filter(|block| block.head.trait_.is_some())
    else {
        return misplaced(&item, "`#[match_backend]` goes on `impl Backend for YourType`");
    };
    let options = Options::parse(options, &mut errors);
    let paths = Paths::find();
    let private = &paths.private;
    if !block.has_type("Error") {
        block.members.push(Member::Other(quote!(type Error = #private::Infallible;)));
    }
    block.members.push(Member::Other(quote!(
        type put_the_attribute_match_backend_on_this_impl = Self;
    )));
    let expansion = expand(&mut block, &options, &paths);
    require_static(&mut block.head.generics);
    quote!(#errors #block #expansion)
}

fn expand(block: &mut Block, options: &Options, paths: &Paths) -> TokenStream {
    let Paths { public, private } = paths;
    let target = Target::new(&block.head.self_ty, &block.head.generics);
    let lints = lints::levels(&block.head.attrs);
    let (ty, body, (generics, _, bounds)) =
        (&target.ty, target.body(private), target.generics.split_for_impl());
    let sized = if matches!(bare(ty), Type::TraitObject(_)) {
        quote!(#private::Box<Self>)
    } else {
        quote!(Self)
    };
    let [has_fallback, has_phi_moves, has_late_values] = ["fallback", "phi_moves", "late_values"]
        .map(|name| {
            let methods = block.methods().filter(|method| method.head.sig.ident == name);
            let conditions = methods.map(|method| cfgs(&method.head.attrs));
            quote!(!<[()]>::is_empty(&[#(#conditions ()),*]))
        });
    let Options { requires, rewrites, .. } = options;
    let parents = options
        .inherits
        .iter()
        .enumerate()
        .map(|(index, parent)| inherit(index, parent, &target, paths));
    let (adapters, gathers): (Vec<_>, Vec<_>) = parents.unzip();
    quote! {
        #lints
        const _: () = {
            #(#adapters)*

            #[automatically_derived]
            impl #generics #private::Attribute<Self> for #ty #bounds {
                type Body = #body;
                type Sized = #sized;
                const HAS_FALLBACK: #private::bool = #has_fallback;
                const HAS_PHI_MOVES: #private::bool = #has_phi_moves;
                const HAS_LATE_VALUES: #private::bool = #has_late_values;
                const REWRITES: #private::bool = #rewrites;
                const REQUIRES: &'static [&'static #private::str] = &[#(#requires),*];

                #[inline]
                fn open<'__a>(__body: &'__a Self::Body) -> &'__a dyn #private::RuleBody<Self> where Self: '__a {
                    __body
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
                pub fn rules() -> #private::Result<#public::RuleSet<Self>, #public::RuleSetError> {
                    #public::RuleSet::new()
                }
            }
        };
    }
}

/// An alias that checks that `parent` can be inherited, and its declaration. A constant cannot name
/// the parameters of a generic backend.
fn check_parent(
    index: usize,
    parent: &Type,
    target: &Target,
    paths: &Paths,
) -> Option<(Ident, TokenStream)> {
    if target.is_generic() {
        return None;
    }
    let (at, name, private) = (Place::of(parent), tidy(parent), &paths.private);
    let (parent, child) = (at_static(bare(parent)), at_static(&target.ty));
    let bound = if matches!(parent, Type::TraitObject(_)) { " + '_" } else { "" };
    let undeclared = format!(
        "`{name}` is not a backend: declare it with `#[match_backend] impl Backend for {name}{bound} {{ ... }}`"
    );
    let different =
        format!("`{name}` can be inherited only by a backend with the same `Ir` and `Value`");
    let unreachable = format!(
        "the rules of `{name}` need a `&mut {name}`: implement `Deref<Target = {name}>` and `DerefMut` for this backend, or write the shared rules on a `dyn Trait`"
    );
    let leads = at.require(quote!(Is::<#parent, #child>::REACHABLE), &unreachable, paths);
    let checks = [
        at.require(quote!(Is::<#parent>::BACKEND), &undeclared, paths),
        at.require(quote!(Is::<#parent, #child>::PARENT), &different, paths),
        // A trait object may go by an alias, so only its size tells.
        quote!({ use #private::IsNot as _; if #private::Is::<#parent>::SIZED #leads }),
    ];
    let (alias, ty) =
        (format_ident!("__Parent{index}"), checked(quote!(__T), quote!(#(#checks)*), paths));
    Some((alias.clone(), quote!(type #alias<__T> = #ty;)))
}

/// A type that runs a parent's rule on the child, and the statement that wraps each rule in it.
fn inherit(
    index: usize,
    parent: &Type,
    target: &Target,
    paths: &Paths,
) -> (TokenStream, TokenStream) {
    let Paths { public, private } = paths;
    let (alias, check) = check_parent(index, parent, target, paths).unzip();
    let checked = |ty: Type| alias.as_ref().map_or(quote!(#ty), |alias| quote!(#alias<#ty>));
    let mut parent = bare(parent).clone();
    if let Type::TraitObject(object) = &mut parent {
        if !object.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_))) {
            object.bounds.push(parse_quote!('_));
        }
    }
    let parent = parenthesized(parent);
    let (adapter, registered) = (format_ident!("__Inherited{index}"), checked(at_static(&parent)));
    let parent = checked(parent);
    let (ty, (generics, _, bounds)) = (&target.ty, target.generics.split_for_impl());
    let backend = quote!(<#ty as #public::Backend>);
    let open = quote!(<#parent as #private::Declared>::open(self.0));
    let items = quote! {
        #check
        struct #adapter<Body: ?#private::Sized + 'static>(&'static Body);

        #[automatically_derived]
        impl #generics #private::RuleBody<#ty> for #adapter<<#registered as #private::Declared>::Body> #bounds {
            fn signature(&self) -> #private::Signature {
                #open.signature()
            }

            fn emit(
                &self,
                __backend: &mut #ty,
                __call: &mut #private::Call<'_, '_, #backend::Ir, #backend::Value>,
            ) -> #private::Result<(), #private::Fault<#backend::Error>> {
                #open.emit(__backend, __call).map_err(#private::Fault::widen)
            }

            fn fields(
                &self,
                __graph: &#backend::Ir,
                __position: #private::usize,
                __node: <#backend::Ir as #public::Ir>::Id,
                __swapped: #private::bool,
            ) -> #private::bool {
                #open.fields(__graph, __position, __node, __swapped)
            }

            fn field_values(
                &self,
                __graph: &#backend::Ir,
                __position: #private::usize,
                __node: <#backend::Ir as #public::Ir>::Id,
                __swapped: #private::bool,
            ) -> #private::FieldValues {
                #open.field_values(__graph, __position, __node, __swapped)
            }

            fn guard<'__g>(
                &self,
                __backend: &#ty,
                __site: &#private::Site<'_, '__g, #backend::Ir>,
                _: [&'__g #ty; 0],
            ) -> #private::Result<#private::Verdict<'__g, #ty>, #private::Missing> {
                #private::Ok(#open.guard(__backend, __site, [])?.inherited::<#ty>(|__backend| __backend, |__backend| __backend))
            }

            fn cost(&self, __backend: &#ty, __site: &#private::Site<'_, '_, #backend::Ir>) -> #private::Result<#private::u32, #private::Missing> {
                #open.cost(__backend, __site)
            }
        }
    };
    let gather = quote! {
        #private::inherit::<#registered, Self::Body>(_rules, _required, |__body| {
            #private::Box::leak(#private::Box::new(#adapter(__body)))
        });
    };
    (items, gather)
}
