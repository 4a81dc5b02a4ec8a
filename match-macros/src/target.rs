//! The backend type that generated impls are written for.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{GenericParam, Generics, Lifetime, Type, WherePredicate, parse_quote};

use crate::quiet::generated_generics;
use crate::tokens::{bare, map_lifetimes};

pub struct Target {
    /// The type with every lifetime named, and in parentheses if `&` needs them.
    pub ty: Type,
    /// The generics of an impl for it.
    pub generics: Generics,
    pub lifetimes: Vec<Lifetime>,
}

impl Target {
    /// Bounds between lifetimes are left to be implied, since rules must hold for all lifetimes.
    pub fn new(ty: &Type, generics: &Generics) -> Self {
        let mut lifetimes: Vec<Lifetime> = Vec::new();
        let ty = map_lifetimes(bare(ty), |lifetime| {
            let fresh = Lifetime::new(&format!("'__elided{}", lifetimes.len()), lifetime.span());
            let named = if lifetime.ident == "_" { fresh } else { lifetime.clone() };
            if !lifetimes.contains(&named) {
                lifetimes.push(named.clone());
            }
            named
        });
        let others = generics
            .params
            .iter()
            .filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
        let mut own = generated_generics(parse_quote!(<#(#lifetimes,)* #(#others),*>));
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        own.make_where_clause().predicates.extend(
            predicates
                .filter(|predicate| !matches!(predicate, WherePredicate::Lifetime(_)))
                .cloned(),
        );
        require_static(&mut own);
        Self { ty: parenthesized(ty), generics: own, lifetimes }
    }

    pub fn is_generic(&self) -> bool {
        self.generics.params.len() > self.lifetimes.len()
    }

    /// A type from a rule's signature, with the function's own lifetimes left to inference.
    pub fn localize(&self, ty: &Type) -> TokenStream {
        let own = |lifetime: &Lifetime| self.lifetimes.contains(lifetime).then(|| lifetime.clone());
        let ty = map_lifetimes(ty, |lifetime| {
            own(lifetime).unwrap_or(Lifetime::new("'_", lifetime.span()))
        });
        crate::tokens::without_self(&ty, &self.ty)
    }

    /// The trait object that every rule of the backend is stored as.
    pub fn body(&self, private: &TokenStream) -> TokenStream {
        let rename = |lifetime: &Lifetime| {
            Lifetime::new(&format!("'__any_{}", lifetime.ident), Span::call_site())
        };
        let (ty, lifetimes) = (map_lifetimes(&self.ty, rename), self.lifetimes.iter().map(rename));
        quote!(dyn for<#(#lifetimes),*> #private::RuleBody<#ty>)
    }
}

/// The registry tells a generic backend's instances apart by `TypeId`.
pub fn require_static(generics: &mut Generics) {
    let parameters: Vec<_> =
        generics.type_params().map(|parameter| parameter.ident.clone()).collect();
    for parameter in parameters {
        generics.make_where_clause().predicates.push(parse_quote!(#parameter: 'static));
    }
}

pub fn parenthesized(ty: Type) -> Type {
    if matches!(ty, Type::TraitObject(_)) { parse_quote!((#ty)) } else { ty }
}

pub fn at_static(ty: &Type) -> Type {
    map_lifetimes(ty, |lifetime| Lifetime::new("'static", lifetime.span()))
}
