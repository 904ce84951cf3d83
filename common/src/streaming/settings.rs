//! A job's configuration, as its tasks see it.

use std::collections::HashMap;
use std::env;

/// A job's properties. The default is none at all.
#[derive(Clone, Debug)]
pub struct Settings {
    /// By variable name. `None` stands for the environment, which is too large to copy.
    given: Option<HashMap<String, String>>,
}

impl Settings {
    pub(crate) const ENVIRONMENT: Self = Self { given: None };

    /// The environment variable in which Hadoop hands `property` to a task.
    pub fn variable_name(property: &str) -> String {
        property.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }

    /// The value of `property`, spelled with dots or underscores. Hadoop drops empty values, and
    /// so does this.
    pub fn get(&self, property: &str) -> Option<String> {
        let name = Self::variable_name(property);
        let value = match &self.given {
            Some(given) => given.get(&name).cloned(),
            None => env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
        };
        value.filter(|value| !value.is_empty())
    }

    /// The value of a property that names a separator, which is TAB by default.
    pub fn separator(&self, property: &str) -> String {
        self.get(property).unwrap_or("\t".into())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { given: Some(HashMap::new()) }
    }
}

impl<K: AsRef<str>, V: Into<String>> FromIterator<(K, V)> for Settings {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(properties: I) -> Self {
        let named = properties
            .into_iter()
            .map(|(name, value)| (Self::variable_name(name.as_ref()), value.into()));
        Self { given: Some(named.collect()) }
    }
}
