//! Any spelling of a path to one key, and the checkout it lies in.

mod disk;
mod key;
mod spelling;

pub use disk::{checkout_of, real};
pub use key::{FileKey, Folding};
pub use spelling::{Style, spell_out};
