//! The driver: graph, selection, register allocation, encoding.

use graph_ir::{Graph, NodeId};
use match_runtime::{Cover, Explanation, RuleSet, Strategy};

use crate::error::Error;
use crate::machine::{Code, Emitter, allocate};
use crate::module::Module;
use crate::rules::X64;
use crate::x64::{Features, Function};

/// Compiles modules, with one strategy and for one kind of processor.
#[derive(Clone, Copy, Debug)]
pub struct Compiler {
    strategy: Strategy,
    features: Features,
    check_allocation: bool,
}

impl Compiler {
    /// Builds the rule set, if this is its first use.
    pub fn new(strategy: Strategy, features: Features) -> Result<Self, Error> {
        X64::rules()?;
        Ok(Self { strategy, features, check_allocation: false })
    }

    /// Also runs regalloc2's checker on every function, which is slow.
    #[must_use]
    pub fn checked(self) -> Self {
        Self { check_allocation: true, ..self }
    }

    /// The instructions for one of the module's graphs, over virtual registers.
    pub fn select(&self, module: &Module, graph: &Graph) -> Result<Function, Error> {
        let mut backend = X64::new(module, graph, self.features);
        self.rules()?.lower(graph, &mut backend)?;
        Ok(backend.finish())
    }

    /// The matches from which [`Compiler::select`] emits.
    pub fn cover<'g>(
        &self,
        module: &'g Module,
        graph: &'g Graph,
    ) -> Result<Cover<'g, X64<'g>>, Error> {
        Ok(self.rules()?.select(graph, &X64::new(module, graph, self.features))?)
    }

    /// Why each candidate rule did or did not fire at a node.
    pub fn explain(
        &self,
        module: &Module,
        graph: &Graph,
        node: NodeId,
    ) -> Result<Explanation<NodeId>, Error> {
        let explanation =
            self.rules()?.explain(graph, &X64::new(module, graph, self.features), node);
        Ok(explanation.map_err(match_runtime::LowerError::from)?)
    }

    /// The machine code of every function.
    pub fn compile(&self, module: &Module) -> Result<Code, Error> {
        let mut emitter = Emitter::new(module);
        for index in module.defined_functions() {
            let mut function = self.select(module, &module.graph(index)?)?;
            allocate(&mut function, self.check_allocation)?;
            emitter.function(index, &function)?;
        }
        emitter.finish(self.features)
    }

    fn rules<'m>(&self) -> Result<RuleSet<X64<'m>>, Error> {
        Ok(X64::rules()?.with_strategy(self.strategy).with_loop_depths(true))
    }
}
