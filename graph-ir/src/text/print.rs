//! Writes a graph as text. Each statement is a document of its own, so that no document is as
//! large or as deep as the graph.

use std::cell::{OnceCell, RefCell};
use std::fmt::{self, Display};

use match_runtime::reflect::{Literal, Reflect};
use match_runtime::{Effect, FieldKind, NodeClass};
use pretty::{Arena, DocAllocator, DocBuilder};
use rustc_hash::FxHashMap;

use super::class_name::spelling;
use super::lex::is_identifier;
use super::literal::spell_float;
use super::{MAX_LITERAL_DEPTH, MAX_REGION_DEPTH, PrintError, VERSION};
use crate::graph::WalkEvent;
use crate::{BlockId, Graph, NodeId, RegionId, Type};

const INDENT: usize = 2;
const DEFAULT_WIDTH: usize = 100;

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

impl Graph {
    /// The graph as text that [`Graph::parse`] reads back, with lists broken to fit `width`.
    ///
    /// The round trip holds for a graph that [verifies](Graph::verify). A broken one is still
    /// written, so that it can be looked at, but a dangling edge gives text that does not parse.
    ///
    /// `Display` gives the same text at a width of 100. It never fails, and writes `?` for what it
    /// cannot spell.
    pub fn to_text(&self, width: usize) -> Result<String, PrintError> {
        if self.nests_too_deep() {
            return Err(PrintError::TooDeep);
        }
        let (printer, mut text) = (Printer::new(self), String::new());
        // Writing to a `String` cannot fail.
        printer.write(width, &mut text).ok();
        printer.failure.into_inner().map_or(Ok(text), Err)
    }

    /// Asked before printing, since indentation makes deep text many times as large as its graph.
    fn nests_too_deep(&self) -> bool {
        // The graph's own region does not count.
        let mut open = 0;
        self.walk(self.root()).any(|event| {
            open += usize::from(matches!(event, WalkEvent::BeginRegion(_)));
            open -= usize::from(matches!(event, WalkEvent::EndRegion(_)));
            open > MAX_REGION_DEPTH + 1
        })
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::new(self).write(DEFAULT_WIDTH, f)
    }
}

/// A node's data fields, each as `name: value` on one line.
pub fn summary(graph: &Graph, node: &dyn Reflect) -> Vec<String> {
    let (printer, arena) = (Printer::new(graph), Arena::new());
    let fields = Layout { printer: &printer, arena: &arena }.data_fields(node);
    fields.map(|field| field.pretty(usize::MAX / 2).to_string()).collect()
}

struct Printer<'g> {
    graph: &'g Graph,
    class_names: RefCell<FxHashMap<&'static NodeClass, &'static str>>,
    /// The first thing that could not be spelled.
    failure: OnceCell<PrintError>,
}

impl<'g> Printer<'g> {
    fn new(graph: &'g Graph) -> Self {
        Self { graph, class_names: RefCell::default(), failure: OnceCell::new() }
    }

    fn fail(&self, error: impl Into<PrintError>) -> &'static str {
        self.failure.get_or_init(|| error.into());
        "?"
    }

    fn write(&self, width: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        // For each node whose regions are open: the field names of those that are still to come.
        let mut owners: Vec<std::vec::IntoIter<&str>> = Vec::new();
        for step in self.graph.walk(self.graph.root()) {
            let arena = Arena::new();
            let layout = Layout { printer: self, arena: &arena };
            let level = 2 * owners.len().min(MAX_REGION_DEPTH);
            let (level, line) = match step {
                WalkEvent::BeginRegion(region) if region == self.graph.root() => {
                    (0, layout.header())
                }
                WalkEvent::Block(block) => (level + 1, layout.block(block)),
                WalkEvent::Node(node) => {
                    let regions = self.graph.owned_regions(node).map(|(field, _)| field.name());
                    let mut regions = regions.collect::<Vec<_>>().into_iter();
                    let first = regions.next();
                    owners.extend(first.map(|_| regions));
                    (level + 2, layout.node(node).append(layout.opening(first)))
                }
                WalkEvent::EndRegion(region) => {
                    let next = owners.last_mut().and_then(Iterator::next);
                    if next.is_none() {
                        owners.pop();
                    }
                    (level, layout.closing(region).append(layout.opening(next)))
                }
                WalkEvent::BeginRegion(_) | WalkEvent::EndNode(_) => continue,
            };
            let indent = level * INDENT;
            let line = arena.text(" ".repeat(indent)).append(line.nest(indent as isize));
            line.render_fmt(width.min(usize::MAX / 2), out)?;
            out.write_char('\n')?;
        }
        Ok(())
    }

    fn class_name(&self, node: &dyn Reflect) -> &'static str {
        let schema = node.schema();
        self.class_names.borrow_mut().entry(schema.class()).or_insert_with(|| {
            spelling(schema).unwrap_or_else(|| {
                self.fail(PrintError::AmbiguousClass(schema.path()));
                schema.path()
            })
        })
    }
}

#[derive(Clone, Copy)]
struct Layout<'a, 'p> {
    printer: &'p Printer<'p>,
    arena: &'a Arena<'a>,
}

impl<'a> Layout<'a, '_> {
    fn text(self, text: impl Display) -> Doc<'a> {
        self.arena.text(text.to_string())
    }

    fn bracketed(self, open: &'static str, inside: Doc<'a>, close: &'static str) -> Doc<'a> {
        let inside = self.arena.line_().append(inside).nest(INDENT as isize);
        self.arena.text(open).append(inside).append(self.arena.line_()).append(close).group()
    }

    /// On one line, or with one item a line.
    fn arguments(self, items: impl IntoIterator<Item = Doc<'a>>) -> Doc<'a> {
        let comma = self.arena.text(",").append(self.arena.line());
        self.bracketed("(", self.arena.intersperse(items, comma), ")")
    }

    /// With as many items on each line as fit.
    fn filled(self, items: impl IntoIterator<Item = Doc<'a>>) -> Doc<'a> {
        self.arena.intersperse(items, self.arena.text(",").append(self.arena.softline()))
    }

    fn list(self, items: impl IntoIterator<Item = Doc<'a>>) -> Doc<'a> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            self.text("[]")
        } else {
            self.bracketed("[", self.filled(items), "]")
        }
    }

    fn ids(self, ids: impl Iterator<Item = impl Display>) -> Doc<'a> {
        self.list(ids.map(|id| self.text(id)))
    }

    fn header(self) -> Doc<'a> {
        match self.printer.graph.name() {
            "" => self.text(format_args!("graph {VERSION} {{")),
            name => self.text(format_args!("graph {VERSION} {name:?} {{")),
        }
    }

    fn opening(self, field: Option<&str>) -> Doc<'a> {
        field.map_or(self.arena.nil(), |field| self.text(format_args!(" {field} {{")))
    }

    fn closing(self, region: RegionId) -> Doc<'a> {
        let results = self.printer.graph.region_results(region);
        if results.len() == 0 {
            return self.text("}");
        }
        let results = self.text("yield ").append(self.ids(results)).nest(2 * INDENT as isize);
        self.text(" ".repeat(2 * INDENT)).append(results).append(self.arena.hardline()).append("}")
    }

    fn definition(self, id: NodeId) -> Doc<'a> {
        match self.printer.graph.label(id) {
            Some(label) => self.text(format_args!("{id} {label:?}")),
            None => self.text(id),
        }
    }

    fn block(self, block: BlockId) -> Doc<'a> {
        let graph = self.printer.graph;
        let parameters = graph.parameters(block).iter().map(|&id| {
            let ty = graph.type_of(id).unwrap_or(Type::Opaque);
            self.definition(id).append(": ").append(self.text(ty))
        });
        let list =
            (parameters.len() > 0).then(|| self.bracketed("(", self.filled(parameters), ")"));
        self.text(block).append(list).append(":")
    }

    fn node(self, id: NodeId) -> Doc<'a> {
        let graph = self.printer.graph;
        let Some(node) = graph.reflect(id) else { return self.arena.nil() };
        let fields = node.schema().class().fields();
        let slots =
            (0..).map_while(|slot| fields.iter().position(|field| field.slot() == Some(slot)));
        let edges = slots.map(|field| self.id_field::<NodeId>(node, field));
        let mut arguments = edges.chain(self.data_fields(node)).peekable();
        let arguments =
            if arguments.peek().is_some() { self.arguments(arguments) } else { self.text("()") };
        let effect = graph.raised_effect(id).map(|effect| match effect {
            Effect::Reads => " reads",
            _ => " writes",
        });
        let after = graph.ordered_before(id).next();
        let after = after.map(|_| self.text(" after ").append(self.ids(graph.ordered_before(id))));
        let names = self.filled(graph.ids_of(id).map(|id| self.definition(id)));
        let call = self.text(" = ").append(self.printer.class_name(node)).append(arguments);
        names.append(call).append(effect).append(after)
    }

    fn id_field<T: Display + 'static>(self, node: &dyn Reflect, field: usize) -> Doc<'a> {
        match node.schema().require::<T>(field) {
            Err(error) => self.text(self.printer.fail(error)),
            Ok(()) if node.schema().is_list(field) => self.ids(node.items::<T>(field)),
            Ok(()) => self.arena.concat(node.items::<T>(field).map(|id| self.text(id))),
        }
    }

    fn data_fields(self, node: &dyn Reflect) -> impl Iterator<Item = Doc<'a>> {
        let fields = node.schema().class().fields().iter().enumerate();
        fields.filter(|(_, field)| field.kind() == FieldKind::Data).map(move |(index, field)| {
            let value = match node.literal(index) {
                Ok(literal) => self.literal(&literal, 0),
                Err(_) if node.schema().holds::<BlockId>(index) => {
                    self.id_field::<BlockId>(node, index)
                }
                Err(error) => self.text(self.printer.fail(error)),
            };
            self.arena.text(field.name()).append(": ").append(value)
        })
    }

    fn name(self, name: &str) -> Doc<'a> {
        if is_identifier(name) {
            return self.text(name);
        }
        self.text(self.printer.fail(PrintError::BadName(name.to_owned())))
    }

    fn literal(self, literal: &Literal, depth: usize) -> Doc<'a> {
        let inner = |literal| self.literal(literal, depth + 1);
        match literal {
            _ if depth > MAX_LITERAL_DEPTH => self.text(self.printer.fail(PrintError::TooDeep)),
            Literal::List(items) => self.list(items.iter().map(inner)),
            Literal::Record(name, fields) if fields.is_empty() => self.name(name),
            Literal::Record(name, fields) => {
                let fields = fields.iter().map(|(name, value)| match name {
                    Some(name) => self.name(name).append(": ").append(inner(value)),
                    None => inner(value),
                });
                self.name(name).append(self.arguments(fields))
            }
            scalar => self.scalar(scalar),
        }
    }

    fn scalar(self, literal: &Literal) -> Doc<'a> {
        self.arena.text(match *literal {
            Literal::Bool(value) => value.to_string(),
            Literal::Int { negative: true, magnitude } => format!("-{magnitude}"),
            Literal::Int { magnitude, .. } => magnitude.to_string(),
            Literal::F32(bits) => {
                let value = f32::from_bits(bits);
                spell_float(value, value.is_nan().then_some(bits.into()), "f32")
            }
            Literal::F64(bits) => {
                let value = f64::from_bits(bits);
                spell_float(value, value.is_nan().then_some(bits), "f64")
            }
            Literal::Text(ref text) => format!("{text:?}"),
            _ => self.printer.fail(PrintError::BadName(format!("{literal:?}"))).to_owned(),
        })
    }
}
