//! Generates the enum of a checked declaration, with `decode` and `encode`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, Lifetime, Type, TypeReference};

use super::parse::{Conversion, Declaration, Input, Operation, Source, Typed, Way};
use crate::common::{Paths, cfgs};
use crate::quiet::generated;

pub fn declaration(declaration: &Declaration, paths: &Paths) -> TokenStream {
    let expander = Expander { declaration, source: &declaration.source, paths };
    let (enumeration, conversions) = (expander.enumeration(), expander.conversions());
    let (name, decode, encode) = (&declaration.name, expander.decode(), expander.encode());
    let opcode_type = at_static(&declaration.source.opcode.0);
    let opcodes = declaration.operations.iter().map(|operation| {
        let (cfgs, name) = (cfgs(&operation.attrs), opcode_ident(operation));
        let opcode = expander.opcode(operation);
        quote!(#cfgs const #name: #opcode_type = #opcode;)
    });
    quote! {
        #enumeration
        const _: () = {
            #(#opcodes)*
            #(#conversions)*
            impl #name { #decode #encode }
        };
    }
}

struct Expander<'a> {
    declaration: &'a Declaration,
    source: &'a Source,
    paths: &'a Paths,
}

/// The binding of an operation's field, which no name of the user's can hide or be hidden by.
fn binding(name: &Ident) -> Ident {
    format_ident!("_field_{}", name, span = Span::mixed_site())
}

fn opcode_ident(operation: &Operation) -> Ident {
    format_ident!("__OPCODE_{}", operation.name, span = Span::call_site())
}

impl Expander<'_> {
    fn enumeration(&self) -> TokenStream {
        let Paths { public, private } = self.paths;
        let Declaration { attrs, vis, name, operations, .. } = self.declaration;
        let (id, variants) =
            (&self.source.inputs.0, operations.iter().map(|own| self.variant(own)));
        // A node that does not fit its declaration may still do what that declares.
        let overwrites = operations.iter().any(|operation| operation.option("in_place").is_some());
        let effect = if overwrites { quote!(in_place(inputs)) } else { quote!(writes) };
        let head = generated(quote!(#vis enum #name));
        quote! {
            #[#public::matchable_node(id = #id)]
            #(#attrs)*
            #head {
                #(#variants,)*
                /// A node that fits no declaration. It keeps all its inputs, and is taken to write.
                #[node(#effect, results = many)]
                Unknown {
                    /// Its inputs.
                    inputs: #private::Vec<#private::Option<#id>>,
                    /// Its opcode and attributes.
                    unlisted: #public::operations::Unlisted,
                },
            }
        }
    }

    fn variant(&self, operation: &Operation) -> TokenStream {
        let (Paths { public, private }, id) = (self.paths, &self.source.inputs.0);
        let Operation { attrs, name, .. } = operation;
        let inputs = operation.inputs.iter().map(|Input { name, is_optional, is_list }| {
            let ty = if *is_optional { quote!(#private::Option<#id>) } else { quote!(#id) };
            (name.clone(), if *is_list { quote!(#private::Vec<#ty>) } else { ty })
        });
        let mut data: Vec<_> = operation
            .attributes
            .iter()
            .map(|Typed { name, ty, .. }| (name.clone(), quote!(#ty)))
            .collect();
        data.extend(
            operation
                .has_many_results()
                .then(|| (format_ident!("results"), quote!(#private::usize))),
        );
        data.extend(
            operation
                .is_open
                .then(|| (format_ident!("unlisted"), quote!(#public::operations::Unlisted))),
        );
        let fields = inputs.chain(data.clone()).map(|(name, ty)| {
            let (doc, name) = (format!("Its `{name}`."), generated(name));
            quote!(#[doc = #doc] #name: #ty)
        });
        let data = data.iter().map(|(name, _)| name);
        let is_documented = attrs.iter().any(|attribute| attribute.path().is_ident("doc"));
        let doc = (!is_documented).then(|| format!("The operation `{name}`.")).into_iter();
        let defaults = operation.attributes.iter().filter_map(|Typed { name, default, .. }| {
            default.as_ref().map(|default| quote!(#name = #default))
        });
        let unlisted = operation.is_open.then(|| quote!(unlisted = #public::operations::Unlisted));
        let (name, defaults) = (generated(name), defaults.chain(unlisted));
        quote!(#(#[doc = #doc])* #(#attrs)* #[node(data(#(#data),*), defaults(#(#defaults),*))] #name { #(#fields),* })
    }

    fn attribute_type(&self) -> TokenStream {
        self.source.attributes.as_ref().map_or(quote!(()), |(ty, _)| quote!(#ty))
    }

    /// The constants `__READ_n` and `__WRITE_n` for each type of attribute.
    fn conversions(&self) -> Vec<TokenStream> {
        let (private, attribute) = (&self.paths.private, self.attribute_type());
        let convert = |(index, Conversion { ty, way }): (usize, &Conversion)| {
            let [read, write] = match way {
                Way::Functions(pair) => pair.each_ref().map(|function| quote!(#function)),
                Way::Variant(variant) => {
                    let read = quote! {
                        |__attribute| match __attribute {
                            #variant(__value) => #private::Some(#private::Clone::clone(__value)),
                            _ => #private::None,
                        }
                    };
                    [read, quote!(#variant)]
                }
            };
            let (reader, writer) =
                (format_ident!("__READ_{index}"), format_ident!("__WRITE_{index}"));
            quote! {
                const #reader: fn(&#attribute) -> #private::Option<#ty> = #read;
                const #writer: fn(#ty) -> #attribute = #write;
            }
        };
        self.declaration.conversions.iter().enumerate().map(convert).collect()
    }

    fn converter(&self, direction: &str, attribute: &Typed) -> Ident {
        format_ident!(
            "__{direction}_{}",
            self.declaration.conversion(attribute).unwrap_or_default()
        )
    }

    fn opcode(&self, Operation { name, opcode, .. }: &Operation) -> TokenStream {
        match (opcode, &self.source.opcode.0) {
            (Some(opcode), _) => quote!(#opcode),
            (None, Type::Reference(_)) => {
                let text = name.unraw().to_string();
                quote_spanned!(name.span()=> #text)
            }
            (None, ty) => quote!(<#ty>::#name),
        }
    }

    fn decode(&self) -> TokenStream {
        let Paths { public, private } = self.paths;
        let Source { variable, ty, opcode: (opcode_type, opcode), inputs: (id, inputs), .. } =
            self.source;
        let attribute = self.attribute_type();
        let gather = self.source.attributes.as_ref().map(|(_, attributes)| {
            quote!(for (__name, __value) in #attributes { __visit(__name, __value); })
        });
        let results = self.source.results.iter();
        let equal = quote_spanned!(opcode_type.span()=> <#opcode_type as #private::PartialEq>::eq);
        let attempts = self.declaration.operations.iter().map(|operation| self.attempt(operation));
        let vis = &self.declaration.vis;
        let place =
            quote_spanned!(inputs.span()=> <#private::Option<#id> as #private::From<_>>::from);
        quote! {
            /// The first operation that the node fits, or else `Unknown`.
            #vis fn decode(#variable: &#ty) -> Self {
                let __opcode: #opcode_type = #opcode;
                let __has_opcode = |__other| #equal(&__opcode, &__other);
                let __inputs = || #private::Iterator::map(#private::IntoIterator::into_iter(#inputs), #place);
                let __attributes = |__visit: &mut dyn #private::FnMut(&#private::str, &#attribute)| { #gather };
                #(let __results: #private::usize = #results;)*
                #(#attempts)*
                let inputs = #private::Iterator::collect(__inputs());
                Self::Unknown { inputs, unlisted: #public::operations::Unlisted }
            }
        }
    }

    /// Returns the operation if the node fits it.
    fn attempt(&self, operation: &Operation) -> TokenStream {
        let (Paths { public, private }, id) = (self.paths, &self.source.inputs.0);
        let Operation { name, is_open, .. } = operation;
        let inputs = operation.inputs.iter().map(|Input { name, is_optional, is_list }| {
            match (is_optional, is_list) {
                (false, false) => quote!(#name: __reader.input()?),
                (true, false) => quote!(#name: __reader.input()),
                (false, true) => quote!(#name: __reader.rest()?),
                (true, true) => quote!(#name: __reader.rest_with_holes()),
            }
        });
        let attributes =
            operation.attributes.iter().map(|attribute @ Typed { name, key, default, .. }| {
                let reader = self.converter("READ", attribute);
                let found = quote!(__reader.attribute(#key, #reader)?);
                match default {
                    _ if attribute.optional().is_some() => quote!(#name: #found),
                    Some(default) => quote!(#name: #found.unwrap_or_else(|| #default)),
                    None => quote!(#name: #found?),
                }
            });
        let results = operation.has_many_results().then(|| quote!(results: __results,));
        let unlisted = is_open.then(|| quote!(unlisted: #public::operations::Unlisted,));
        let has_its_results = self.source.results.is_some().then(|| {
            quote!(&& <Self as #public::Node<#id>>::class(&__operation).results().is_none_or(|__count| __count == __results))
        });
        let (cfgs, opcode) = (cfgs(&operation.attrs), opcode_ident(operation));
        quote! {
            #cfgs
            if __has_opcode(#opcode) {
                let __read = || {
                    let mut __reader = #private::Reader::new(__inputs(), &__attributes);
                    let __operation = Self::#name { #(#inputs,)* #(#attributes,)* #results #unlisted };
                    (__reader.is_done(#is_open) #has_its_results).then_some(__operation)
                };
                if let #private::Some(__operation) = __read() {
                    return __operation;
                }
            }
        }
    }

    fn encode(&self) -> TokenStream {
        let Paths { public, private } = self.paths;
        let (vis, id) = (&self.declaration.vis, &self.source.inputs.0);
        let (opcode, attribute) = (at_static(&self.source.opcode.0), self.attribute_type());
        let arms = self.declaration.operations.iter().map(|operation| self.arm(operation));
        quote! {
            /// Takes the operation apart, to build a node from it.
            ///
            /// # Errors
            ///
            /// If it is `Unknown`.
            #vis fn encode(self) -> #private::Result<#public::operations::Parts<#opcode, #id, #attribute>, #public::operations::UnknownOperation> {
                let __results = <Self as #public::Node<#id>>::class(&self).results().unwrap_or_default();
                let mut __inputs = #private::Vec::<#private::Option<#id>>::new();
                match self {
                    #(#arms)*
                    Self::Unknown { .. } => #private::Err(#private::Default::default()),
                }
            }
        }
    }

    fn arm(&self, operation: &Operation) -> TokenStream {
        let Paths { public, private } = self.paths;
        let inputs = operation.inputs.iter().map(|Input { name, is_list, .. }| {
            match (binding(name), is_list) {
                (list, true) => {
                    quote!(for __input in #list { __inputs.push(#private::From::from(__input)); })
                }
                (input, false) => quote!(__inputs.push(#private::From::from(#input));),
            }
        });
        let attributes =
            operation.attributes.iter().map(|attribute @ Typed { name, key, .. }| {
                let (value, writer) = (binding(name), self.converter("WRITE", attribute));
                match attribute.optional() {
                    Some(_) => quote!((#key, #value.map(#writer))),
                    None => quote!((#key, #private::Some(#writer(#value)))),
                }
            });
        let names = operation.inputs.iter().map(|input| &input.name);
        let names: Vec<_> = names.chain(operation.attributes.iter().map(|own| &own.name)).collect();
        let bindings = names.iter().map(|name| binding(name));
        let results = operation.has_many_results().then(|| quote!(results: __results,));
        let (name, cfgs, opcode) =
            (&operation.name, cfgs(&operation.attrs), opcode_ident(operation));
        quote! {
            #cfgs
            Self::#name { #(#names: #bindings,)* #results .. } => {
                #(#inputs)*
                #private::Ok(#public::operations::Parts::new(#opcode, __inputs, #private::From::from([#(#attributes),*]), __results))
            }
        }
    }
}

/// The type of an opcode that is written out, whose references are `'static`.
fn at_static(ty: &Type) -> Type {
    struct Static;
    impl VisitMut for Static {
        fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
            reference.lifetime = Some(Lifetime::new("'static", Span::call_site()));
            visit_mut::visit_type_reference_mut(self, reference);
        }
    }
    let mut ty = ty.clone();
    Static.visit_type_mut(&mut ty);
    ty
}
