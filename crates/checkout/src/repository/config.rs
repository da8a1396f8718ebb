//! A list of git's settings.

/// A list of settings, in which a later one overrides an earlier one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Config {
    settings: Vec<Setting>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Setting {
    key: String,
    value: String,
}

impl Config {
    pub fn set(&mut self, key: &str, value: &str) {
        self.settings.push(Setting { key: key.to_owned(), value: value.to_owned() });
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let setting = self.settings.iter().rfind(|set| set.key.eq_ignore_ascii_case(key))?;
        Some(&setting.value)
    }
}

/// Git's reading of a value as on or off.
pub(crate) fn is_true(value: &str) -> bool {
    !matches!(value.to_lowercase().as_str(), "" | "false" | "no" | "off" | "0")
}
