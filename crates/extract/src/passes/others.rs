//! Turns "any other permit type" into the members that the sentences round it do not name.

use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::Term;
use proviso_rules::{Expr, Field, OTHER, Row, Table, Type};

use super::kinds::{family_of, replace_members, set_members, unnamed};
use super::{Book, enumerations, narrow, rewrite};
use crate::glossary::Families;
use crate::outline::pattern;
use crate::sentences::Sentence;

/// How far back a section is searched for the members that were named.
const MAX_CONTEXT: usize = 12;

pattern!(
    THE_REST,
    r"(?i)(?:^|[,;:] |\b(?:any|all|every|the|for|on|and|of|with) )(?:other|remaining) ((?:[\w-]+ ?){1,4})|其[他它余]的?(\p{Han}{2,10})"
);
pattern!(EVERYONE_ELSE, r"(?i)\b(every|any)(one|body|thing) else\b|\b(all|any|the) others?\b|\bthe rest\b|其[他它余]");
pattern!(REST_WORD, r"(?i)^((any|all|every) )?other\b|^其[他它余]");

pub fn name_the_rest(book: &mut Book<'_>) {
    for entry in 0..book.entries.len() {
        for at in
            book.entries[entry].table.cites().iter().filter_map(|id| book.positions.get(id).copied()).collect_vec()
        {
            if let Some((family, rest)) = rest_in(book, &book.entries[entry].table, at) {
                let (families, id) = (&book.families, &book.sentences[at].requirement.id);
                book.entries[entry]
                    .change(|table| spell_out(table, families, family, &rest, |row| row.clause.cites.contains(id)));
            }
        }
    }
}

/// The family whose other members the sentence at `at` speaks of, and those members.
fn rest_in<'a>(book: &Book<'a>, table: &Table, at: usize) -> Option<(&'a Term, Vec<String>)> {
    let (families, quote) = (&book.families, &book.sentences[at].requirement.quote);
    let mut candidates = THE_REST.captures_iter(quote).flat_map(|found| called(book, &found)).collect_vec();
    if candidates.is_empty() && EVERYONE_ELSE.is_match(quote) {
        let named = enumerations(table)
            .into_iter()
            .map(|(_, members)| members.into_iter().filter(|own| !REST_WORD.is_match(own)).collect_vec());
        candidates.extend(named.filter_map(|members| family_of(families, &members)));
    }
    let scored = candidates.into_iter().map(|family| {
        let own = choices(table).into_iter().filter(|name| families.member(family, name).is_some()).collect_vec();
        let around = context(book.sentences, at).map(|run| {
            run.iter()
                .flat_map(|sentence| families.mentioned(family, &sentence.requirement.quote))
                .cloned()
                .collect_vec()
        });
        let around = around.into_iter().find(|named| !named.is_empty()).filter(|_| own.is_empty());
        let rest = unnamed(families, family, &around.unwrap_or(own));
        (family.members.len() - rest.len(), family, rest)
    });
    let (_, family, rest) = scored
        .filter(|(named, _, rest)| *named > 0 && !rest.is_empty())
        .min_by_key(|(named, _, rest)| (usize::MAX - named, rest.len()))?;
    Some((family, rest))
}

/// The families that the longest opening of the words after "other" names.
fn called<'a>(book: &Book<'a>, found: &regex::Captures<'_>) -> Vec<&'a Term> {
    let (words, is_chinese) = found.get(1).map_or_else(|| (&found[2], true), |words| (words.as_str().trim(), false));
    let ends =
        words.char_indices().filter(|(_, letter)| is_chinese || *letter == ' ').map(|(at, _)| at).chain([words.len()]);
    let named = |name: &str| {
        // A Chinese sentence leaves out the start of a long name once its subject is clear.
        let longer = book.glossary.iter().filter(|term| {
            is_chinese && name.chars().count() > 1 && term.members.len() > 1 && term.name.ends_with(name)
        });
        book.families.called(name).iter().copied().chain(longer).collect_vec()
    };
    ends.rev().map(|end| named(&words[..end])).find(|families| !families.is_empty()).unwrap_or_default()
}

/// The sentence with its paragraph, list or table, and then with what came before it in its section.
fn context<'s, 'a>(sentences: &'s [Sentence<'a>], at: usize) -> [&'s [Sentence<'a>]; 2] {
    let own = sentences[at].statement;
    let in_section = |other: &&Sentence<'_>| Rc::ptr_eq(&other.statement.section, &own.section);
    let in_block = |other: &&Sentence<'_>| in_section(other) && other.statement.block == own.block;
    let before = || sentences[..at].iter().rev().take(MAX_CONTEXT);
    let after = sentences[at..].iter().take(MAX_CONTEXT).take_while(in_block).count();
    [
        &sentences[at - before().take_while(in_block).count()..at + after],
        &sentences[at - before().take_while(in_section).count()..=at],
    ]
}

/// The names of a table's yes/no inputs and of the members of its enumerations.
fn choices(table: &Table) -> Vec<String> {
    let flags = table.inputs.iter().filter(|input| input.ty == Type::YesNo).map(|input| input.name.clone());
    flags.chain(enumerations(table).into_iter().flat_map(|(_, members)| members)).collect()
}

fn spell_out<'a>(
    table: &mut Table,
    families: &Families<'a>,
    family: &'a Term,
    rest: &[String],
    says_so: impl Fn(&Row) -> bool,
) {
    let is_member = |name: &String| families.member(family, name).is_some();
    let is_rest = |name: &String| name != OTHER && REST_WORD.is_match(name);
    let known =
        enumerations(table).into_iter().find(|(_, members)| members.iter().any(|own| is_member(own) || is_rest(own)));
    let (input, members) = known.unwrap_or_else(|| (family.name.to_lowercase(), Vec::new()));
    if table.input(&input).is_none() {
        table.inputs.insert(0, Field { name: input.clone(), ty: Type::Enumeration(Vec::new()) });
    }
    // Kinds that were read as separate yes/no inputs exclude each other, so they join the enumeration.
    let names_family = |name: &String| families.called(name).iter().any(|called| called.name == family.name);
    let joins = |field: &Field| {
        field.ty == Type::YesNo && (is_member(&field.name) || is_rest(&field.name) || names_family(&field.name))
    };
    let flags = table.inputs.extract_if(.., |field| joins(field)).map(|field| field.name).collect_vec();
    let meant = |flag: &String| families.member(family, flag).map_or(rest.to_vec(), |member| vec![member.clone()]);
    rewrite(table, &|part| match part {
        Expr::Name(flag) if flags.contains(flag) => Some(Expr::is(&input, meant(flag))),
        _ => None,
    });
    set_members(table, &input, members.into_iter().chain(flags.iter().flat_map(meant)).chain(rest.to_vec()).collect());
    let declared = table.input(&input).map_or(Vec::new(), |field| field.ty.choices()).into_iter().map(str::to_owned);
    let declared = declared.filter(|own| !REST_WORD.is_match(own)).sorted_by_key(|own| rest.contains(own)).collect();
    replace_members(table, &input, &|member| {
        if REST_WORD.is_match(member) { rest.to_vec() } else { vec![member.clone()] }
    });
    set_members(table, &input, declared);

    let is_silent = |row: &Row| row.clause.when.iter().all(|when| !when.names().contains(&input.as_str()));
    for at in (0..table.rows.len()).filter(|at| says_so(&table.rows[*at]) && is_silent(&table.rows[*at])).collect_vec()
    {
        // What came before an `otherwise` still does.
        if table.rows[at].clause.when.is_none() && !table.rows[at].clause.is_relation() {
            let label = table.rows[at].label.clone();
            let earlier = table
                .rows
                .iter_mut()
                .filter(|row| row.clause.when.is_some() && is_silent(row) && !row.clause.is_relation());
            earlier.for_each(|row| row.overrides.push(label.clone()));
        }
        narrow(&mut table.rows[at], &Expr::is(&input, rest.to_vec()));
    }
}
