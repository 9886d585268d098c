//! Table-driven tests. A test is read as its first row, and each value remembers what the other rows have in its place.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_plans::script::{Form, Term, words_of};

use super::{Purpose, Reader};
use crate::syntax::Syntax;

/// A field of every row, if the term is a table of records.
pub fn column(rows: &Term, name: &str) -> Option<Term> {
    rows.parts.first().filter(|_| rows.form == Form::Rows)?.field(name)?;
    Some(Form::Rows.of(rows.parts.iter().filter_map(|row| row.field(name)).cloned()))
}

impl<'f> Reader<'f> {
    /// What each name stands for, where a row is one value, a list with one for each name, or a record.
    pub fn columns(&self, names: &[&str], table: &Term) -> Option<HashMap<String, Term>> {
        let is_named = |step: &&proviso_plans::script::Step| step.names.iter().map(String::as_str).eq(table.root());
        let table = match table.form {
            Form::Name(_) => self.steps.iter().rfind(is_named)?.term.clone(),
            _ => table.opened(),
        };
        // `pytest.param(…)` and `Arguments.of(…)` hold a row as their arguments.
        let cells = |row: &Term| match row.last_name() {
            Some("param" | "arguments") if row.is_call() => row.parts[1..].to_vec(),
            _ if names.len() == 1 => vec![row.clone()],
            _ if row.form == Form::record() => names.iter().filter_map(|name| row.field(name)).cloned().collect(),
            _ => row.parts.clone(),
        };
        let rows = matches!(table.form, Form::List(..)).then(|| table.parts.iter().map(cells).collect_vec())?;
        let column = |(at, name): (usize, &&str)| {
            rows.first()?.get(at)?;
            Some((name.to_string(), Form::Rows.of(rows.iter().filter_map(|row| row.get(at)).cloned())))
        };
        names.iter().enumerate().map(column).collect()
    }

    /// Reads one turn of a loop that holds assertions. Any other loop is set-up, and stays whole.
    pub(super) fn table(&mut self, node: Syntax<'f>) -> Option<()> {
        if self.purpose == Purpose::Seed || !self.has_assertion(node) {
            return None;
        }
        let clause = node.children().find(|it| it.kind().ends_with("_clause")).unwrap_or(node);
        if let Some(start) = clause.field("initializer").or(clause.field("init")) {
            self.statement(start);
        } else {
            let over = clause.field("right").or(clause.field("value"))?;
            let mut names = words_of(clause.field("left").or(clause.field("name"))?.text()).collect_vec();
            let mut table = self.term(over);
            if clause.kind() == "range_clause" {
                let is_named = |step: &&proviso_plans::script::Step| step.names == [over.text()];
                table = ranged(self.steps.iter().rfind(is_named).map_or(table.opened(), |step| step.term.clone()));
                names.resize(2, "_");
            } else if table.last_name() == Some("range") {
                let start = table.parts.get(1).filter(|_| table.parts.len() > 2);
                table = Form::list().of([start.cloned().unwrap_or(Term::number(0))]);
            }
            self.rows.extend(self.columns(&names, &table)?.into_iter().filter(|(name, _)| name != "_"));
            self.steps.retain(|step| step.names != [over.text()]);
        }
        self.block(node.field("body"));
        Some(())
    }

    /// Go's. The rows of a table get the names of their fields, and a value for those that they leave out.
    pub(super) fn composite(&self, node: Syntax<'f>) -> Option<Term> {
        let ty = node.field("type")?;
        let mut parts = node.list("body").into_iter().map(|it| self.term(it)).collect_vec();
        let row = ty.field("element").or(ty.field("value")).filter(|it| it.kind() == "struct_type");
        let fields = row.into_iter().flat_map(Syntax::children).flat_map(Syntax::children);
        let fields = fields.flat_map(|it| it.names().into_iter().map(move |name| (name, it.field_text("type"))));
        let fields = fields.collect_vec();
        for row in parts.iter_mut().filter(|_| !fields.is_empty()) {
            let row = if row.form == Form::record() { row } else { row.parts.last_mut()? };
            let value = |(at, (name, ty)): (usize, &(&str, &str))| {
                let placed = row.parts.get(at).filter(|it| !matches!(it.form, Form::Named(_)));
                row.field(name).or(placed).cloned().unwrap_or_else(|| zero(ty)).named(*name)
            };
            row.parts = fields.iter().enumerate().map(value).collect();
        }
        Some(match ty.kind() {
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                Form::List(format!("{}{{", ty.dedented()), "}".into()).of(parts)
            }
            _ => Form::Record(ty.dedented()).of(parts),
        })
    }
}

/// What Go's `range` gives: a key or a place, and a value.
fn ranged(table: Term) -> Term {
    let pair = |(at, row): (usize, Term)| match row.form {
        Form::Entry => Form::list().of(row.parts),
        Form::Named(key) => Form::list().of([Term::name(key)].into_iter().chain(row.parts)),
        _ => Form::list().of([Term::number(at), row]),
    };
    match table.form {
        Form::List(..) | Form::Record(_) => Form::list().of(table.parts.into_iter().enumerate().map(pair)),
        _ => table,
    }
}

fn zero(ty: &str) -> Term {
    match ty {
        "bool" => Form::Bool(false).into(),
        "string" => Term::text(""),
        "int" | "int64" | "float64" => Term::number(0),
        _ => Term::source(format!("*new({ty})")),
    }
}
