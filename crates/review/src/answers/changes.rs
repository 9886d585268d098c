//! Makes and undoes an answer's changes. Doing either twice is the same as doing it once.

use itertools::Itertools;
use proviso_domain::{Answer, Knowledge, RequirementId, Review, Rule, RuleChange};
use proviso_extract::free_label;
use proviso_rules::{Clause, Reading, ReadingKind, Row, RuleError, Table};

use crate::analysis::rule_basis;
use crate::basis::by_id;

pub fn make(knowledge: &mut Knowledge, answer: &Answer, may_change: fn(&Rule) -> bool) -> Result<(), RuleError> {
    for change in &answer.changes {
        if let (RuleChange::AddRule { rule, text }, None) = (change, knowledge.rule(change.rule())) {
            knowledge.rules.push(Rule {
                id: rule.clone(),
                text: text.clone(),
                review: Review::proposed_by_engine(),
                ..Rule::default()
            });
        }
    }
    edit(knowledge, answer.changes.iter(), may_change, |table, change| forwards(table, change, &answer.requirement))
}

pub fn undo(knowledge: &mut Knowledge, answer: &Answer, may_change: fn(&Rule) -> bool) {
    let is_added = |rule: &Rule| {
        answer.changes.iter().any(|change| matches!(change, RuleChange::AddRule { rule: id, .. } if *id == rule.id))
    };
    knowledge.rules.retain(|rule| !(is_added(rule) && may_change(rule)));
    let is_made = |rule: &Rule| rule.text.contains(answer.requirement.as_str());
    let made =
        answer.changes.iter().rev().filter(|change| knowledge.rule(change.rule()).is_some_and(is_made)).collect_vec();
    // A rule that would not stand without the change keeps it, and goes stale for citing what is gone.
    let _ =
        edit(knowledge, made.into_iter(), may_change, |table, change| backwards(table, change, &answer.requirement));
}

fn edit<'c>(
    knowledge: &mut Knowledge,
    changes: impl Iterator<Item = &'c RuleChange>,
    may_change: fn(&Rule) -> bool,
    step: impl Fn(&mut Table, &RuleChange) -> Option<()>,
) -> Result<(), RuleError> {
    let changes = changes.into_group_map_by(|change| change.rule());
    for rule in knowledge.rules.iter_mut().filter(|rule| changes.contains_key(&rule.id) && may_change(rule)) {
        let before: Table = rule.text.parse()?;
        let mut table = before.clone();
        for change in &changes[&rule.id] {
            step(&mut table, change);
        }
        if table != before {
            let text = with_remarks(&table.to_string(), &rule.text);
            text.parse::<Table>()?;
            rule.text = text;
            rule.review.basis = rule_basis(rule, &by_id(&knowledge.requirements));
        }
    }
    Ok(())
}

/// `None` where the change was made before, or its row is gone.
fn forwards(table: &mut Table, change: &RuleChange, answer: &RequirementId) -> Option<()> {
    let cite = |row: &mut Row, is_decisive: bool| {
        row.clause.cites.retain(|id| id != answer);
        row.clause.cites.insert(if is_decisive { 0 } else { row.clause.cites.len() }, answer.clone());
    };
    match change {
        RuleChange::Override { row, over, .. } => {
            let over = find(table, over)?.label.clone();
            let row = find(table, row).filter(|row| !row.overrides.contains(&over))?;
            row.overrides.push(over);
            cite(row, false);
        }
        RuleChange::DropOverride { row, over, .. } => {
            let over = find(table, over)?.label.clone();
            find(table, row)?.overrides.retain(|label| *label != over);
        }
        RuleChange::AddRow { clause, overrides, .. }
            if !table.rows.iter().any(|row| row.clause.cites == [answer.clone()]) =>
        {
            let overrides = overrides.iter().map(|row| Some(find(table, row)?.label.clone())).collect::<Option<_>>()?;
            let clause = Clause { cites: vec![answer.clone()], ..table.parse_clause(clause).ok()? };
            table.rows.push(Row { label: free_label(table), clause, overrides, readings: Vec::new() });
        }
        RuleChange::Reword { row, clause, .. } => {
            let Clause { when, then, .. } = table.parse_clause(clause).ok()?;
            let row = find(table, row)?;
            (row.clause.when, row.clause.then) = (when, then);
            cite(row, true);
        }
        RuleChange::DropReading { row, clause, .. } => {
            let Clause { when, then, .. } = table.parse_clause(clause).ok()?;
            let row = find(table, row)?;
            let at = row.readings.iter().position(|own| {
                own.kind == ReadingKind::Possible && own.clause.when == when && own.clause.then == then
            })?;
            row.readings.remove(at);
            cite(row, false);
        }
        RuleChange::AddRow { .. } | RuleChange::AddRule { .. } => {}
    }
    Some(())
}

fn backwards(table: &mut Table, change: &RuleChange, answer: &RequirementId) -> Option<()> {
    let row = match change {
        RuleChange::Override { row, over, .. } => {
            let over = find(table, over)?.label.clone();
            let row = find(table, row)?;
            row.overrides.retain(|label| *label != over);
            row
        }
        RuleChange::DropOverride { row, over, .. } => {
            let over = find(table, over)?.label.clone();
            let row = find(table, row).filter(|row| !row.overrides.contains(&over))?;
            row.overrides.push(over);
            row
        }
        RuleChange::AddRow { .. } => {
            let added = table.rows.remove(table.rows.iter().position(|row| row.clause.cites == [answer.clone()])?);
            table.rows.iter_mut().for_each(|row| row.overrides.retain(|label| *label != added.label));
            return Some(());
        }
        RuleChange::Reword { row: old, clause, .. } => {
            let Clause { when, then, .. } = table.parse_clause(old).ok()?;
            let row = find(table, clause)?;
            (row.clause.when, row.clause.then) = (when, then);
            row
        }
        RuleChange::DropReading { row, clause, cites, .. } => {
            let clause = Clause { cites: cites.clone(), ..table.parse_clause(clause).ok()? };
            let row = find(table, row)?;
            row.readings.insert(0, Reading { kind: ReadingKind::Possible, clause });
            row
        }
        RuleChange::AddRule { .. } => return None,
    };
    row.clause.cites.retain(|id| id != answer);
    Some(())
}

fn find<'t>(table: &'t mut Table, clause: &str) -> Option<&'t mut Row> {
    let at = table.rows.iter().position(|row| table.show_clause(&row.clause) == clause)?;
    table.rows.get_mut(at)
}

/// A table holds no remarks, so the printed lines get back those that the old text had: after a row, or on a line alone.
fn with_remarks(printed: &str, old: &str) -> String {
    let opening = |line: &str| line.trim().split([':', '=']).next().unwrap_or_default().to_owned();
    let mut unused = old.lines().collect_vec();
    let mut lines = Vec::new();
    for line in printed.lines() {
        let Some(at) = unused.iter().position(|own| opening(own) == opening(line)) else {
            lines.push(line.to_owned());
            continue;
        };
        let own = unused.remove(at);
        let above = unused[..at].iter().rev().take_while(|own| own.trim_start().starts_with('#')).count();
        lines.extend(unused.drain(at - above..at).map(str::to_owned));
        let remark = own.split_once(" # ").and_then(|(_, cites)| cites.find('"').map(|start| &cites[start..]));
        lines
            .push(remark.filter(|_| line.contains(" # ")).map_or(line.to_owned(), |remark| format!("{line} {remark}")));
    }
    lines.extend(unused.into_iter().filter(|own| own.trim_start().starts_with('#')).map(str::to_owned));
    lines.join("\n")
}
