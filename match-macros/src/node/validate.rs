//! Checks a declaration's options against its fields.

use proc_macro2::{Span, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Member, Type, ext::IdentExt, parse_quote};

use super::model::{
    Access, Class, Declaration, Effect, Field, Mirror, Role, element, innermost, member_name,
    same_type,
};
use super::options::Options;
use crate::common::{cfgs, listed, nearest, node_type_ident};
use crate::errors::Errors;
use crate::tokens::{mentions, without_self};

const TYPE_OPTIONS: [&str; 3] = ["id", "remote", "transparent"];

/// Also takes the `#[node]` attributes off the variants.
pub fn declaration(input: &mut DeriveInput, options: Options, errors: &mut Errors) -> Declaration {
    let before = errors.count();
    let is_supported = check_generics(input, errors);
    let declared_id: Option<Type> = options.id.as_ref().map(|path| parse_quote!(#path));
    let owner = options.remote.clone().unwrap_or_else(|| input.ident.clone().into());
    let (_, arguments, _) = input.generics.split_for_impl();
    let owner: Type = parse_quote!(#owner #arguments);
    let mut classes = Vec::new();
    match &mut input.data {
        Data::Struct(data) => {
            let name = without_node_suffix(&input.ident);
            classes.push(class(
                name,
                &spell_out_self(&data.fields, &owner),
                &options,
                None,
                errors,
            ));
        }
        Data::Enum(data) => {
            refuse_variant_options(&options, errors);
            for variant in &mut data.variants {
                let mut own = take_variant_options(&mut variant.attrs, errors);
                own.incomplete |= declared_id.is_none() && own.inputs.is_none();
                let name = variant.ident.clone();
                let fields = spell_out_self(&variant.fields, &owner);
                let mut class = class(name, &fields, &own, declared_id.as_ref(), errors);
                class.variant = Some(variant.ident.clone());
                class.cfgs = cfgs(&variant.attrs);
                check_unique(&mut class, &classes, errors);
                classes.push(class);
            }
            if declared_id.is_none() && !options.incomplete {
                let message =
                    "name the type of this enum's node ids: `#[matchable_node(id = ...)]`";
                errors.at(&input.ident, message);
            }
        }
        Data::Union(_) => {}
    }
    let first_edge = classes.iter().find_map(|class| Some(&class.fields[*class.edges.first()?]));
    Declaration {
        id_is_inferred: declared_id.is_none(),
        id: declared_id.or(first_edge.map(|field| innermost(&field.syntax.ty).clone())),
        has_errors: options.incomplete || errors.count() > before,
        remote: options.remote,
        classes,
        is_supported,
    }
}

/// The fields' types are repeated in generated items, where `Self` is another type or none.
fn spell_out_self(fields: &Fields, owner: &Type) -> Fields {
    let mut fields = fields.clone();
    for field in fields.iter_mut().filter(|field| mentions_self(&field.ty)) {
        if let Ok(ty) = syn::parse2(without_self(&field.ty, owner)) {
            field.ty = ty;
        }
    }
    fields
}

fn mentions_self(ty: &Type) -> bool {
    mentions(ty.to_token_stream(), &Ident::new("Self", Span::call_site()))
}

/// Renames a class that has the name of an earlier one, so that its types do not clash too.
fn check_unique(class: &mut Class, earlier: &[Class], errors: &mut Errors) {
    let key = |class: &Class| (node_type_ident(&class.name), class.cfgs.to_string());
    if earlier.iter().any(|other| key(other) == key(class)) {
        let name = &class.name;
        errors
            .at(name, format!("another variant has the pattern name `{name}`: rename one of them"));
        class.name = format_ident!("{name}{}", earlier.len());
    }
}

pub fn refuse_variant_options(options: &Options, errors: &mut Errors) {
    for name in options.given.iter().filter(|name| !is_type_option(name)) {
        errors.at(name, format!("`{name}` describes one variant: put it in `#[node(...)]` there"));
    }
}

fn is_type_option(name: &Ident) -> bool {
    TYPE_OPTIONS.iter().any(|option| name == option)
}

fn check_generics(input: &DeriveInput, errors: &mut Errors) -> bool {
    let is_enum = matches!(input.data, Data::Enum(_));
    let is_allowed =
        |parameter: &&_| is_enum && matches!(parameter, syn::GenericParam::Lifetime(_));
    let Some(parameter) = input.generics.params.iter().find(|parameter| !is_allowed(parameter))
    else {
        return true;
    };
    errors.at(parameter, "a node type cannot be generic, though an enum may have lifetimes: declare a node for each type");
    false
}

fn without_node_suffix(ident: &Ident) -> Ident {
    let text = ident.unraw().to_string();
    match text.strip_suffix("Node") {
        Some(stem) if stem.starts_with(char::is_alphabetic) => Ident::new(stem, ident.span()),
        _ => ident.clone(),
    }
}

fn take_variant_options(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> Options {
    let mut take = |is_taken: fn(&Attribute) -> bool| -> Vec<Attribute> {
        let taken;
        (taken, *attributes) = attributes.drain(..).partition(is_taken);
        taken
    };
    for attribute in take(is_conditional_node) {
        let message = "a variant's options cannot depend on `cfg_attr`: declare the variant twice, \
                       each under its own `#[cfg(...)]`";
        errors.at(attribute, message);
    }
    let mut tokens = Vec::new();
    for attribute in take(|attribute| attribute.path().is_ident("node")) {
        tokens.extend(errors.keep(attribute.meta.require_list()).map(|list| list.tokens.clone()));
    }
    let options = Options::parse(quote::quote!(#(#tokens),*), errors);
    for name in options.given.iter().filter(|name| is_type_option(name)) {
        errors
            .at(name, format!("`{name}` describes the whole enum: put it in `#[matchable_node]`"));
    }
    options
}

/// Whether it is `#[cfg_attr(..., node(...))]`, which rustc resolves only after this macro.
fn is_conditional_node(attribute: &Attribute) -> bool {
    let Ok(list) = attribute.meta.require_list() else { return false };
    let trees: Vec<_> = list.tokens.clone().into_iter().collect();
    let is_node = |pair: &[_]| match pair {
        [TokenTree::Punct(comma), TokenTree::Ident(name)] => {
            comma.as_char() == ',' && name == "node"
        }
        _ => false,
    };
    list.path.is_ident("cfg_attr") && trees.windows(2).any(is_node)
}

/// Where `inputs(...)` is left out, the fields that hold `infer_inputs_of` are the inputs.
fn class(
    name: Ident,
    syntax: &Fields,
    options: &Options,
    infer_inputs_of: Option<&Type>,
    errors: &mut Errors,
) -> Class {
    let before = errors.count();
    let mut fields = FieldTable::new(&name, syntax, errors);
    let declared_inputs = options.inputs.as_ref().map(|inputs| fields.claim(&inputs.0));
    let unmatched = fields.claim(&options.edges.0);
    for index in fields.claim(&options.regions.0) {
        fields.fields[index].role = Role::Region;
    }
    for index in fields.claim(&options.data.0) {
        fields.fields[index].role = Role::Data { declared: true };
    }
    let mut edges = declared_inputs.unwrap_or_else(|| fields.unclaimed_ids(infer_inputs_of));
    let inputs = edges.len();
    edges.extend(unmatched);
    for (slot, &index) in edges.iter().enumerate() {
        fields.fields[index].role = Role::Edge { slot };
    }
    let inputs_are_known = !options.incomplete && fields.errors.count() == before;
    fields.set_access(&options.in_place.0, Access::InPlace);
    fields.set_access(&options.ignorable.0, Access::Ignorable);
    let view_of = options.view_of.as_ref().and_then(|member| Some(fields.edge(member)?.1));
    let mirror = fields.mirror(options);
    let fields = fields.fields;

    let mut name = options.name.clone().unwrap_or(name);
    if !name.unraw().to_string().starts_with(char::is_uppercase) {
        errors.at(&name, "a pattern name starts with a capital letter: set one with `name = ...`");
        // Other identifiers are built from this one, which `$crate` does not allow.
        name = Ident::new(name.unraw().to_string().trim_start_matches('$'), Span::call_site());
    }
    let id = options.id.as_ref().map(|id| parse_quote!(#id));
    let is_single = |&index: &usize| {
        let ty = &fields[index].syntax.ty;
        element(ty).is_none() || id.iter().chain(infer_inputs_of).any(|id| same_type(ty, id))
    };
    let not_single = edges[..inputs].iter().find(|index| !is_single(index));
    let can_swap = inputs == 2 && not_single.is_none();
    if inputs_are_known {
        check_swap(&name, options, inputs, not_single.map(|&index| &fields[index]), errors);
    }
    check_flags(options, errors);
    let terminator = options.terminator;
    Class {
        name,
        variant: None,
        cfgs: Default::default(),
        fields,
        edges,
        inputs,
        effect: effect(options),
        results: options.results.map_or(Some(usize::from(!terminator)), |results| results.0),
        view_of,
        commutative: (options.commutative && can_swap).then(|| options.span("commutative")),
        mirror: mirror.filter(|_| can_swap),
        shareable: options.shareable,
        terminator,
    }
}

fn effect(options: &Options) -> Effect {
    let in_place = !options.in_place.0.is_empty();
    if options.writes || options.terminator || in_place {
        Effect::Writes
    } else if options.reads {
        Effect::Reads
    } else {
        Effect::Pure
    }
}

fn given<'a>(options: &'a Options, name: &str) -> Option<&'a Ident> {
    options.given.iter().find(|option| *option == name)
}

fn check_swap(
    name: &Ident,
    options: &Options,
    inputs: usize,
    not_single: Option<&Field>,
    errors: &mut Errors,
) {
    let Some(option) = given(options, "commutative").or(given(options, "mirror")) else { return };
    if inputs != 2 {
        errors
            .at(option, format!("`{option}` needs exactly two inputs, but `{name}` has {inputs}"));
    } else if let Some(field) = not_single.map(Field::name) {
        errors.at(
            option,
            format!("`{option}` swaps two single inputs, but `{field}` is a list or optional"),
        );
    }
}

fn check_flags(options: &Options, errors: &mut Errors) {
    const SHARED: &str = "a shared node may be computed more than once, so it must be pure";
    const WRITES: &str = "a node that writes may read as well, so drop `reads`";
    let conflicts = [
        ("reads", "writes", WRITES),
        ("reads", "terminator", WRITES),
        ("reads", "in_place", WRITES),
        ("shareable", "reads", SHARED),
        ("shareable", "writes", SHARED),
        ("shareable", "terminator", SHARED),
        ("shareable", "in_place", SHARED),
        ("commutative", "mirror", "a symmetric condition is its own mirror, so drop `commutative`"),
    ];
    let conflict = conflicts.iter().find_map(|(first, second, reason)| {
        given(options, second)?;
        Some((given(options, first)?, format!("`{first}` contradicts `{second}`: {reason}")))
    });
    if let Some((option, message)) = conflict {
        errors.at(option, message);
    }
    if let (Some(option), None) = (given(options, "mirror_with"), &options.mirror) {
        errors.at(option, "`mirror_with` needs `mirror = ...` to name the condition's field");
    }
}

struct FieldTable<'a> {
    owner: String,
    fields: Vec<Field>,
    claimed: Vec<bool>,
    errors: &'a mut Errors,
}

impl<'a> FieldTable<'a> {
    fn new(owner: &Ident, syntax: &Fields, errors: &'a mut Errors) -> Self {
        let mut fields = Vec::new();
        for (field, member) in syntax.iter().zip(syntax.members()) {
            let cfgs = cfgs(&field.attrs);
            if !cfgs.is_empty() {
                errors.at(cfgs, "a node's fields cannot depend on `cfg`: declare the node twice");
            }
            let role = Role::Data { declared: false };
            fields.push(Field {
                index: fields.len(),
                member,
                syntax: field.clone(),
                role,
                access: Access::ReadOnly,
            });
        }
        Self { owner: owner.to_string(), claimed: vec![false; fields.len()], fields, errors }
    }

    fn find(&mut self, member: &Member) -> Option<usize> {
        let name = member_name(member);
        let names: Vec<String> = self.fields.iter().map(Field::name).collect();
        let found = names.iter().position(|other| *other == name);
        if found.is_none() {
            let help = match nearest(&name, names.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("its fields are {}", listed(&names)),
            };
            self.errors.at(member, format!("`{}` has no field `{name}`; {help}", self.owner));
        }
        found
    }

    fn claim(&mut self, members: &[Member]) -> Vec<usize> {
        let mut indices = Vec::new();
        for member in members {
            let Some(index) = self.find(member) else { continue };
            if std::mem::replace(&mut self.claimed[index], true) {
                let name = member_name(member);
                self.errors.at(member, format!("`{name}` is listed twice: a field has one role"));
            } else {
                indices.push(index);
            }
        }
        indices
    }

    fn unclaimed_ids(&self, id: Option<&Type>) -> Vec<usize> {
        let holds_id =
            |field: &Field| id.is_some_and(|id| same_type(innermost(&field.syntax.ty), id));
        (0..self.fields.len()).filter(|&i| !self.claimed[i] && holds_id(&self.fields[i])).collect()
    }

    /// The index and slot of a field that must hold edges.
    fn edge(&mut self, member: &Member) -> Option<(usize, usize)> {
        let index = self.find(member)?;
        let Role::Edge { slot } = self.fields[index].role else {
            let name = member_name(member);
            self.errors.at(member, format!("`{name}` is not an edge: list it in `inputs(...)`"));
            return None;
        };
        Some((index, slot))
    }

    fn set_access(&mut self, members: &[Member], access: Access) {
        for member in members {
            let Some((index, _)) = self.edge(member) else { continue };
            if std::mem::replace(&mut self.fields[index].access, access) != Access::ReadOnly {
                let name = member_name(member);
                self.errors.at(member, format!("`{name}` is listed twice: an edge has one access"));
            }
        }
    }

    fn mirror(&mut self, options: &Options) -> Option<Mirror> {
        let member = options.mirror.as_ref()?;
        let field = self.find(member)?;
        if !matches!(self.fields[field].role, Role::Data { .. }) {
            self.errors.at(member, "`mirror` names the data field that holds the condition");
            return None;
        }
        Some(Mirror { field, with: options.mirror_with.clone() })
    }
}

/// The span of an option that swaps the two inputs.
pub fn swap_span(class: &Class) -> Option<Span> {
    class.commutative.or(class.mirror.as_ref().map(|_| class.name.span()))
}
