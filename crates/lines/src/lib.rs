//! Who wrote which lines, and merging.
