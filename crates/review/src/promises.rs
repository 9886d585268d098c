//! One sentence can promise several things, and a rule checks one output.

use std::collections::HashSet;
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_extract::figures_in;
use proviso_rules::{Row, Table};
use proviso_words::{akin, stems};
use regex::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(if|when|whenever|unless|once|after|before|while|provided|where)\b([^,;]|,\d)*"));
static JOINT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i);|,? and (then )?|；|，并"));
static VERB: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(must|shall|will|should|may|can|cannot|is|are|gets?|becomes?|stays?|remains?)\b"));
/// A verb that shares the subject of the one before it, known by the object that follows.
static SECOND_VERB: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^[a-z]+ (the|an?|it|its|them|their|no)\b|^\p{Han}"));
static NO_VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(at|by|for|from|in|of|on|to|with|within|over|under|above|below|all|both|not|only)\b")
});

/// A promise of the sentence that none of these rows stands for.
pub fn unasserted<'r>(sentence: &str, rows: impl Iterator<Item = (&'r Table, &'r Row)>) -> Option<String> {
    let promises = promises(sentence);
    if promises.len() < 2 {
        return None;
    }
    let everywhere = stems(sentence).into_iter().counts();
    let is_about = |promise: &str, table: &Table, row: &Row| {
        let said = stems(&format!("{} {}", table.output.name, table.show_outcome(&row.clause.then)));
        let own = stems(promise).into_iter().counts().into_iter().filter(|(stem, n)| everywhere.get(stem) == Some(n));
        let used = row.clauses().flat_map(|clause| clause.figures()).collect_vec();
        { own }.any(|(stem, _)| said.iter().any(|word| akin(word, &stem)))
            || figures_in(promise).iter().any(|figure| used.iter().any(|it| it.base == figure.base))
    };
    let (mut asserted, mut unplaced) = (HashSet::new(), 0);
    for rows in rows.into_group_map_by(|(table, _)| &table.name).into_values() {
        let own = promises.iter().filter(|it| rows.iter().any(|(table, row)| is_about(it, table, row))).collect_vec();
        // A rule in other words than the sentence's still checks one of its promises, most likely the first.
        unplaced += usize::from(own.is_empty());
        asserted.extend(own);
    }
    promises.iter().filter(|promise| !asserted.contains(promise)).nth(unplaced).cloned()
}

fn promises(sentence: &str) -> Vec<String> {
    let consequence = CONDITION.replace_all(sentence, "");
    let mut promises: Vec<String> = Vec::new();
    for part in JOINT.split(&consequence).map(|part| part.trim_matches([' ', ',', '.', '。'])) {
        // In "a bag that is wet and is heavy", both verbs describe the bag.
        let is_described = |last: &String| last.contains(" that ") && VERB.find_iter(last).count() < 2;
        let has_verb = VERB.is_match(part) || SECOND_VERB.is_match(part) && !NO_VERB.is_match(part);
        let is_clause = |last: &String| VERB.is_match(last) || !VERB.is_match(part);
        match promises.last_mut() {
            Some(last) if !has_verb || !is_clause(last) || is_described(last) && VERB.is_match(part) => {
                *last += &format!(" and {part}")
            }
            _ => promises.push(part.into()),
        }
    }
    promises
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left_out(sentence: &str, rules: &[&str]) -> Option<String> {
        let table = |rest: &&str| format!("rule {rest}  # R-1").parse::<Table>().unwrap();
        let tables = rules.iter().map(table).collect_vec();
        unasserted(sentence, tables.iter().map(|table| (table, &table.rows[0])))
    }

    #[test]
    fn a_promise_needs_a_rule_of_its_own() {
        let verdict = "A\n inputs wet: yes/no\n output outcome: verdict\n a: when wet then rejected";
        let alert = "B\n inputs wet: yes/no\n output notified: yes/no\n a: when wet then notified = yes";
        let sentence = "If a bag is wet and is open, the desk must refuse it and notify the porter.";
        assert_eq!(left_out(sentence, &[verdict]).as_deref(), Some("notify the porter"));
        assert_eq!(left_out(sentence, &[alert]).as_deref(), Some("the desk must refuse it"));
        assert_eq!(left_out(sentence, &[verdict, alert]), None);
        assert_eq!(left_out("A wet bag is rejected; the door stays shut.", &[verdict]).unwrap(), "the door stays shut");
    }

    #[test]
    fn a_list_or_a_range_is_one_promise() {
        for sentence in [
            "Bags and boxes are rejected.",
            "The fee is $2 between 8 and 10 pm.",
            "A bag that is wet and is open must be rejected.",
            "It is free on Mondays and on the last day.",
            "The fee is $5 when the bag is large and the desk is shut.",
        ] {
            assert_eq!(promises(sentence).len(), 1, "{sentence}");
        }
    }
}
