//! Generates the statements of one `build!`.
//!
//! All of the user's expressions run first, in the order in which they are written, so that they
//! may use the patch too. Only then is it borrowed.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::parse::{Argument, Node};
use crate::common::{Paths, node_type_ident};
use crate::node::{draft_field, member_name};
use crate::refusal::{Place, checked, require_node};
use crate::tokens::{respan, tidy};

pub fn call(patch: &Expr, node: &Node, paths: &Paths) -> TokenStream {
    let (count, types, values, nodes) = Default::default();
    let mut expander = Expander { paths, count, types, values, nodes };
    let result = expander.node(node);
    let (Expander { types, values, nodes, .. }, public) = (expander, &paths.public);
    let local = patch_local();
    let ty = respan(quote!(&mut #public::Patch<'_, _>), located(patch.span()));
    quote!({ #types #values let #local: #ty = #patch; #nodes #result })
}

fn patch_local() -> Ident {
    Ident::new("_patch", Span::mixed_site())
}

/// Errors are reported at `span`, and lints take the code for the macro's.
fn located(span: Span) -> Span {
    Span::call_site().located_at(span)
}

struct Expander<'a> {
    paths: &'a Paths,
    count: usize,
    types: TokenStream,
    values: TokenStream,
    nodes: TokenStream,
}

impl Expander<'_> {
    fn local(&mut self, at: Span) -> Ident {
        self.count += 1;
        format_ident!("_built_{}", self.count, span = Span::mixed_site().located_at(at))
    }

    fn alias(&mut self, ty: &TokenStream) -> Ident {
        self.count += 1;
        let alias = format_ident!("__Built{}", self.count);
        self.types.extend(quote!(type #alias = #ty;));
        alias
    }

    /// The node's type, behind checks. After a mistake it is rustc's error type, so no other follows.
    fn node_type(&mut self, node: &Node) -> Ident {
        let (paths @ Paths { private, .. }, mut path) = (self.paths, node.path.clone());
        let (at, name) = (Place::of(&path), tidy(&path));
        if let Some(last) = path.segments.last_mut() {
            last.ident = node_type_ident(&last.ident);
        }
        let mut ty = self.alias(&path.to_token_stream());
        ty = self.alias(&checked(&ty, require_node(&ty, &tidy(&path), at, "", paths), paths));
        let kinds = quote!(#private::Is::<#ty>::KINDS);
        let draft = quote!(#private::build::Probe::<#ty>::DRAFT);
        let names: Vec<_> = node.fields.iter().map(|(member, _)| member_name(member)).collect();
        let fields = node.fields.iter().zip(&names).map(|((member, _), name)| {
            Place::of(member).check(quote!(check_draft_field(#kinds, #draft, #name)), "", paths)
        });
        let forms = forms(&node.arguments, paths);
        let others = [
            quote!(check_draft_type(#name, #kinds, #draft)),
            quote!(check_draft_inputs(#kinds, #forms)),
            quote!(check_draft_fields(#kinds, #draft, &[#(#names),*])),
        ];
        let checks = fields.chain(others.map(|call| at.check(call, "", paths)));
        self.alias(&checked(&ty, quote!(use #private::build::NotBuilt as _; #(#checks)*), paths))
    }

    /// Returns the variable that holds the node's id.
    fn node(&mut self, node: &Node) -> Ident {
        let (private, span) = (&self.paths.private, node.path.span());
        let (ty, draft, id) = (self.node_type(node), self.local(span), self.local(span));
        let build = quote!(<#ty as #private::build::Build>);
        self.values.extend(quote!(let mut #draft = #build::BLANK;));
        for (member, value) in &node.fields {
            // As the field of a literal, a wrong value gets rustc's plainest message.
            let field = draft_field(member);
            self.values.extend(quote!(#draft.#field = #private::Some { 0: #value };));
        }
        let (patch, list) = (patch_local(), self.local(span));
        let pushes = node.arguments.iter().enumerate();
        let pushes: Vec<_> = pushes.map(|(number, it)| self.argument(it, &list, number)).collect();
        let (name, at) = (tidy(&node.path), located(span));
        let gather = respan(quote!(#private::build::Inputs::gather), at);
        let intern = respan(quote!(#private::build::Staged::intern), at);
        let mutable = pushes.iter().any(|push| !push.is_empty()).then(|| quote!(mut));
        self.nodes.extend(quote! {
            let #mutable #list = #private::build::Arguments::of(#patch);
            #(#pushes)*
            #draft.__inputs = #list.finish(#gather);
            let #id = #private::build::intern(#patch, #build::build(#draft), #intern, #name);
        });
        id
    }

    /// Returns the statements that add the argument to `list`.
    fn argument(&mut self, argument: &Argument, list: &Ident, number: usize) -> TokenStream {
        let private = &self.paths.private;
        let place = match argument {
            Argument::Node(node) => {
                let id = self.node(node);
                quote!(#private::Some(#id))
            }
            Argument::Hole => quote!(#private::None),
            Argument::List(elements) => {
                return elements.iter().map(|it| self.argument(it, list, number)).collect();
            }
            Argument::Value(value) => {
                let (local, at) = (self.local(value.span()), located(value.span()));
                self.values.extend(quote!(let #local = #value;));
                let id = respan(quote!(#private::build::Value::id), at);
                return quote!(#list.push_value(#number, #local, #id););
            }
            Argument::Rest { list: values, is_borrowed } => {
                let (local, at) = (self.local(values.span()), located(values.span()));
                let borrow = is_borrowed.then(|| quote_spanned!(at=> .iter()));
                self.values.extend(quote!(let #local = #values #borrow;));
                let place = respan(quote!(#private::build::Element::place), at);
                return quote!(for #local in #local { #list.push_element(#number, #local, #place); });
            }
        };
        quote!(#list.push(#number, #place);)
    }
}

fn forms(arguments: &[Argument], paths: &Paths) -> TokenStream {
    let private = &paths.private;
    let forms = arguments.iter().map(|argument| match argument {
        Argument::Node(_) | Argument::Value(_) => quote!(One),
        Argument::Hole => quote!(Hole),
        Argument::Rest { .. } => quote!(Rest),
        Argument::List(elements) => {
            let elements = forms(elements, paths);
            quote!(List(#elements))
        }
    });
    quote!(&[#(#private::Given::#forms),*])
}
