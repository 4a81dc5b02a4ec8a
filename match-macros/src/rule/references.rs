//! Checks the type of each parameter that refers to a node, and names it by an alias.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Type};

use super::declaration::as_node_type;
use super::model::{Parameter, Rule, Subject, Takes};
use crate::common::Paths;
use crate::refusal::{Place, checked, require_node};
use crate::target::{Target, at_static};
use crate::tokens::{tidy, without_self};

pub struct References<'a> {
    pub rule: &'a Rule<'a>,
    /// The unit struct that stands for the rule.
    pub name: &'a Ident,
    pub target: &'a Target,
    pub paths: &'a Paths,
}

impl References<'_> {
    /// The alias of `ty`, which `parameter` refers to.
    pub fn alias(&self, parameter: &Parameter, of: Subject, ty: &Type) -> Ident {
        self.pattern_alias(of, ty).cloned().unwrap_or_else(|| {
            format_ident!("{}Takes_{}", self.name, parameter.name, span = Span::call_site())
        })
    }

    /// The alias of the type that the rule asks its consumer to have.
    pub fn consumer(&self) -> Option<Ident> {
        let (parameter, ty) = self.rule.typed_consumer()?;
        Some(self.alias(parameter, Subject::Consumer, ty))
    }

    pub fn declarations(&self) -> Vec<TokenStream> {
        let declarations = self.rule.parameters.iter().filter_map(|parameter| {
            let Takes::Node { of, ty } = &parameter.takes else { return None };
            if self.pattern_alias(*of, ty).is_some() {
                return None;
            }
            let taken = without_self(&at_static(ty), &at_static(&self.target.ty));
            let check = match *of {
                Subject::Position(position) => self.check_fit(parameter, position, &taken),
                Subject::Consumer => require_node(&taken, &tidy(ty), Place::of(ty), "", self.paths),
            };
            let (alias, checked) =
                (self.alias(parameter, *of, ty), checked(taken, check, self.paths));
            Some(quote!(type #alias = #checked;))
        });
        declarations.collect()
    }

    /// A type that is spelt like the one in the pattern needs no check of its own.
    fn pattern_alias(&self, of: Subject, ty: &Type) -> Option<&Ident> {
        let Subject::Position(position) = of else { return None };
        match self.rule.types_of(position)[..] {
            [only] if only.path == tidy(ty) => Some(&only.alias),
            _ => None,
        }
    }

    fn check_fit(
        &self,
        parameter: &Parameter,
        position: usize,
        taken: &TokenStream,
    ) -> TokenStream {
        let (name, types) = (&parameter.name, self.rule.types_of(position));
        let message = match types.as_slice() {
            [only] => format!(
                "`{name}` captures a node of type `{0}`: take it as `&{0}`, or take its value without `&`",
                only.path
            ),
            _ => format!(
                "`{name}` captures nodes of several types: name them in a `#[node_group]` and take that, or write a rule for each"
            ),
        };
        let kinds = types.iter().map(|ty| as_node_type(&ty.alias, self.paths));
        let private = &self.paths.private;
        let fits = quote!(can_hold(#private::Is::<#taken>::KINDS, &[#(#kinds::KINDS),*]));
        Place::of(&parameter.ty).require(fits, &message, self.paths)
    }
}
