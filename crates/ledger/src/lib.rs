//! Everything the guard keeps on disk.
