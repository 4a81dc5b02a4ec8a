//! The syntax of `operations!`.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Error, Expr, GenericArgument, Ident, LitStr, Path, PathArguments, Result, Token,
    Type, Visibility, braced, parenthesized, token,
};

use crate::grouping::{is_mark, is_word};
use crate::tokens::tidy;

pub struct Declaration {
    pub source: Source,
    pub conversions: Vec<Conversion>,
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub name: Ident,
    pub operations: Vec<Operation>,
}

/// `from node: Node { ... }`: how to read the user's node.
pub struct Source {
    pub variable: Ident,
    pub ty: Type,
    pub opcode: (Type, Expr),
    pub inputs: (Path, Expr),
    pub results: Option<Expr>,
    pub attributes: Option<(Type, Expr)>,
}

/// `i64 = Attr::Int`, or `i64 = (read, write)`.
pub struct Conversion {
    pub ty: Type,
    pub way: Way,
}

pub enum Way {
    Variant(Path),
    Functions(Box<[Expr; 2]>),
}

pub struct Operation {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub inputs: Vec<Input>,
    pub attributes: Vec<Typed>,
    /// Whether its attributes end in `..`.
    pub is_open: bool,
    pub opcode: Option<Expr>,
}

/// `x`, `x?`, `xs..` or `xs?..`.
pub struct Input {
    pub name: Ident,
    pub is_optional: bool,
    pub is_list: bool,
}

/// `trans_a as "transA": i64 = 0`.
pub struct Typed {
    pub name: Ident,
    pub key: String,
    pub ty: Type,
    pub default: Option<Expr>,
}

fn keyword(input: ParseStream, word: &str) -> Result<bool> {
    let is_next = input.cursor().ident().is_some_and(|(next, _)| next == word);
    if is_next {
        input.parse::<Ident>()?;
    }
    Ok(is_next)
}

fn list<T: Parse>(input: ParseStream) -> Result<Vec<T>> {
    Ok(input.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

fn block<T: Parse>(input: ParseStream) -> Result<Vec<T>> {
    let items;
    braced!(items in input);
    list(&items)
}

fn value<T: Parse>(input: ParseStream) -> Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

fn typed_value<T: Parse>(input: ParseStream) -> Result<(T, Expr)> {
    input.parse::<Token![:]>()?;
    Ok((input.parse()?, value(input)?))
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> Result<Self> {
        let source = input.parse()?;
        let conversions = if keyword(input, "attributes")? { block(input)? } else { Vec::new() };
        let (attrs, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![enum]>()?;
        Ok(Self {
            source,
            conversions,
            attrs,
            vis,
            name: input.parse()?,
            operations: block(input)?,
        })
    }
}

impl Parse for Source {
    fn parse(input: ParseStream) -> Result<Self> {
        if !keyword(input, "from")? {
            return Err(input.error("first say how to read a node: `from node: Node { opcode: &str = &node.opcode, inputs: Id = node.inputs.iter().copied() }`"));
        }
        let variable: Ident = input.parse()?;
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        let parts;
        braced!(parts in input);
        let (mut opcode, mut inputs, mut results, mut attributes) = (None, None, None, None);
        while !parts.is_empty() {
            let part: Ident = parts.parse()?;
            let is_repeated = match part.to_string().as_str() {
                "opcode" => opcode.replace(typed_value(&parts)?).is_some(),
                "inputs" => inputs.replace(typed_value(&parts)?).is_some(),
                "results" => results.replace(value(&parts)?).is_some(),
                "attributes" => attributes.replace(typed_value(&parts)?).is_some(),
                _ => {
                    return Err(Error::new(
                        part.span(),
                        format!(
                            "`{part}` is no part of a node; its parts are `opcode`, `inputs`, `results` and `attributes`"
                        ),
                    ));
                }
            };
            if is_repeated {
                return Err(Error::new(part.span(), format!("`{part}` is given twice: keep one")));
            }
            if !parts.is_empty() {
                parts.parse::<Token![,]>()?;
            }
        }
        let lacks =
            |part| Error::new(variable.span(), format!("say how to read this too: `{part} = ...`"));
        let opcode = opcode.ok_or_else(|| lacks("opcode: &str"))?;
        let inputs = inputs.ok_or_else(|| lacks("inputs: Id"))?;
        Ok(Self { variable, ty, opcode, inputs, results, attributes })
    }
}

impl Parse for Conversion {
    fn parse(input: ParseStream) -> Result<Self> {
        let ty = input.parse()?;
        let way = match value(input)? {
            Expr::Path(variant) => Way::Variant(variant.path),
            Expr::Tuple(pair) if pair.elems.len() == 2 => {
                Way::Functions(Box::new([pair.elems[0].clone(), pair.elems[1].clone()]))
            }
            other => {
                return Err(Error::new_spanned(
                    other,
                    "name the variant that holds this type, as in `Attribute::Int`, or give two functions: `(read, write)`",
                ));
            }
        };
        Ok(Self { ty, way })
    }
}

impl Parse for Operation {
    fn parse(input: ParseStream) -> Result<Self> {
        let (attrs, name) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let (mut inputs, mut attributes, mut is_open) = (Vec::new(), Vec::new(), false);
        if input.peek(token::Paren) {
            let items;
            parenthesized!(items in input);
            inputs = list(&items)?;
        }
        if input.peek(token::Brace) {
            let items;
            braced!(items in input);
            while !items.is_empty() && !items.peek(Token![..]) {
                attributes.push(items.parse()?);
                if !items.is_empty() {
                    items.parse::<Token![,]>()?;
                }
            }
            is_open = items.parse::<Option<Token![..]>>()?.is_some();
        }
        let opcode = input.peek(Token![=]).then(|| value(input)).transpose()?;
        Ok(Self { attrs, name, inputs, attributes, is_open, opcode })
    }
}

impl Parse for Input {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = input.parse()?;
        let is_optional = input.parse::<Option<Token![?]>>()?.is_some();
        let is_list = input.parse::<Option<Token![..]>>()?.is_some();
        if input.peek(Token![:]) {
            return Err(input.error("an input has no type: write `x`, `x?` if it is optional or `xs..` for a list, and put attributes in braces"));
        }
        Ok(Self { name, is_optional, is_list })
    }
}

impl Parse for Typed {
    fn parse(input: ParseStream) -> Result<Self> {
        let name: Ident = input.parse()?;
        let key = match input.parse::<Option<Token![as]>>()? {
            Some(_) => input.parse::<LitStr>()?.value(),
            None => name.unraw().to_string(),
        };
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        Ok(Self {
            name,
            key,
            ty,
            default: input.peek(Token![=]).then(|| value(input)).transpose()?,
        })
    }
}

impl Declaration {
    /// The number of the conversion for an attribute.
    pub fn conversion(&self, attribute: &Typed) -> Option<usize> {
        let wanted = tidy(attribute.optional().unwrap_or(&attribute.ty));
        self.conversions.iter().position(|conversion| tidy(&conversion.ty) == wanted)
    }
}

impl Operation {
    /// The option of this name in its `#[node(...)]` attributes.
    pub fn option(&self, name: &str) -> Option<TokenStream> {
        let own = self.attrs.iter().filter(|attribute| attribute.path().is_ident("node"));
        own.filter_map(|attribute| attribute.meta.require_list().ok()).find_map(|list| {
            let trees: Vec<_> = list.tokens.clone().into_iter().collect();
            let mut options = trees.split(|tree| is_mark(tree, ","));
            let found =
                options.find(|option| option.first().is_some_and(|first| is_word(first, name)));
            found.map(|option| option.iter().cloned().collect())
        })
    }

    pub fn has_many_results(&self) -> bool {
        self.option("results").is_some_and(|option| option.to_string().ends_with("many"))
    }
}

impl Typed {
    /// The `T` of an `Option<T>`.
    pub fn optional(&self) -> Option<&Type> {
        let Type::Path(ty) = &self.ty else { return None };
        let last = ty.path.segments.last().filter(|last| last.ident == "Option")?;
        let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
        match list.args.first()? {
            GenericArgument::Type(inner) => Some(inner),
            _ => None,
        }
    }
}
