//! Generates the code that tests a rule's fields and guard, and calls its method.

use proc_macro2::{Delimiter, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprGroup, ExprLet, ExprParen, Ident, Type};

use super::bind::container;
use super::declaration::{as_node_type, constant_cost};
use super::model::{Container, Parameter, Rule, Subject, Takes, found};
use super::names::{Meaning, meaning};
use super::references::References;
use super::scope::scope;
use crate::common::{Paths, option};
use crate::grouping::{enclose, is_group};
use crate::target::Target;
use crate::tokens::{backend_local, bare_pattern, bound_names, free_names, respan, without_self};

pub struct Body<'a> {
    pub rule: &'a Rule<'a>,
    /// The unit struct that stands for the rule.
    pub name: &'a Ident,
    pub target: &'a Target,
    /// The target's type, behind the check that it is a backend.
    pub backend: &'a TokenStream,
    pub paths: &'a Paths,
    /// Whether it is a `#[match_pattern]`.
    pub is_named: bool,
    /// Whether the target is the IR, as that of a named pattern may be, and so no backend.
    pub is_of_ir: bool,
}

impl Body<'_> {
    /// Implements `RuleBody` for the rule's struct.
    pub fn implement(&self) -> TokenStream {
        let Paths { public, private } = self.paths;
        let (ty, (generics, _, bounds)) = (&self.target.ty, self.target.generics.split_for_impl());
        let (name, attributes, checked) = (self.name, &self.rule.attributes, self.backend);
        let (backend, local) = (quote!(<#checked as #public::Backend>), backend_local());
        let signature = self.signature();
        let emit = self.call().filter(|_| !self.keeps_bindings());
        let emit = emit.unwrap_or_else(|| quote!(#private::Err(#private::Fault::Missing)));
        let references = self.references().declarations();
        let fields = self.field_functions().map(|[(parameters, test), (_, show)]| {
            quote!(fn fields(&self, #parameters) #test fn field_values(&self, #parameters) #show)
        });
        let guard = self.guard().map(|guard| {
            quote! {
                fn guard<'graph_of_guard, 'self_in_guard>(
                    &self,
                    #local: &'self_in_guard #ty,
                    __site: &#private::Site<'_, 'graph_of_guard, #backend::Ir>,
                    _: [&'graph_of_guard #ty; 0],
                ) -> #private::Result<#private::Verdict<'graph_of_guard, #checked>, #private::Missing> {
                    #guard
                }
            }
        });
        let cost = self.cost().map(|cost| {
            quote! {
                fn cost(&self, #local: &#ty, __site: &#private::Site<'_, '_, #backend::Ir>) -> #private::Result<#private::u32, #private::Missing> {
                    #cost
                }
            }
        });
        quote! {
            #(#attributes #references)*

            #attributes
            #[automatically_derived]
            impl #generics #private::RuleBody<#checked> for #name #bounds {
                fn signature(&self) -> #private::Signature {
                    #signature
                }

                fn emit(
                    &self,
                    #local: &mut #ty,
                    __call: &mut #private::Call<'_, '_, #backend::Ir, #backend::Value>,
                ) -> #private::Result<(), #private::Fault<#backend::Error>> {
                    #emit
                }

                #fields
                #guard
                #cost
            }
        }
    }

    pub fn ir(&self) -> TokenStream {
        let (public, target) = (&self.paths.public, self.backend);
        if self.is_of_ir { target.clone() } else { quote!(<#target as #public::Backend>::Ir) }
    }

    /// Declares `__frame`, which tells where the positions went if the pattern was expanded.
    fn frame(&self, site: &TokenStream) -> Option<TokenStream> {
        self.rule.table.may_expand().then(|| quote!(let __frame = #site.frame();))
    }

    fn has_frame(&self) -> bool {
        self.is_named || self.rule.table.may_expand()
    }

    /// The number by which a site knows `position`.
    pub fn slot(&self, position: usize) -> TokenStream {
        if self.has_frame() { quote!(__frame.slot(#position)) } else { quote!(#position) }
    }

    pub fn is_present(&self, position: usize) -> TokenStream {
        if self.has_frame() { quote!(__frame.has(#position)) } else { quote!(true) }
    }

    /// `value`, or an `Option` of it if its node is optional. Braces let it keep its temporaries.
    pub fn if_present(&self, of: Subject, value: TokenStream) -> TokenStream {
        let (table, private) = (&self.rule.table, &self.paths.private);
        let Subject::Position(position) = of else { return value };
        if !table.is_optional(position) {
            return value;
        }
        let tests = table.aliases(position).map(|alias| self.is_present(alias));
        quote!(if #(#tests)||* { #private::Some { 0: #value } } else { #private::None })
    }

    pub fn id(&self, site: &TokenStream, of: Subject) -> TokenStream {
        let Subject::Position(position) = of else { return quote!(#site.consumer()?) };
        let slot = self.slot(position);
        quote!(#site.id(#slot))
    }

    fn keeps_bindings(&self) -> bool {
        self.rule.parameters.iter().any(|parameter| matches!(parameter.takes, Takes::Binding(_)))
    }

    pub fn references(&self) -> References<'_> {
        References { rule: self.rule, name: self.name, target: self.target, paths: self.paths }
    }

    /// `<T as Trait<Backend, _>>`. Every use is spelt alike, so that rustc reports a wrong `T` once.
    fn convention(&self, ty: &Type, name: &str) -> TokenStream {
        let (private, backend) = (&self.paths.private, self.backend);
        let (ty, name) = (self.target.localize(ty), Ident::new(name, Span::call_site()));
        quote!(<#ty as #private::#name<#backend, _>>)
    }

    /// The convention for a parameter that takes inputs as `ty`.
    fn param(&self, outer: Container, ty: &Type) -> TokenStream {
        let is_list = matches!(outer, Container::Vec | Container::Slice);
        let keeps_holes = is_list && container(ty).0 == Container::Option;
        self.convention(ty, if keeps_holes { "Element" } else { "Param" })
    }

    /// The indices of the parameters that take inputs, in pattern order.
    fn inputs(&self) -> Vec<usize> {
        let inputs =
            self.rule.parameters.iter().enumerate().filter_map(
                |(index, parameter)| match parameter.takes {
                    Takes::Input { position, .. } => Some((position, index)),
                    _ => None,
                },
            );
        let mut inputs: Vec<_> = inputs.collect();
        inputs.sort_unstable();
        inputs.into_iter().map(|(_, index)| index).collect()
    }

    fn signature(&self) -> TokenStream {
        let (rule, private) = (self.rule, &self.paths.private);
        let parameters = self.inputs().into_iter().filter_map(|index| {
            let Takes::Input { position, field, container, ty } = &rule.parameters[index].takes
            else {
                return None;
            };
            let (position, field, param) =
                (*position as u8, option(field.as_ref(), self.paths), self.param(*container, ty));
            Some(quote!((#position, #field, #param::kind)))
        });
        let output = match rule.function.output.as_ref().map(|ty| self.convention(ty, "Return")) {
            Some(output) => quote!(#output::output),
            None => quote!(#private::Output::nothing),
        };
        let kinds =
            self.references().consumer().map(|ty| as_node_type(&ty, self.paths)).into_iter();
        let consumer = option(
            self.uses_consumer().then(|| quote!(const { &[#(#kinds::KINDS),*] })),
            self.paths,
        );
        let takes_patch =
            rule.parameters.iter().any(|parameter| matches!(parameter.takes, Takes::Patch));
        let is_root_id = |parameter: &Parameter| matches!(parameter.takes, Takes::Id { of: Subject::Position(at), .. } if rule.table.is_outermost(at));
        let takes_root_id = rule.parameters.iter().any(is_root_id);
        let takes_graph =
            rule.parameters.iter().any(|it| matches!(it.takes, Takes::Graph | Takes::Uses));
        quote!(#private::Signature::declared(&[#(#parameters),*], #output, #consumer, #takes_patch, #takes_root_id, #takes_graph))
    }

    fn uses_consumer(&self) -> bool {
        let options = &self.rule.options;
        let mut names: Vec<Ident> =
            self.rule.function.parameters.iter().map(|(name, _)| name.clone()).collect();
        options
            .when
            .iter()
            .chain(&options.cost)
            .for_each(|code| free_names(code.to_token_stream(), &mut names));
        names.iter().any(|name| {
            matches!(
                meaning(name, &self.rule.table),
                Some(Meaning::Consumer | Meaning::Id(Subject::Consumer))
            )
        })
    }

    /// Fetches the arguments, calls the method and delivers its result.
    fn call(&self) -> Option<TokenStream> {
        let (rule, private, callee) = (self.rule, &self.paths.private, self.rule.callee()?);
        let local = |index: usize| {
            format_ident!(
                "__argument{index}",
                span = Span::call_site().located_at(rule.parameters[index].ty.span())
            )
        };
        let (inputs, site) = (self.inputs(), quote!(__call.site));
        let others = (0..rule.parameters.len()).filter(|index| !inputs.contains(index));
        // Operands come off a stack, and the patch borrows the call, so it comes last.
        let (patches, others): (Vec<_>, Vec<_>) =
            others.partition(|&index| matches!(rule.parameters[index].takes, Takes::Patch));
        let order = others.into_iter().chain(inputs.iter().rev().copied()).chain(patches);
        let fetches = order.map(|index| {
            let ordinal = inputs.iter().position(|&input| input == index).unwrap_or_default();
            let (local, value) =
                (local(index), self.argument(&site, &rule.parameters[index], ordinal));
            quote!(let #local = #value;)
        });
        let lent = |index: usize| match &rule.parameters[index].takes {
            Takes::Input { container: Container::Slice, ty, .. } => {
                Some(self.param(Container::Slice, ty))
            }
            _ => None,
        };
        let arguments = (0..rule.parameters.len()).map(|index| {
            let (local, borrow) = (local(index), lent(index).map(|_| quote!(&)));
            quote!(#borrow #local)
        });
        let backend = backend_local();
        let mut called = quote!(#callee(#backend, #(#arguments),*));
        for (list, param) in
            (0..rule.parameters.len()).filter_map(|it| Some((local(it), lent(it)?)))
        {
            called = quote!((#called, #param::recycle(__call, #list)).0);
        }
        let deliver = match rule.function.output.as_ref().map(|ty| self.convention(ty, "Return")) {
            Some(output) => quote!(#output::deliver(#called, __call)),
            None => quote!(#called; #private::Ok(())),
        };
        let frame = self.frame(&site);
        Some(quote!(#frame #(#fetches)* #deliver))
    }

    pub fn argument(
        &self,
        site: &TokenStream,
        parameter: &Parameter,
        ordinal: usize,
    ) -> TokenStream {
        let private = &self.paths.private;
        match &parameter.takes {
            Takes::Binding(name) => quote!(#name),
            Takes::Field(name) => self.field_binding(site, name),
            Takes::Graph => quote!(#site.graph),
            Takes::Uses => quote!(&#site.uses()),
            Takes::Patch => quote!(&mut #private::patch(__call)?),
            Takes::Node { of, ty } => {
                self.view(site, *of, &self.references().alias(parameter, *of, ty))
            }
            Takes::Id { of, ty } => {
                let (ty, id) = (self.target.localize(ty), self.id(site, *of));
                let (public, ir) = (&self.paths.public, self.ir());
                self.if_present(
                    *of,
                    quote!(<#ty as #private::FromId<<#ir as #public::Ir>::Id>>::from_id(#id)),
                )
            }
            Takes::Input { position, field, container, ty } => {
                let (param, slot) = (self.param(*container, ty), self.slot(*position));
                match container {
                    Container::One if field.is_none() => quote!(#param::at(__call, #slot)?),
                    Container::One => quote!(#param::one(__call, #ordinal)?),
                    Container::Option => quote!(#param::optional(__call, #ordinal)?),
                    Container::Vec | Container::Slice => quote!(#param::all(__call, #ordinal)?),
                }
            }
        }
    }

    /// A reference to a node. In a `let`, a copy that it refers to lives as long as the variable.
    pub fn view(&self, site: &TokenStream, of: Subject, ty: &impl ToTokens) -> TokenStream {
        let (private, node_type) = (&self.paths.private, as_node_type(ty, self.paths));
        let node = match of {
            Subject::Position(position) => {
                let slot = self.slot(position);
                quote!(&#site.node(#slot)?, #site.is_swapped(#slot))
            }
            Subject::Consumer => quote!(&#site.consumer_node()?, false),
        };
        self.if_present(of, quote!(&*#node_type::view(#node).ok_or(#private::Missing)?))
    }

    fn guard(&self) -> Option<TokenStream> {
        let (private, backend, checked) = (&self.paths.private, backend_local(), self.backend);
        if self.rule.options.when.is_none()
            && self.rule.uses.is_empty()
            && self.rule.each.is_empty()
        {
            return None;
        }
        let call = self.keeps_bindings().then(|| self.call()).flatten();
        let bindings = self.rule.parameters.iter().filter_map(|parameter| match &parameter.takes {
            Takes::Binding(name) => Some(name),
            _ => None,
        });
        let bindings = quote!((#(#bindings,)*));
        let (verdict, failed) = match call {
            Some(_) => (quote!(#private::Some(#bindings)), quote!(#private::None)),
            None => (quote!(#private::Verdict::Pass), quote!(#private::Verdict::Fail)),
        };
        let (frame, tests) = (self.frame(&quote!(__site)), self.tests(&verdict, &failed));
        let guard = quote!(#frame #tests);
        let Some(call) = call else { return Some(guard) };
        Some(quote! {
            #private::Verdict::<#checked>::bind(
                #backend,
                __site,
                |#backend, __site| { #guard },
                |#bindings, #backend, __call| { #call },
            )
        })
    }

    /// Returns `verdict` if the guard and those of the named patterns pass, and else gives `failed`.
    /// The `if`s nest, since edition 2021 has no `let` chains.
    pub fn tests(&self, verdict: &TokenStream, failed: &TokenStream) -> TokenStream {
        let (private, finds) = (&self.paths.private, self.finds(failed));
        let finds = TokenStream::from_iter([finds, super::each::tests(self, failed)]);
        let Some(guard) = &self.rule.options.when else {
            return quote!(#finds #private::Ok(#verdict));
        };
        let scope = scope(self, guard, true);
        // A binding that borrows the backend is reported here, so this stands at the guard.
        let span = Span::call_site().located_at(guard.span());
        let passed = respan(quote!(#private::Ok), span);
        let passed = quote_spanned!(span=> return #passed(#verdict););
        let tests = self.rule.conditions.iter().rev().fold(passed, |inner, condition| {
            let Expr::Let(ExprLet { pat, expr, .. }) = condition else {
                let condition = self.operand(condition);
                return quote!(if #condition { #inner });
            };
            // After a mistake no method takes the bindings.
            let untaken = if self.rule.callee().is_none() { bound_names(pat) } else { Vec::new() };
            let (pattern, value) =
                (without_self(&bare_pattern(pat), &self.target.ty), self.operand(expr));
            // Unlike `if let`, a `match` may have a pattern that cannot fail.
            quote!(match #value { #pattern => { #(let _ = &#untaken;)* #inner } _ => {} })
        });
        quote!(#finds #scope #tests #private::Ok(#failed))
    }

    /// Runs the named patterns that the match holds, and declares what each name has found.
    fn finds(&self, failed: &TokenStream) -> TokenStream {
        let (table, private) = (&self.rule.table, &self.paths.private);
        let finds = self.rule.uses.iter().map(|(position, named)| {
            // A pattern of another backend or IR is reported at its name.
            let at = Span::call_site().located_at(table.0[*position].pattern.at.span);
            let (found, backend) = (found(*position), backend_local());
            let call = respan(quote!(<#named>::__find(#backend, __site, __frame)), at);
            quote! {
                let #found = match __frame.inner(#position) {
                    #private::Some(__frame) => match #call? {
                        #private::None => return #private::Ok(#failed),
                        __found => __found,
                    },
                    #private::None => #private::None,
                };
            }
        });
        let is_first = |at: &usize| table.0[*at].name().is_some() && table.0[*at].same_as.is_none();
        let names =
            self.rule.uses.iter().map(|(position, _)| *position).filter(is_first).map(|first| {
                let (name, others) = (found(first), table.aliases(first).skip(1).map(found));
                let unwrap = (!table.0[first].pattern.is_optional)
                    .then(|| quote!(.ok_or(#private::Missing)?));
                quote!(let #name = #name #(.or(#others))* #unwrap;)
            });
        finds.chain(names).collect()
    }

    /// The user's expression, fit to stand before a block. No lint objects to its parentheses.
    fn operand(&self, code: &Expr) -> TokenStream {
        if let Expr::Paren(ExprParen { expr, .. }) | Expr::Group(ExprGroup { expr, .. }) = code {
            return self.operand(expr);
        }
        let tokens = without_self(code, &self.target.ty);
        let has_braces = tokens.clone().into_iter().any(|tree| is_group(&tree, Delimiter::Brace));
        if has_braces {
            enclose(Delimiter::Parenthesis, tokens, code.span()).into_token_stream()
        } else {
            tokens
        }
    }

    fn cost(&self) -> Option<TokenStream> {
        let code =
            self.rule.options.cost.as_ref().filter(|_| constant_cost(self.rule).is_none())?;
        let (private, scope, cost) =
            (&self.paths.private, scope(self, code, false), self.operand(code));
        let frame = self.frame(&quote!(__site));
        Some(quote!(#frame #scope let __cost: #private::u32 = #cost; #private::Ok(__cost)))
    }
}
