//! What narrows a list, and which page of it is shown. It lives in the address, so a view can be passed on as a link.

use std::collections::BTreeMap;

/// An empty value asks for nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter(BTreeMap<&'static str, String>);

impl Filter {
    const NAMES: [&str; 9] =
        ["q", "document", "functionality", "state", "author", "certainty", "status", "only", "page"];

    pub fn read<'a>(value_of: impl Fn(&str) -> &'a str) -> Self {
        Self::NAMES.into_iter().fold(Self::default(), |filter, name| filter.with(name, value_of(name).trim()))
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.0.insert(name, value.to_string());
        self.0.retain(|_, value| !value.is_empty());
        self
    }

    /// From 0; the address counts from 1.
    pub fn page(&self) -> Option<usize> {
        self.get("page").parse::<usize>().ok()?.checked_sub(1)
    }

    pub fn at_page(&self, page: usize) -> Self {
        self.clone().with("page", page + 1)
    }

    pub fn unpaged(&self) -> Self {
        self.clone().with("page", "")
    }

    pub fn narrows(&self) -> bool {
        self.0.keys().any(|name| *name != "page")
    }

    pub fn admits(&self, name: &str, value: &str) -> bool {
        self.0.get(name).is_none_or(|wanted| wanted == value)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (*name, value.as_str()))
    }
}

/// Words that must all stand in a text.
pub struct Words(Vec<String>);

impl Words {
    pub fn of(query: &str) -> Self {
        Self(query.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn are_in(&self, lower_case: &str) -> bool {
        self.0.iter().all(|word| lower_case.contains(word))
    }
}
