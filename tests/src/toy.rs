//! A small enum IR with every kind of node that the library distinguishes.

use std::fmt;

use match_runtime::{Effect, Ir, Mirror, Schedule, matchable_node, node_group};

/// One result of the item at a place in the graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub place: usize,
    pub result: usize,
}

impl Id {
    pub fn at(place: usize) -> Self {
        Self { place, result: 0 }
    }

    pub fn second(self) -> Self {
        Self { result: 1, ..self }
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.result {
            0 => write!(f, "%{}", self.place),
            result => write!(f, "%{}.{result}", self.place),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    Lt,
    Gt,
    Eq,
    /// Has no mirror.
    Divides,
}

impl Cond {
    pub fn holds(self, x: i64, y: i64) -> bool {
        match self {
            Self::Lt => x < y,
            Self::Gt => x > y,
            Self::Eq => x == y,
            Self::Divides => y.checked_rem(x) == Some(0),
        }
    }
}

impl Mirror for Cond {
    fn mirror(&self) -> Option<Self> {
        match self {
            Self::Lt => Some(Self::Gt),
            Self::Gt => Some(Self::Lt),
            Self::Eq => Some(Self::Eq),
            Self::Divides => None,
        }
    }
}

#[matchable_node(id = Id)]
#[derive(Clone, Debug)]
pub enum Op {
    #[node(shareable)]
    Const {
        value: i64,
    },
    #[node(commutative, associative)]
    Add {
        x: Id,
        y: Id,
    },
    #[node(commutative)]
    Mul {
        x: Id,
        y: Id,
    },
    Sub {
        x: Id,
        y: Id,
    },
    Neg {
        x: Id,
    },
    #[node(mirror = cond)]
    Cmp {
        cond: Cond,
        x: Id,
        y: Id,
    },
    Select {
        x: Id,
        y: Id,
        z: Id,
    },
    #[node(results = 2)]
    DivRem {
        x: Id,
        y: Id,
    },
    #[node(reads)]
    Load {
        x: Id,
    },
    #[node(writes, results = 0)]
    Store {
        x: Id,
        y: Id,
    },
    #[node(writes)]
    Call {
        x: Id,
        args: Vec<Id>,
    },
    Zip {
        left: Vec<Id>,
        right: Vec<Id>,
    },
    #[node(inputs(x, limit))]
    Clamp {
        x: Id,
        limit: Option<Id>,
    },
    #[node(inputs(x), edges(state))]
    Check {
        x: Id,
        state: Option<Id>,
    },
    #[node(in_place(x))]
    Bump {
        x: Id,
    },
    #[node(view_of = x)]
    View {
        x: Id,
    },
    #[node(ignorable(x))]
    Length {
        x: Id,
    },
    /// Owns the regions right before it.
    Repeat {
        x: Id,
    },
}

#[node_group]
#[derive(Debug)]
pub enum Alu {
    Add,
    Sub,
    Mul,
}

#[node_group]
#[derive(Debug)]
pub enum Unary {
    Neg,
    Load,
}

#[derive(Clone, Debug)]
pub enum Item {
    Node(Op),
    Parameter,
    Block,
    BeginRegion,
    EndRegion,
}

/// Items in program order. Nothing is checked, so that tests can build malformed graphs.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub items: Vec<Item>,
    pub outputs: Vec<Id>,
    pub orderings: Vec<(Id, Id)>,
    /// Nodes whose effect is raised to a write.
    pub volatile: Vec<Id>,
    pub overwritten: Vec<Id>,
    /// The effects that do not touch every domain.
    pub domains: Vec<(Id, u64)>,
}

macro_rules! builders {
    ($($name:ident => $variant:ident($($field:ident: $ty:ty),*),)*) => {
        $(pub fn $name(&mut self, $($field: $ty),*) -> Id {
            self.push(Item::Node(Op::$variant { $($field),* }))
        })*
    };
}

impl Graph {
    pub fn with_parameters<const N: usize>() -> (Self, [Id; N]) {
        let mut graph = Self::default();
        let parameters = std::array::from_fn(|_| graph.push(Item::Parameter));
        (graph, parameters)
    }

    pub fn push(&mut self, item: Item) -> Id {
        self.items.push(item);
        Id::at(self.items.len() - 1)
    }

    /// Makes the last item an output.
    #[must_use]
    pub fn finish(mut self) -> Self {
        self.outputs.push(self.last());
        self
    }

    pub fn last(&self) -> Id {
        Id::at(self.items.len() - 1)
    }

    builders! {
        int => Const(value: i64),
        add => Add(x: Id, y: Id),
        mul => Mul(x: Id, y: Id),
        sub => Sub(x: Id, y: Id),
        neg => Neg(x: Id),
        compare => Cmp(cond: Cond, x: Id, y: Id),
        select => Select(x: Id, y: Id, z: Id),
        div_rem => DivRem(x: Id, y: Id),
        load => Load(x: Id),
        store => Store(x: Id, y: Id),
        call => Call(x: Id, args: Vec<Id>),
        zip => Zip(left: Vec<Id>, right: Vec<Id>),
        clamp => Clamp(x: Id, limit: Option<Id>),
        check => Check(x: Id, state: Option<Id>),
        bump => Bump(x: Id),
        view => View(x: Id),
        length => Length(x: Id),
        repeat => Repeat(x: Id),
    }
}

impl Ir for Graph {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id.place
    }

    fn node(&self, id: Id) -> Option<&Op> {
        match self.items.get(id.place) {
            Some(Item::Node(op)) if id.result == 0 => Some(op),
            _ => None,
        }
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        for (place, item) in self.items.iter().enumerate() {
            match item {
                Item::Node(_) => schedule.nodes([Id::at(place)]),
                Item::Parameter => schedule.parameters([Id::at(place)]),
                Item::Block => schedule.block(place),
                Item::BeginRegion => schedule.begin_region(),
                Item::EndRegion => schedule.end_region(),
            }
        }
        schedule.outputs(self.outputs.iter().copied());
        self.orderings.iter().for_each(|&(first, second)| schedule.order(first, second));
        self.overwritten.iter().for_each(|&value| schedule.overwritten(value));
    }

    fn result_of(&self, id: Id) -> Option<(Id, usize)> {
        (id.result > 0).then_some((Id::at(id.place), id.result))
    }

    fn effect(&self, node: Id) -> Effect {
        if self.volatile.contains(&node) { Effect::Writes } else { Effect::Pure }
    }

    fn domains(&self, node: Id) -> u64 {
        self.domains.iter().find(|(id, _)| *id == node).map_or(u64::MAX, |&(_, mask)| mask)
    }
}
