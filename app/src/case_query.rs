//! What the address of the Cases screen asks for.

use proviso_domain::{CaseFilter, CaseKind, Combine};

use crate::Fields;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseQuery {
    pub filter: CaseFilter,
    pub combine: Combine,
    /// From 0; the address counts from 1.
    pub page: usize,
}

impl CaseQuery {
    pub(crate) fn parse(query: &Fields) -> Self {
        let filter = CaseFilter {
            functionality: query.get("functionality").into(),
            rule: query.get("rule").into(),
            kind: CaseKind::ALL.into_iter().find(|kind| kind.label() == query.get("kind")),
            words: query.get("q").trim().into(),
        };
        let combine = if query.get("combine") == "full" { Combine::Full } else { Combine::Pairwise };
        Self { filter, combine, page: query.get("page").parse().map_or(0, |page: usize| page.saturating_sub(1)) }
    }

    /// With its `?`, or empty. The REST routes take the same names.
    pub(crate) fn encoded(&self) -> String {
        let CaseFilter { functionality, rule, kind, words } = &self.filter;
        let page = if self.page > 0 { (self.page + 1).to_string() } else { String::new() };
        let pairs = [
            ("functionality", functionality.as_str()),
            ("rule", rule.as_str()),
            ("kind", kind.map_or("", CaseKind::label)),
            ("q", words),
            ("combine", if self.combine == Combine::Full { "full" } else { "" }),
            ("page", &page),
        ];
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query = query.extend_pairs(pairs.into_iter().filter(|(_, value)| !value.is_empty())).finish();
        if query.is_empty() { query } else { format!("?{query}") }
    }
}
