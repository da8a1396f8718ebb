//! Any spelling of a path to one key, and the checkout it lies in.
