//! `/guard` and the command line: one grammar, one renderer.
