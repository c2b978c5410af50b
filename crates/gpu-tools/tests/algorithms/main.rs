//! Each algorithm against its sequential twin from the standard library, under every strategy.

mod filter;
mod histogram;
mod histogram_edges;
mod huge;
mod indexed;
mod map;
mod mask;
mod nan;
mod random;
mod reduce;
mod resources;
mod scan;
mod sort;
mod support;
