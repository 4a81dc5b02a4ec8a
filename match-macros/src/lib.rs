//! The attributes of `match-runtime`, which re-exports and documents them.
