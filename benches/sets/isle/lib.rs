//! A rule set as ISLE's code, under the hand-written driver. The package's name gives its size.

extern crate alloc;

mod context;

use plain_ir::Selector;
use plain_ir::code::Inst;
use plain_ir::driver::Driver;
use plain_ir::ir::Function;

#[derive(Default)]
pub struct ByIsle(Driver);

impl Selector for ByIsle {
    fn lower(&mut self, function: &Function) -> &[Inst] {
        lower_by_isle(&mut self.0, function)
    }
}

#[inline(never)]
fn lower_by_isle<'a>(driver: &'a mut Driver, function: &Function) -> &'a [Inst] {
    driver.lower(
        function,
        #[inline(always)]
        |cx, id| context::generated::constructor_lower(cx, id, cx.op(id)),
    )
}
