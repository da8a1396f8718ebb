//! The rules and their wording: facts in, verdict out.
