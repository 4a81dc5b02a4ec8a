//! Pictures, in Graphviz's DOT language.

use std::fmt::{self, Display, Write};

use match_runtime::{Access, Effect, FieldKind, Match};
use rustc_hash::FxHashMap;

use crate::graph::WalkEvent;
use crate::text::summary;
use crate::{BlockId, Graph, Input, NodeId, RegionId};

/// One picture of any number of graphs. `Display` gives its DOT text.
///
/// Graphs, regions and blocks are clusters. Data edges are solid, and red where the value is
/// overwritten; control edges are blue; ordering edges are dashed. Nodes with effects are yellow.
#[derive(Clone, Debug, Default)]
pub struct Dot {
    body: String,
    graphs: usize,
}

impl Dot {
    /// An empty picture.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws a graph.
    pub fn add(&mut self, graph: &Graph) -> &mut Self {
        self.add_grouped(graph, None::<(&str, [NodeId; 0])>)
    }

    /// Draws a graph, with a frame around each match under the name of its rule's method.
    pub fn add_matches<'g>(
        &mut self,
        graph: &'g Graph,
        matches: impl IntoIterator<Item = Match<'g, Graph>>,
    ) -> &mut Self {
        let groups = matches.into_iter().map(|found| (found.rule().method(), found.nodes()));
        self.add_grouped(graph, groups)
    }

    /// Draws a graph, with a named frame around each group of nodes.
    ///
    /// A group lists its root first. Any other node stays outside if it is in another group too,
    /// as a shared constant is, or in another block.
    pub fn add_grouped<N: Display, G: IntoIterator<Item = NodeId>>(
        &mut self,
        graph: &Graph,
        groups: impl IntoIterator<Item = (N, G)>,
    ) -> &mut Self {
        let groups =
            groups.into_iter().map(|(name, nodes)| (name.to_string(), Vec::from_iter(nodes)));
        let groups = Groups::new(graph, groups.collect());
        let mut drawing = Drawing { graph, number: self.graphs, groups, out: &mut self.body };
        // Writing to a `String` cannot fail.
        drawing.draw().ok();
        self.graphs += 1;
        self
    }
}

impl Display for Dot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let font = "fontname=\"sans-serif\" fontsize=11";
        // Without `newrank`, Graphviz fails to rank some clusters that have loops between them.
        writeln!(
            f,
            "digraph {{\ngraph [{font} labeljust=l newrank=true]\nedge [{font} arrowsize=0.7]"
        )?;
        writeln!(f, "node [{font} shape=box style=filled fillcolor=white height=0.3]")?;
        writeln!(f, "{}}}", self.body)
    }
}

impl Graph {
    /// A picture of this graph alone. See [`Dot`].
    pub fn to_dot(&self) -> String {
        Dot::new().add(self).to_string()
    }
}

/// Lines of text as a DOT string that shows them as they are, cut short where they are long.
fn quoted(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const LONGEST: usize = 60;
    let escape = |(index, c): (usize, char)| match c {
        _ if index == LONGEST => "…".to_owned(),
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".to_owned(),
        // With the controls, these two are all that XML, and so SVG, forbids.
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            c.escape_debug().to_string().replace('\\', "\\\\")
        }
        _ => c.to_string(),
    };
    let line = |line: &str| line.chars().take(LONGEST + 1).enumerate().map(escape).collect();
    let lines: Vec<String> = lines.into_iter().map(|text| line(text.as_ref())).collect();
    format!("\"{}\"", lines.join("\\n"))
}

/// DOT lets a node be in one cluster only, so groups are made disjoint.
struct Groups {
    /// The name and the further members of the group at each root.
    by_root: FxHashMap<NodeId, (String, Vec<NodeId>)>,
    /// The root of the only group that each further member is in.
    roots: FxHashMap<NodeId, Option<NodeId>>,
}

impl Groups {
    fn new(graph: &Graph, groups: Vec<(String, Vec<NodeId>)>) -> Self {
        let (mut by_root, mut roots) = (FxHashMap::default(), FxHashMap::default());
        for (name, mut nodes) in groups {
            nodes.retain(|&node| graph.class(node).is_some());
            let Some((&root, members)) = nodes.split_first() else { continue };
            for &member in members {
                let own = (graph.block_of(member) == graph.block_of(root)).then_some(root);
                let known = roots.entry(member).or_insert(own);
                *known = known.filter(|&known| known == root);
            }
            let group = by_root.entry(root).or_insert((name, Vec::new()));
            group.1.extend(members);
        }
        roots.retain(|member, root| root.is_some() && !by_root.contains_key(member));
        for (_, members) in by_root.values_mut() {
            members.retain(|member| roots.contains_key(member));
            members.sort_unstable();
            members.dedup();
        }
        Self { by_root, roots }
    }
}

struct Drawing<'a> {
    graph: &'a Graph,
    /// Keeps the names of this graph's nodes apart from those of others.
    number: usize,
    groups: Groups,
    out: &'a mut String,
}

impl Drawing<'_> {
    fn value(&self, id: NodeId) -> String {
        format!("g{}v{}", self.number, self.graph.producer(id).unwrap_or(id).index())
    }

    fn block(&self, block: BlockId) -> String {
        format!("g{}b{}", self.number, block.index())
    }

    fn region(&self, region: RegionId) -> String {
        format!("g{}r{}", self.number, region.index())
    }

    /// Edges come last, since naming a node inside a cluster would pull it into that cluster.
    fn draw(&mut self) -> fmt::Result {
        let graph = self.graph;
        let mut region_names = FxHashMap::from_iter([(graph.root(), graph.name())]);
        let mut open_blocks = Vec::new();
        for step in graph.walk(graph.root()) {
            match step {
                WalkEvent::BeginRegion(region) => {
                    self.begin_cluster(
                        &self.region(region),
                        region_names[&region],
                        "style=solid color=black",
                    )?;
                    open_blocks.push(0);
                }
                WalkEvent::Block(block) => {
                    let open = open_blocks.last_mut().map_or(0, |open| std::mem::replace(open, 1));
                    self.out.push_str(&"}\n".repeat(open));
                    self.begin_block(block)?;
                }
                WalkEvent::Node(node) => {
                    region_names
                        .extend(graph.owned_regions(node).map(|(field, id)| (id, field.name())));
                    self.grouped_node(node)?;
                }
                WalkEvent::EndRegion(region) => {
                    self.out.push_str(&"}\n".repeat(open_blocks.pop().unwrap_or(0)));
                    if graph.region_results(region).len() > 0 {
                        writeln!(self.out, "{} [label=yield shape=oval]", self.region(region))?;
                    }
                    self.out.push_str("}\n");
                }
                WalkEvent::EndNode(_) => {}
            }
        }
        graph.walk(graph.root()).try_for_each(|step| self.edges(step))
    }

    fn begin_cluster(&mut self, name: &str, label: &str, style: &str) -> fmt::Result {
        writeln!(self.out, "subgraph cluster_{name} {{ label={} {style}", quoted([label]))
    }

    /// Whether control edges may end at the block, which then needs a node to stand for it.
    fn has_head(&self, block: BlockId) -> bool {
        let region = self.graph.region_of_block(block);
        region.is_some_and(|region| {
            self.graph.blocks(region).len() > 1
                || self
                    .graph
                    .terminator(block)
                    .is_some_and(|end| self.graph.successors(end).next().is_some())
        })
    }

    fn begin_block(&mut self, block: BlockId) -> fmt::Result {
        let (name, has_head) = (self.block(block), self.has_head(block));
        let label = if has_head { String::new() } else { block.to_string() };
        self.begin_cluster(&name, &label, "style=filled color=gray70 fillcolor=gray96")?;
        if has_head {
            writeln!(self.out, "{name} [label=\"{block}\" shape=cds color=royalblue]")?;
        }
        for &id in self.graph.parameters(block) {
            let ty = self.graph.type_of(id).map(|ty| format!("{id}: {ty}"));
            let label = quoted(ty.as_deref().into_iter().chain(self.graph.label(id)));
            writeln!(self.out, "{} [label={label} shape=oval]", self.value(id))?;
            if has_head {
                writeln!(
                    self.out,
                    "{name} -> {} [color=royalblue arrowhead=none]",
                    self.value(id)
                )?;
            }
        }
        Ok(())
    }

    fn grouped_node(&mut self, node: NodeId) -> fmt::Result {
        let Some((name, members)) = self.groups.by_root.remove(&node) else {
            return if self.groups.roots.contains_key(&node) { Ok(()) } else { self.node(node) };
        };
        let style = "style=\"filled,rounded\" color=seagreen fillcolor=honeydew";
        self.begin_cluster(&self.value(node), &name, style)?;
        members.into_iter().chain([node]).try_for_each(|node| self.node(node))?;
        self.out.write_str("}\n")
    }

    fn node(&mut self, id: NodeId) -> fmt::Result {
        let graph = self.graph;
        let Some(node) = graph.reflect(id) else { return Ok(()) };
        let title = format!("{id} {}", node.schema().class().name());
        let data = summary(graph, node);
        let details = graph.label(id).into_iter().chain(data.iter().map(String::as_str));
        let label = quoted([title.as_str()].into_iter().chain(details));
        let fill = if graph.effect(id) == Effect::Pure { "" } else { " fillcolor=lightyellow" };
        writeln!(self.out, "{} [label={label}{fill}]", self.value(id))
    }

    fn edges(&mut self, step: WalkEvent) -> fmt::Result {
        let graph = self.graph;
        match step {
            WalkEvent::Node(node) => {
                let to = self.value(node);
                graph.edges(node).try_for_each(|edge| self.data_edge(edge))?;
                for first in graph.ordered_before(node) {
                    writeln!(self.out, "{} -> {to} [style=dashed]", self.value(first))?;
                }
                let mut targets: Vec<_> = graph.successors(node).collect();
                targets.sort_unstable();
                targets.dedup();
                targets.into_iter().try_for_each(|target| {
                    writeln!(
                        self.out,
                        "{to} -> {} [color=royalblue penwidth=2]",
                        self.block(target)
                    )
                })
            }
            // This keeps a block's head above its nodes.
            WalkEvent::Block(block) if self.has_head(block) => match graph.nodes(block).next() {
                Some(first) => writeln!(
                    self.out,
                    "{} -> {} [style=invis]",
                    self.block(block),
                    self.value(first)
                ),
                None => Ok(()),
            },
            WalkEvent::EndRegion(region) => self.result_edges(region),
            _ => Ok(()),
        }
    }

    fn data_edge(&mut self, Input { node, field, index, value, .. }: Input) -> fmt::Result {
        let mut label = self.further_result(value);
        let is_plain = self.graph.class(node).is_some_and(|class| class.is_commutative());
        if self.graph.inputs(node).len() > 1 && !is_plain {
            write!(label, " {}", field.name())?;
            if field.kind() == FieldKind::InputList {
                write!(label, "[{index}]")?;
            }
        }
        let color = if field.access() == Access::InPlace { " color=red" } else { "" };
        let (from, to, label) = (self.value(value), self.value(node), quoted([label]));
        writeln!(self.out, "{from} -> {to} [label={label} fontsize=9{color}]")
    }

    /// Edges start at a node, so one for any result but the first needs a label.
    fn further_result(&self, value: NodeId) -> String {
        let is_further = self.graph.producer(value).is_some_and(|node| node != value);
        if is_further { format!(" {value}") } else { String::new() }
    }

    fn result_edges(&mut self, region: RegionId) -> fmt::Result {
        let (graph, name) = (self.graph, self.region(region));
        for value in graph.region_results(region) {
            let label = quoted([self.further_result(value)]);
            writeln!(self.out, "{} -> {name} [label={label} fontsize=9]", self.value(value))?;
        }
        let last_node = || graph.nodes(*graph.blocks(region).last()?).last();
        let end = (graph.region_results(region).len() > 0).then_some(name);
        match end.or_else(|| Some(self.value(last_node()?))).zip(graph.owner(region)) {
            Some((end, owner)) => {
                writeln!(self.out, "{end} -> {} [style=dotted]", self.value(owner))
            }
            None => Ok(()),
        }
    }
}
