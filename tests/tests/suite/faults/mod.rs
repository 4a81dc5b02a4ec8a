//! Mistakes that instruction selectors are known to make. Those of linking are in `fixtures/app`.

mod depth;
mod effects;
mod operand_order;
mod sharing;
