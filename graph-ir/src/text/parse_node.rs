//! Reads one node, guided by its class.

use std::fmt::Display;

use match_runtime::reflect::Schema;
use match_runtime::{Effect, Field, FieldKind};

use super::class_name::candidates;
use super::lex::{Kind, Lexer, Parsed, Token};
use super::open_node::OpenNode;
use super::parse::Parser;
use super::{ParseError, ParseErrorKind};
use crate::fragment::Item;
use crate::{BlockId, Graph, NodeId, RegionId};

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// One item, or a list of them in square brackets.
fn items<'t, T>(
    lexer: &mut Lexer<'t>,
    is_list: bool,
    mut item: impl FnMut(&mut Lexer<'t>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    if !is_list {
        return Ok(vec![item(lexer)?]);
    }
    lexer.expect("[")?;
    lexer.list("]", item)
}

impl<'t> Parser<'t> {
    fn wrong(&self, at: Token<'_>, message: impl Display) -> ParseError {
        self.lexer.error(at, ParseErrorKind::WrongFields, message)
    }

    pub fn node(&mut self) -> Parsed<()> {
        let mut ids = Vec::new();
        let mut goes_on = self.lexer.token.kind == Kind::Value;
        while goes_on {
            ids.push(self.definition()?);
            goes_on = self.lexer.list_goes_on("=")?;
        }
        let name = self.lexer.take(Kind::Word, "the name of a node class")?;
        let schema = self.class(name)?;
        let (draft, regions, after) = (schema.draft(), Vec::new(), Vec::new());
        let mut node = OpenNode { name, schema, draft, ids, regions, raised: None, after };
        self.arguments(&mut node)?;
        self.node_tail(node)
    }

    fn class(&mut self, name: Token<'t>) -> Parsed<&'static Schema> {
        if let Some(schema) = self.classes.get(name.text) {
            return Ok(schema);
        }
        let message = match candidates(name.text)[..] {
            [schema] => return Ok(self.classes.entry(name.text).or_insert(schema)),
            [] => unknown_class(name.text),
            ref several => {
                let paths = listed(several.iter().map(|schema| schema.path()));
                format!("several node classes are called `{}`: write one of {paths}", name.text)
            }
        };
        Err(self.lexer.error(name, ParseErrorKind::UnknownClass, message))
    }

    /// Edges by position, in slot order; data by name, in any order.
    fn arguments(&mut self, node: &mut OpenNode<'t>) -> Parsed<()> {
        let (mut slot, mut given) = (0, Vec::new());
        self.lexer.expect("(")?;
        let mut goes_on = !self.lexer.eat(")");
        while goes_on {
            if self.lexer.at_field(":") {
                self.data(node, &mut given)?;
            } else {
                self.edges(node, slot)?;
                slot += 1;
            }
            goes_on = self.lexer.list_goes_on(")")?;
        }
        let is_complete = slot == node.schema.class().edges().len();
        if is_complete { Ok(()) } else { Err(self.wrong_arity(node, node.name, slot)) }
    }

    fn wrong_arity(&self, node: &OpenNode<'_>, at: Token<'_>, found: impl Display) -> ParseError {
        let edges = node.schema.class().edges();
        let (class, names) = (node.name.text, listed(edges.iter().map(Field::name)));
        self.wrong(at, format!("`{class}` takes {} input(s) ({names}), not {found}", edges.len()))
    }

    fn edges(&mut self, node: &mut OpenNode<'t>, slot: usize) -> Parsed<()> {
        let at = self.lexer.token;
        if at.kind != Kind::Value && at.text != "[" {
            return Err(self
                .lexer
                .unexpected("an input such as `%1`, or a field such as `ty: i32`"));
        }
        let Some((index, _)) = node.fields().find(|(_, field)| field.slot() == Some(slot)) else {
            return Err(self.wrong_arity(node, at, "more"));
        };
        node.schema.require::<NodeId>(index).map_err(|error| self.wrong(at, error))?;
        let ids =
            items(&mut self.lexer, node.schema.is_list(index), |lexer| self.names.value(lexer))?;
        node.draft.set_items(index, ids).map_err(|error| self.wrong(at, error))
    }

    fn data(&mut self, node: &mut OpenNode<'t>, given: &mut Vec<usize>) -> Parsed<()> {
        let name = self.lexer.advance();
        let index = self.field(node, name, FieldKind::Data)?;
        if given.contains(&index) {
            let message = format!("field `{}` is given twice", name.text);
            return Err(self.lexer.error(name, ParseErrorKind::Duplicate, message));
        }
        given.push(index);
        self.lexer.expect(":")?;
        let at = self.lexer.token;
        let outcome = if node.schema.holds::<BlockId>(index) {
            let is_list = node.schema.is_list(index);
            let blocks = items(&mut self.lexer, is_list, |lexer| self.names.block(lexer))?;
            node.draft.set_items(index, blocks)
        } else {
            node.draft.set_literal(index, &self.lexer.literal(0)?)
        };
        outcome.map_err(|error| self.wrong(at, error))
    }

    fn field(&self, node: &OpenNode<'_>, name: Token<'_>, kind: FieldKind) -> Parsed<usize> {
        let fields = || node.fields().filter(|(_, field)| field.kind() == kind);
        let found = fields().find(|(_, field)| field.name() == name.text);
        found.map(|(index, _)| index).ok_or_else(|| {
            let what = if kind == FieldKind::Region { "region" } else { "data field" };
            let (class, known) = (node.name.text, listed(fields().map(|(_, field)| field.name())));
            self.wrong(name, format!("`{class}` has no {what} `{:.40}`; it has {known}", name.text))
        })
    }

    /// Reads what follows the arguments, up to the node's end or the start of its next region.
    pub fn node_tail(&mut self, mut node: OpenNode<'t>) -> Parsed<()> {
        loop {
            if self.lexer.at_field("{") {
                let name = self.lexer.advance();
                node.regions
                    .push((self.field(&node, name, FieldKind::Region)?, self.next_region()));
                return self.begin_region(Some(node));
            } else if self.lexer.eat("reads") {
                node.raised = node.raised.max(Some(Effect::Reads));
            } else if self.lexer.eat("writes") {
                node.raised = Some(Effect::Writes);
            } else if self.lexer.eat("after") {
                let first = |lexer: &mut Lexer<'t>| Ok((lexer.token, self.names.value(lexer)?));
                node.after.extend(items(&mut self.lexer, true, first)?);
            } else {
                return self.finish_node(node);
            }
        }
    }

    fn finish_node(&mut self, mut open: OpenNode<'t>) -> Parsed<()> {
        let name = open.name;
        for (index, field) in open.fields().filter(|(_, field)| field.kind() == FieldKind::Region) {
            let own = open.regions.iter().filter(|(of, _)| *of == index);
            let regions: Vec<RegionId> = own.map(|&(_, region)| region).collect();
            if regions.len() != 1 && !open.schema.is_list(index) {
                let (class, field) = (name.text, field.name());
                return Err(self.wrong(name, format!("`{class}` needs one `{field} {{ ... }}`")));
            }
            open.draft.set_items(index, regions).map_err(|error| self.wrong(name, error))?;
        }
        let OpenNode { draft, mut ids, raised, after, .. } = open;
        let node = draft.finish().map_err(|error| self.wrong(name, error))?;
        let needed = Graph::ids_needed(&*node);
        if ids.is_empty() {
            ids.resize_with(needed, || self.names.unnamed());
        } else if ids.len() != needed {
            let message = format!("this `{}` takes {needed} name(s), not {}", name.text, ids.len());
            return Err(self.wrong(name, message));
        }
        for (token, first) in after {
            self.ordering_tokens.push(token);
            self.fragment.orderings.push((first, ids[0]));
        }
        self.fragment.items.push(Item::Node { ids, node, raised });
        Ok(())
    }
}

fn unknown_class(name: &str) -> String {
    let name = format!("{name:.80}");
    let distances = Schema::all().iter().map(|schema| schema.class().name());
    match distances.map(|known| (strsim::osa_distance(&name, known), known)).min() {
        Some((distance, near)) if distance <= name.len() / 3 + 1 => {
            format!("no node class `{name}` is linked into this program; did you mean `{near}`?")
        }
        _ => format!("no node class `{name}` is linked into this program"),
    }
}
