//! Where a block's tokens were written, which orders the blocks that one macro call stamps out.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

/// Enough to tell the stamps of one template apart.
const MAX_PLACES: usize = 32;

/// A line and a column. Rust before 1.88 tells a macro neither, and all places are then equal.
pub type Place = (u32, u32);

pub fn place(span: Span) -> Place {
    let start = span.start();
    (start.line as u32, start.column as u32)
}

/// The places on both sides of each jump backwards in `tokens`. Such a jump leads into or out of a
/// macro's argument, so code that no macro wrote has none.
pub fn jumps(tokens: TokenStream) -> Vec<Place> {
    fn walk(tokens: TokenStream, visit: &mut impl FnMut(Place)) {
        for tree in tokens {
            let TokenTree::Group(group) = tree else {
                visit(place(tree.span()));
                continue;
            };
            walk(group.stream(), visit);
            if group.delimiter() != Delimiter::None {
                let end = group.span().end();
                visit((end.line as u32, end.column as u32));
            }
        }
    }
    let (mut jumps, mut previous) = (Vec::new(), (0, 0));
    walk(tokens, &mut |next| {
        if next < previous && jumps.len() < MAX_PLACES {
            jumps.extend([previous, next]);
        }
        previous = next;
    });
    jumps
}
