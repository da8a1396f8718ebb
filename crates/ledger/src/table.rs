//! A sorted map whose entries may still lie on disk, in the index.
//!
//! A table has two layers. Below are the pages of the index, which never change. On top are the
//! changes that the log has made since:
//!
//! ```text
//! changes          b: 7   c: removed                 f: 1
//! pages     [ a: 1 b: 2   c: 3 ]      [ d: 4  e: 5 ]
//! the table   a: 1 b: 7                 d: 4  e: 5   f: 1
//! ```
//!
//! So a change reads no page, and a lookup reads at most one. With no index, there are only changes.

use std::collections::BTreeMap;
use std::io;
use std::iter;
use std::ops::{Bound, Index};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::pages::{Location, Page, PageFile, PageWriter};

/// Larger pages make each lookup slower. Smaller ones make the list of them longer, and every new
/// process reads that list.
const PAGE_BYTES: usize = 8 << 10;

/// What a table can hold, as a key or as a value.
pub trait Storable: Clone + Serialize + DeserializeOwned {}

impl<T: Clone + Serialize + DeserializeOwned> Storable for T {}

/// The pages of one table, each with its first key, as the index lists them.
pub(crate) type PageList<K> = Vec<(K, Location)>;

/// A sorted map. Its methods do what those of a [`BTreeMap`] do.
#[derive(Debug)]
pub struct Table<K, V> {
    pages: Vec<(K, Page<(K, V)>)>,
    /// `None` stands for an entry that was removed.
    changes: BTreeMap<K, Option<V>>,
}

impl<K: Storable + Ord, V: Storable> Table<K, V> {
    /// The value for `key`.
    pub fn get(&self, key: &K) -> Option<&V> {
        if let Some(changed) = self.changes.get(key) {
            return changed.as_ref();
        }
        let (_, page) = &self.pages[self.page_for(key)?];
        let (found, value) = page.items_from(|(other, _)| other < key).next()?;
        if found == key { Some(value) } else { None }
    }

    /// Whether it has a value for `key`.
    pub fn contains_key(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    /// Its entries, in the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        let stored = self.pages.iter().flat_map(|(_, page)| page.items_from(|_| false));
        with_changes(stored, self.changes.iter())
    }

    /// Its keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    /// Its values, in the order of their keys.
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    /// Its entries from the key `start` on.
    pub(crate) fn iter_from<'a>(&'a self, start: &'a K) -> impl Iterator<Item = (&'a K, &'a V)> {
        let pages = &self.pages[self.page_for(start).unwrap_or(0)..];
        let stored =
            pages.iter().flat_map(move |(_, page)| page.items_from(move |(key, _)| key < start));
        with_changes(stored, self.changes.range(start..))
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        self.changes.insert(key, Some(value));
    }

    pub(crate) fn remove(&mut self, key: &K) {
        if self.pages.is_empty() {
            self.changes.remove(key);
        } else {
            self.changes.insert(key.clone(), None);
        }
    }

    /// Removes the value for `key`, and returns it.
    pub(crate) fn take(&mut self, key: &K) -> Option<V> {
        let value = match self.changes.get_mut(key) {
            Some(changed) => changed.take(),
            None => self.get(key).cloned(),
        };
        self.remove(key);
        value
    }

    /// The value for `key`, to be changed. If there is none, `make` gives one.
    pub(crate) fn get_or_insert_with(&mut self, key: &K, make: impl FnOnce() -> V) -> &mut V {
        let mut stored = None;
        if !self.changes.contains_key(key) {
            stored = self.get(key).cloned();
        }
        self.changes.entry(key.clone()).or_insert(stored).get_or_insert_with(make)
    }

    /// Adds the entries of `other` for whose keys this table has none.
    pub(crate) fn fill_from(&mut self, other: &Table<K, V>) {
        for (key, value) in other.iter() {
            self.get_or_insert_with(key, || value.clone());
        }
    }

    /// The number of the page on which `key` would be. `None` if it comes before them all.
    fn page_for(&self, key: &K) -> Option<usize> {
        self.pages.partition_point(|(first, _)| first <= key).checked_sub(1)
    }

    /// The table that [`Table::store`] wrote to `file`.
    pub(crate) fn load(file: &Arc<PageFile>, list: PageList<K>) -> Table<K, V> {
        let pages = list.into_iter().map(|(first, location)| (first, Page::at(file, location)));
        Table { pages: pages.collect(), changes: BTreeMap::new() }
    }

    /// Writes the table to a new index. A page with no change is copied without being parsed.
    pub(crate) fn store(&self, writer: &mut PageWriter) -> io::Result<PageList<K>> {
        let mut list = Vec::new();
        if self.pages.is_empty() {
            store_entries(&mut self.iter(), writer, &mut list)?;
        }
        for (number, (first, page)) in self.pages.iter().enumerate() {
            let start = if number == 0 { Bound::Unbounded } else { Bound::Included(first) };
            let next = self.pages.get(number + 1);
            let end = next.map_or(Bound::Unbounded, |(first, _)| Bound::Excluded(first));
            let mut changes = self.changes.range((start, end)).peekable();
            if changes.peek().is_none() {
                list.push((first.clone(), writer.write(&page.bytes())?));
            } else {
                let mut entries = with_changes(page.items_from(|_| false), changes);
                store_entries(&mut entries, writer, &mut list)?;
            }
        }
        Ok(list)
    }
}

/// The `stored` entries with the `changes` laid over them. Both are sorted, and so is the result.
fn with_changes<'a, K: Ord + 'a, V: 'a>(
    stored: impl Iterator<Item = &'a (K, V)>,
    changes: impl Iterator<Item = (&'a K, &'a Option<V>)>,
) -> impl Iterator<Item = (&'a K, &'a V)> {
    let mut stored = stored.peekable();
    let mut changes = changes.peekable();
    iter::from_fn(move || {
        loop {
            let next_change = changes.peek().map(|(key, _)| *key);
            let comes_first = |(key, _): &&(K, V)| next_change.is_none_or(|changed| key < changed);
            if let Some((key, value)) = stored.next_if(comes_first) {
                return Some((key, value));
            }
            let (key, change) = changes.next()?;
            stored.next_if(|(replaced, _)| replaced == key);
            if let Some(value) = change {
                return Some((key, value));
            }
        }
    })
}

/// Writes `entries` on as many pages as they need, and adds those to `list`.
fn store_entries<K: Storable, V: Storable>(
    entries: &mut dyn Iterator<Item = (&K, &V)>,
    writer: &mut PageWriter,
    list: &mut PageList<K>,
) -> io::Result<()> {
    while let Some(first) = entries.next() {
        let mut page = Vec::new();
        for entry in iter::once(first).chain(&mut *entries) {
            serde_json::to_writer(&mut page, &entry)?;
            page.push(b'\n');
            if page.len() >= PAGE_BYTES {
                break;
            }
        }
        list.push((first.0.clone(), writer.write(&page)?));
    }
    Ok(())
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { pages: Vec::new(), changes: BTreeMap::new() }
    }
}

impl<K: Storable + Ord, V: Storable> Clone for Table<K, V> {
    fn clone(&self) -> Self {
        let mut copy = Table::default();
        copy.fill_from(self);
        copy
    }
}

impl<K: Storable + Ord, V: Storable> Index<&K> for Table<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the table has this key")
    }
}

/// Inside another value, a table is stored as a list of pairs.
impl<K: Storable + Ord, V: Storable> Serialize for Table<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, K: Storable + Ord, V: Storable> Deserialize<'de> for Table<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Table::default();
        for (key, value) in Vec::<(K, V)>::deserialize(deserializer)? {
            table.insert(key, value);
        }
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored_and_loaded(table: &Table<u16, String>) -> Table<u16, String> {
        let mut file = tempfile::tempfile().unwrap();
        let list = table.store(&mut PageWriter::new(&mut file, 0)).unwrap();
        Table::load(&PageFile::new(file, "".into()), list)
    }

    #[test]
    fn a_table_agrees_with_a_plain_map_however_often_it_is_stored() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut table = Table::default();
        let mut map = BTreeMap::new();
        for step in 0..4000 {
            let key = random.u16(..300);
            let value = format!("{step:0200}");
            match random.u8(..100) {
                0 => table = stored_and_loaded(&table),
                1..20 => assert_eq!(table.take(&key), map.remove(&key)),
                20..40 => {
                    table.get_or_insert_with(&key, String::new).push('x');
                    map.entry(key).or_insert_with(String::new).push('x');
                }
                _ => {
                    table.insert(key, value.clone());
                    map.insert(key, value);
                }
            }
            let key = random.u16(..300);
            assert_eq!(table.get(&key), map.get(&key));
            assert!(table.iter_from(&key).eq(map.range(key..)));
        }
        assert!(table.pages.len() > 3);
        assert!(table.iter().eq(&map));
    }
}
