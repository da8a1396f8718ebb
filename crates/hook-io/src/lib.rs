//! The wire protocol between the hooks module and the binary.
