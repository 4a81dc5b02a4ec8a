//! Reads graphs, regions and blocks. Open regions are kept on a stack, so nothing recurses.

use std::str::FromStr;

use match_runtime::reflect::{Data, Schema};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lex::{Kind, Lexer, Parsed, Token};
use super::open_node::OpenNode;
use super::{MAX_REGION_DEPTH, ParseError, ParseErrorKind, VERSION};
use crate::fragment::{Fragment, Item};
use crate::{BlockId, Graph, NodeId, RegionId, Type};

impl Graph {
    /// Reads a text that holds one graph. The graph may still fail [`Graph::verify`].
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let mut lexer = Lexer::new(text);
        let graph = Parser::graph(&mut lexer)?;
        lexer.take(Kind::End, "the end of the text (`parse_all` reads several graphs)")?;
        Ok(graph)
    }

    /// Reads a text that holds any number of graphs, one after another.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, ParseError> {
        let (mut lexer, mut graphs) = (Lexer::new(text), Vec::new());
        while lexer.token.kind != Kind::End {
            graphs.push(Parser::graph(&mut lexer)?);
        }
        Ok(graphs)
    }
}

impl FromStr for Graph {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text)
    }
}

/// Numbers the names of values and blocks as they are met, which may be before they are defined.
#[derive(Default)]
pub struct Names<'t> {
    numbers: FxHashMap<&'t str, usize>,
    /// For each number: the first use of its name, until that is defined.
    undefined: Vec<Option<Token<'t>>>,
}

impl<'t> Names<'t> {
    fn number(&mut self, name: Token<'t>) -> usize {
        *self.numbers.entry(name.text).or_insert_with(|| {
            self.undefined.push(Some(name));
            self.undefined.len() - 1
        })
    }

    fn define(&mut self, lexer: &Lexer<'t>, name: Token<'t>) -> Parsed<usize> {
        let number = self.number(name);
        self.undefined[number].take().map(|_| number).ok_or_else(|| {
            lexer.error(
                name,
                ParseErrorKind::Duplicate,
                format!("`{}` is defined twice", name.text),
            )
        })
    }

    pub fn unnamed(&mut self) -> NodeId {
        self.undefined.push(None);
        NodeId::from_index(self.undefined.len() - 1)
    }

    pub fn value(&mut self, lexer: &mut Lexer<'t>) -> Parsed<NodeId> {
        Ok(NodeId::from_index(self.number(lexer.take(Kind::Value, "a value such as `%1`")?)))
    }

    pub fn block(&mut self, lexer: &mut Lexer<'t>) -> Parsed<BlockId> {
        Ok(BlockId::from_index(self.number(lexer.take(Kind::Block, "a block such as `^1`")?)))
    }
}

struct OpenRegion<'t> {
    id: RegionId,
    has_block: bool,
    owner: Option<OpenNode<'t>>,
}

pub struct Parser<'t> {
    pub lexer: Lexer<'t>,
    pub names: Names<'t>,
    pub classes: FxHashMap<&'t str, &'static Schema>,
    pub fragment: Fragment,
    /// Where each of the fragment's ordering edges names its first node.
    pub ordering_tokens: Vec<Token<'t>>,
    open: Vec<OpenRegion<'t>>,
}

impl<'t> Parser<'t> {
    fn graph(lexer: &mut Lexer<'t>) -> Parsed<Graph> {
        let start = lexer.token;
        let name = header(lexer)?;
        let mut parser = Self {
            lexer: *lexer,
            names: Names::default(),
            classes: FxHashMap::default(),
            fragment: Fragment::default(),
            ordering_tokens: Vec::new(),
            open: Vec::new(),
        };
        parser.begin_region(None)?;
        while !parser.open.is_empty() {
            parser.statement()?;
        }
        parser.check_names()?;
        *lexer = parser.lexer;
        let graph = parser.fragment.into_graph(name);
        graph.map_err(|error| lexer.error(start, ParseErrorKind::Limit, error))
    }

    /// The id that the next region gets.
    pub fn next_region(&self) -> RegionId {
        RegionId::from_index(self.fragment.items.len())
    }

    pub fn begin_region(&mut self, owner: Option<OpenNode<'t>>) -> Parsed<()> {
        if self.open.len() > MAX_REGION_DEPTH {
            let message = format!("regions nest more than {MAX_REGION_DEPTH} deep");
            return Err(self.lexer.error(self.lexer.token, ParseErrorKind::Limit, message));
        }
        self.lexer.expect("{")?;
        let id = self.next_region();
        self.fragment.items.push(Item::BeginRegion(id));
        self.open.push(OpenRegion { id, has_block: false, owner });
        Ok(())
    }

    fn statement(&mut self) -> Parsed<()> {
        let has_block = self.open.last().is_some_and(|region| region.has_block);
        match (self.lexer.token.kind, self.lexer.token.text) {
            (Kind::Block, _) => self.block(),
            (_, "}" | "yield") => self.end_region(),
            (Kind::Value | Kind::Word, _) if has_block => self.node(),
            _ if has_block => Err(self.lexer.unexpected("a node, a block, `yield` or `}`")),
            _ => Err(self.lexer.unexpected("a block such as `^0:`")),
        }
    }

    fn end_region(&mut self) -> Parsed<()> {
        let mut results = Vec::new();
        if self.lexer.eat("yield") {
            self.lexer.expect("[")?;
            results = self.lexer.list("]", |lexer| self.names.value(lexer))?;
        }
        self.lexer.expect("}")?;
        let Some(OpenRegion { id, owner, .. }) = self.open.pop() else { return Ok(()) };
        self.fragment.items.push(Item::EndRegion(id, results));
        owner.map_or(Ok(()), |owner| self.node_tail(owner))
    }

    fn block(&mut self) -> Parsed<()> {
        let name = self.lexer.advance();
        let block = BlockId::from_index(self.names.define(&self.lexer, name)?);
        let mut parameters = Vec::new();
        let mut goes_on = self.lexer.eat("(") && !self.lexer.eat(")");
        while goes_on {
            parameters.push((self.definition()?, self.parameter_type()?));
            goes_on = self.lexer.list_goes_on(")")?;
        }
        self.lexer.expect(":")?;
        self.fragment.items.push(Item::Block(block, parameters));
        self.open.last_mut().into_iter().for_each(|region| region.has_block = true);
        Ok(())
    }

    fn parameter_type(&mut self) -> Parsed<Type> {
        self.lexer.expect(":")?;
        let token = self.lexer.token;
        let ty = Type::from_literal(&self.lexer.literal(0)?);
        ty.map_err(|mismatch| self.lexer.error(token, ParseErrorKind::Syntax, mismatch))
    }

    /// A value's name where it is defined, with its label if it has one.
    pub fn definition(&mut self) -> Parsed<NodeId> {
        let name = self.lexer.take(Kind::Value, "a value such as `%1`")?;
        let id = NodeId::from_index(self.names.define(&self.lexer, name)?);
        self.fragment.labels.extend(self.lexer.string()?.map(|label| (id, label)));
        Ok(id)
    }

    fn check_names(&self) -> Parsed<()> {
        let undefined = |name: Token<'_>, what| {
            Err(self.lexer.error(
                name,
                ParseErrorKind::Undefined,
                format!("`{}` {what}", name.text),
            ))
        };
        if let Some(&name) = self.names.undefined.iter().flatten().next() {
            return undefined(name, "is not defined in this graph");
        }
        let nodes = self.fragment.items.iter().filter_map(|item| match item {
            Item::Node { ids, .. } if !self.ordering_tokens.is_empty() => Some(ids[0]),
            _ => None,
        });
        let nodes: FxHashSet<NodeId> = nodes.collect();
        match self.fragment.orderings.iter().position(|(first, _)| !nodes.contains(first)) {
            Some(index) => undefined(self.ordering_tokens[index], "is no node, as `after` needs"),
            None => Ok(()),
        }
    }
}

/// Reads `graph v1 "name"`, and gives the name.
fn header(lexer: &mut Lexer<'_>) -> Parsed<String> {
    lexer.expect("graph")?;
    let version = lexer.take(Kind::Word, "the format's version, `v1`")?;
    if version.text != VERSION {
        let message = format!("this library reads format `{VERSION}`, not `{:.40}`", version.text);
        return Err(lexer.error(version, ParseErrorKind::UnsupportedVersion, message));
    }
    Ok(lexer.string()?.unwrap_or_default())
}
