//! `#[derive(Data)]`: a struct or a variant is a record literal of its fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Ident, ext::IdentExt, parse_quote};

use crate::common::Paths;
use crate::quiet::{generated, speaks_of_deprecation};

/// A struct, or one variant of an enum.
struct Record<'a> {
    path: TokenStream,
    name: String,
    fields: &'a Fields,
}

pub fn derive(item: TokenStream) -> syn::Result<TokenStream> {
    let mut input: DeriveInput = syn::parse2(item)?;
    let paths = Paths::find();
    let Paths { public, private } = &paths;
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#public::reflect::Data));
    }
    let records = records(&input)?;
    let arms = records.iter().map(|record| record.write(&paths));
    let attempts = records.iter().map(|record| record.read(&paths));
    let spellings: Vec<String> = records.iter().map(Record::spelling).collect();
    let expected = spellings.join(" or ");
    let (ident, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let implementation = quote! {
        #[automatically_derived]
        impl #parameters #public::reflect::Data for #ident #arguments #bounds {
            fn to_literal(&self) -> #public::reflect::Literal {
                match *self { #(#arms)* }
            }

            fn from_literal(
                __literal: &#public::reflect::Literal,
            ) -> #private::Result<Self, #public::reflect::Mismatch> {
                #(#attempts)*
                #private::Err(#public::reflect::Mismatch::expected(#expected))
            }
        }
    };
    Ok(if speaks_of_deprecation(&input) { generated(implementation) } else { implementation })
}

fn records(input: &DeriveInput) -> syn::Result<Vec<Record<'_>>> {
    let record =
        |path, name: &Ident, fields| Record { path, name: name.unraw().to_string(), fields };
    match &input.data {
        Data::Struct(data) => Ok(vec![record(quote!(Self), &input.ident, &data.fields)]),
        Data::Enum(data) => {
            let variants = data.variants.iter().map(|variant| (&variant.ident, &variant.fields));
            Ok(variants.map(|(name, fields)| record(quote!(Self::#name), name, fields)).collect())
        }
        Data::Union(data) => {
            let message = "`Data` cannot be derived for a union: use a struct or an enum";
            Err(syn::Error::new_spanned(data.union_token, message))
        }
    }
}

impl Record<'_> {
    fn bindings(&self) -> Vec<Ident> {
        (0..self.fields.len()).map(|index| format_ident!("__field_{index}")).collect()
    }

    fn names(&self) -> impl Iterator<Item = Option<String>> {
        self.fields.iter().map(|field| field.ident.as_ref().map(|name| name.unraw().to_string()))
    }

    /// `<FieldType as Data>` for each field, spanned so that a missing impl is reported there.
    fn impls(&self, Paths { public, .. }: &Paths) -> Vec<TokenStream> {
        let types = self.fields.iter().map(|field| &field.ty);
        types.map(|ty| quote_spanned!(ty.span()=> <#ty as #public::reflect::Data>)).collect()
    }

    fn name_options(&self, Paths { private, .. }: &Paths) -> Vec<TokenStream> {
        let option = |name: Option<String>| match name {
            Some(name) => quote!(#private::Some(#name)),
            None => quote!(#private::None),
        };
        self.names().map(option).collect()
    }

    fn spelling(&self) -> String {
        let fields = self.names().map(|name| name.map_or("_".into(), |name| format!("{name}: _")));
        match fields.collect::<Vec<_>>().as_slice() {
            [] => format!("`{}`", self.name),
            fields => format!("`{}({})`", self.name, fields.join(", ")),
        }
    }

    fn write(&self, paths: &Paths) -> TokenStream {
        let (Self { path, name, .. }, public) = (self, &paths.public);
        let (members, bindings) = (self.fields.members(), self.bindings());
        let (names, impls) = (self.name_options(paths), self.impls(paths));
        quote! {
            #path { #(#members: ref #bindings),* } => {
                #public::reflect::Literal::record(#name, [#((#names, #impls::to_literal(#bindings))),*])
            }
        }
    }

    fn read(&self, paths: &Paths) -> TokenStream {
        let (Self { path, name, .. }, private) = (self, &paths.private);
        let (members, bindings) = (self.fields.members(), self.bindings());
        let (names, impls) = (self.name_options(paths), self.impls(paths));
        quote! {
            if let #private::Some([#(#bindings),*]) = __literal.fields(#name, [#(#names),*]) {
                return #private::Ok(#path { #(#members: #impls::from_literal(#bindings)?),* });
            }
        }
    }
}
