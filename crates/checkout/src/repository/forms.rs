//! Asks git which conversions apply to a path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkout::Checkout;
use super::conversion::{ATTRIBUTES, Conversion, Form};
use super::error::{Error, Result};
use super::known_index::IndexLineEnds;
use super::name::Name;
use super::text::{fields, text};

/// For each attribute of each path, git prints the path, the attribute and its value.
const FIELDS_PER_ATTRIBUTE: usize = 3;

impl Checkout {
    /// The form of each file, by the `.gitattributes` on disk. The files need not exist.
    pub fn forms(&self, paths: &[PathBuf]) -> Result<Vec<Form>> {
        Ok(self.conversions(paths)?.iter().map(|(_, conversion)| conversion.form()).collect())
    }

    /// Asks git once how `paths` are converted. This handle and its later clones then go by that
    /// answer, so they must not be kept for long.
    pub fn remember_conversions(&mut self, paths: &[PathBuf]) -> Result<()> {
        let conversions = self.conversions(paths)?;
        let names = conversions.iter().map(|(name, _)| name.clone());
        self.known_index = Some(IndexLineEnds::of(names));
        self.known_conversions = Arc::new(paths.iter().cloned().zip(conversions).collect());

        Ok(())
    }

    /// Git's name for each path, and its conversions.
    pub(super) fn conversions(
        &self,
        paths: &[impl AsRef<Path>],
    ) -> Result<Vec<(Name, Conversion)>> {
        let known = paths.iter().map(|path| self.known_conversions.get(path.as_ref()).cloned());
        if let Some(all) = known.collect() {
            return Ok(all);
        }
        let names = self.index_names(paths)?;
        let check = self.git().args(["check-attr", "-z", "--stdin"]).args(ATTRIBUTES);
        let output = check.input(&names, 0).output()?;
        let values: Vec<String> =
            fields(&output).chunks_exact(FIELDS_PER_ATTRIBUTE).map(|each| text(each[2])).collect();
        let (values_by_path, _) = values.as_chunks();
        if values_by_path.len() != names.len() {
            return Err(Error::unexpected_output("check-attr"));
        }
        let config = self.config()?;
        let conversions = values_by_path.iter().map(|values| Conversion::new(values, &config));
        Ok(names.into_iter().zip(conversions).collect())
    }
}
