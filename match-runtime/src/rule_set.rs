//! A backend's rules, and everything that can be done with them.

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::ControlFlow;
use std::sync::{PoisonError, RwLock};

use crate::backend::{Backend, Bindings, Declared, Entry, IdOf};
use crate::check::Findings;
use crate::coverage::Coverage;
use crate::explain::Explanation;
use crate::facts::IrError;
use crate::lower::{Cover, Lowered, Selector, Workspace};
use crate::matcher::{Match, Query};
use crate::pool::Pool;
use crate::registry::{Compiled, RuleSetError, registered};
use crate::rewrite::{DEFAULT_LIMIT, Rewritable, RewriteError, Rewriter, Workbench};
use crate::rule::{Rule, Subpattern};
use crate::select::Strategy;

struct Shared<Body: ?Sized + 'static, Id> {
    compiled: Compiled<Body>,
    workspaces: Pool<Workspace<Id>>,
    workbenches: Pool<Workbench<Id>>,
}

type SharedFor<B> = Shared<<B as Declared>::Body, IdOf<B>>;

/// Each backend's rules, built once and kept until the program ends.
static BUILT: RwLock<Vec<(TypeId, &'static (dyn Any + Sync))>> = RwLock::new(Vec::new());

/// All the rules of the backend `B`. Get it with `B::rules()`.
///
/// The rules are gathered and compiled on the first call. This is a handle to them, which is cheap
/// to copy and can be shared between threads.
pub struct RuleSet<B: Backend + ?Sized> {
    shared: &'static SharedFor<B>,
    strategy: Strategy,
    rewrite_limit: u64,
    heeds_loops: bool,
}

impl<B: Backend + ?Sized> RuleSet<B> {
    /// What `B::rules()` returns, for code that is generic over backends.
    ///
    /// # Errors
    ///
    /// If `B` has no rules, lacks a set that it requires, or has a rule that cannot work.
    pub fn new() -> Result<Self, RuleSetError> {
        let key = TypeId::of::<SharedFor<B>>();
        let find = |built: &[(TypeId, &'static (dyn Any + Sync))]| {
            let shared: &dyn Any = built.iter().find(|(other, _)| *other == key)?.1;
            Some(Self::of(shared.downcast_ref()?))
        };
        if let Some(found) = find(&BUILT.read().unwrap_or_else(PoisonError::into_inner)) {
            return Ok(found);
        }
        let mut built = BUILT.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = find(&built) {
            return Ok(found);
        }
        let rules = build::<B>(registered::<B>()?)?;
        built.push((key, rules.shared));
        Ok(rules)
    }

    /// The same rules, chosen by another strategy.
    #[must_use]
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// The same rules, which heed the [loop depths](crate::Schedule::loop_depth) of a graph or not.
    ///
    /// If they do, a pure node that is not shareable is not folded into a deeper loop, unless the
    /// rule is marked `free` or nothing else covers the node. The default is that they do not.
    #[must_use]
    pub fn with_loop_depths(self, heeds_loops: bool) -> Self {
        Self { heeds_loops, ..self }
    }

    /// Covers `graph` and calls the chosen methods. Returns the values of the graph's outputs.
    ///
    /// # Errors
    ///
    /// Those of [`RuleSet::select`] and [`Cover::emit`].
    pub fn lower(&self, graph: &B::Ir, backend: &mut B) -> Lowered<B, Vec<B::Value>> {
        self.select(graph, backend)?.emit(backend)
    }

    /// Covers `graph` without calling any method. Only guards and costs run.
    ///
    /// # Errors
    ///
    /// If the graph is malformed, or if no rule covers a node and the backend has no fallback.
    pub fn select<'g>(&self, graph: &'g B::Ir, backend: &B) -> Lowered<B, Cover<'g, B>>
    where
        B: 'g,
    {
        self.selector(graph, backend).select()
    }

    /// Says what selection does with `node`, and what stops each candidate rule there.
    ///
    /// For rewrites it says which rule would fire in the graph as it stands. It looks at the whole
    /// graph, so it takes linear time.
    ///
    /// # Errors
    ///
    /// If the graph is malformed or does not hold `node`.
    pub fn explain(
        &self,
        graph: &B::Ir,
        backend: &B,
        node: IdOf<B>,
    ) -> Result<Explanation<IdOf<B>>, IrError<IdOf<B>>> {
        self.selector(graph, backend).explain(node)
    }

    /// The first rule, in the order of [`RuleSet::iter`], whose pattern and guard pass at `node`.
    ///
    /// This matches alone: it looks at no use count, effect or operand, and leaves out conversions
    /// and the rules that build operands.
    pub fn best_match<'g>(
        &self,
        graph: &'g B::Ir,
        backend: &B,
        node: IdOf<B>,
    ) -> Option<Match<'g, B::Ir>>
    where
        B: 'g,
    {
        Query { rules: &self.shared.compiled, graph, backend }.each_match(node, ControlFlow::Break)
    }

    /// Every variant of every rule that [`RuleSet::best_match`] would accept, the best first.
    pub fn all_matches<'g>(
        &self,
        graph: &'g B::Ir,
        backend: &B,
        node: IdOf<B>,
    ) -> Vec<Match<'g, B::Ir>>
    where
        B: 'g,
    {
        let (query, mut matches) =
            (Query { rules: &self.shared.compiled, graph, backend }, Vec::new());
        query.each_match::<()>(node, |found| {
            matches.push(found);
            ControlFlow::Continue(())
        });
        matches
    }

    /// Replaces nodes until no rule fires, and removes dead pure nodes. Returns what fired.
    ///
    /// The backend's `Value` is the IR's id. A method adds nodes through a [`Patch`](crate::Patch)
    /// and returns what replaces the root's results; returning the root itself declines.
    ///
    /// # Errors
    ///
    /// If the graph is malformed, a method fails, a replacement is unusable or the rules do not
    /// end. The graph stays valid.
    pub fn rewrite(
        &self,
        graph: &mut B::Ir,
        backend: &mut B,
    ) -> Result<Coverage, RewriteError<IdOf<B>, B::Error>>
    where
        B: Backend<Ir: Rewritable, Value = IdOf<B>>,
    {
        let buffers = &mut self.shared.workbenches.lend();
        let settings = (self.rewrite_limit, self.heeds_loops);
        Rewriter::new(&self.shared.compiled, buffers, graph, backend, settings).run()
    }

    /// Fires one rewrite of this set at `node`, once, whatever outranks it. Returns whether it fired.
    ///
    /// Of several roots, `node` is the last in the graph. It looks at the whole graph, so it takes
    /// linear time.
    ///
    /// # Errors
    ///
    /// Those of [`RuleSet::rewrite`], and if the graph does not hold `node`.
    pub fn rewrite_once(
        &self,
        graph: &mut B::Ir,
        backend: &mut B,
        node: IdOf<B>,
        rule: &Rule,
    ) -> Result<bool, RewriteError<IdOf<B>, B::Error>>
    where
        B: Backend<Ir: Rewritable, Value = IdOf<B>>,
    {
        let buffers = &mut self.shared.workbenches.lend();
        let settings = (self.rewrite_limit, self.heeds_loops);
        Rewriter::new(&self.shared.compiled, buffers, graph, backend, settings).once(node, rule)
    }

    /// A new set for testing rules that lower, in which `first` outrank all others.
    ///
    /// [`RuleSet::iter`] lists `first` as given, and then the others in their old order. The set
    /// is compiled afresh, and kept until the program ends.
    ///
    /// # Errors
    ///
    /// Those of [`RuleSet::new`].
    pub fn preferring(&self, first: &[&Rule]) -> Result<Self, RuleSetError> {
        let shared = build::<B>(self.shared.compiled.entries_preferring(first))?.shared;
        Ok(Self { shared, ..*self })
    }

    /// The same rules, with another limit on the rewrites that may follow from one node.
    ///
    /// The default is 100,000. The graph's size is added to it.
    #[must_use]
    pub fn with_rewrite_limit(self, rewrite_limit: u64) -> Self {
        Self { rewrite_limit, ..self }
    }

    /// The rules by `phase`, `priority`, the size of their patterns, inheritance and source order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'static Rule> + use<B> {
        Vec::from_iter(self.shared.compiled.rules.iter().filter(|rule| rule.is_first)).into_iter()
    }

    /// The roots of each expansion of `rule`, for a tool that builds graphs from patterns.
    ///
    /// Commutative variants are not listed. A repeated name has its node at every position. Of
    /// several roots the last must be the last in the graph, and each is the last of some expansion.
    pub fn subpatterns(&self, rule: &Rule) -> Vec<Vec<Subpattern>> {
        let expansions = self.shared.compiled.rules.iter().filter(|it| it.is_declared_as(rule));
        expansions.map(Rule::subpatterns).collect()
    }

    /// Looks for mistakes in the rules. It is meant for a unit test, which asserts that there are
    /// none: `assert!(findings.is_empty(), "{findings}")`.
    ///
    /// [`FindingKind`](crate::FindingKind) lists what it finds. It goes by this set's strategy, and
    /// never looks into a guard. A rule that loses by source order is reported once, with the first
    /// rule that beats it. A backend with a fallback, or a rewriter, needs no unconditional rules.
    pub fn check(&self) -> Findings {
        let Compiled { rules, is_rewriting, .. } = &self.shared.compiled;
        Findings::new(rules, self.strategy, B::HAS_FALLBACK, *is_rewriting)
    }

    /// An empty count of how often each rule fires.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(self.shared.compiled.rules)
    }

    fn of(shared: &'static SharedFor<B>) -> Self {
        Self {
            shared,
            strategy: Strategy::default(),
            rewrite_limit: DEFAULT_LIMIT,
            heeds_loops: false,
        }
    }

    fn selector<'a, 'g>(&self, graph: &'g B::Ir, backend: &'a B) -> Selector<'a, 'g, B>
    where
        B: 'g,
    {
        let (rules, workspace) = (&self.shared.compiled, self.shared.workspaces.lend());
        Selector {
            rules,
            graph,
            backend,
            strategy: self.strategy,
            heeds_loops: self.heeds_loops,
            workspace,
            bindings: Bindings::new(),
        }
    }
}

/// Compiles `entries` afresh and for good.
#[doc(hidden)]
pub fn build<B: Backend + ?Sized>(
    entries: Vec<Entry<B::Body>>,
) -> Result<RuleSet<B>, RuleSetError> {
    let shared = Shared {
        compiled: Compiled::new::<B>(entries)?,
        workspaces: Pool::new(),
        workbenches: Pool::new(),
    };
    Ok(RuleSet::of(Box::leak(Box::new(shared))))
}

impl<B: Backend + ?Sized> Clone for RuleSet<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend + ?Sized> Copy for RuleSet<B> {}

impl<B: Backend + ?Sized> fmt::Debug for RuleSet<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// Lists every rule with its source, options, variants and position table.
impl<B: Backend + ?Sized> fmt::Display for RuleSet<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|rule| writeln!(f, "{rule:#}"))
    }
}
