//! Reads Chinese, by its function words and by what each document itself shows. There is no dictionary.

mod facts;
pub mod figures;
pub mod filter;
pub mod layout;
mod reader;
mod vocabulary;
mod words;

use itertools::Itertools;
use proviso_domain::Term;
use proviso_rules::{Table, Unit};
use proviso_words::narrowed;

use self::reader::Reader;
use self::vocabulary::Vocabulary;
use crate::outline::{Statement, bare_title};
use crate::rules::assembly::{Setting, assemble};
use crate::rules::elements::{Consequence, Fact, Kind, Operand, Provision};
use crate::sentences::Sentence;
use crate::tokens::{Figure, Role, Token, split};

/// A cell or a sentence as the readers of tables and figures take it: a bound with its words is one token.
pub fn tokens(text: &str) -> Vec<Token> {
    let text = words::tidy_figures(&narrowed(text));
    let bounds = Vocabulary::default().measured(&text).map(|found| found.fact.conjuncts());
    let bound = |fact: Fact| match fact {
        Fact::Compare(_, operator, Operand::Figure(quantity)) => {
            Some(Token::Figure(Figure { quantity, role: Role::Bound { operator, clear: true, caps: false } }))
        }
        _ => None,
    };
    let found = figures::find(&text);
    let bounds = bounds.into_iter().flatten().filter_map(bound).collect_vec();
    if !bounds.is_empty() && bounds.len() == found.len() {
        return bounds;
    }
    let mut tokens = Vec::new();
    let mut read_to = 0;
    for figure in found {
        tokens.extend(split(&text[read_to..figure.range.start]));
        tokens.push(Token::Figure(Figure { quantity: figure.quantity, role: Role::Value }));
        read_to = figure.range.end;
    }
    tokens.extend(split(&text[read_to..]));
    tokens
}

/// The rules of one document. `statements` are all of it, and `sentences` its Chinese requirements in prose.
pub fn rules(statements: &[Statement<'_>], sentences: &[&Sentence<'_>], glossary: &[Term]) -> Vec<Table> {
    let quote = |sentence: &Sentence<'_>| narrowed(&sentence.requirement.quote);
    let place =
        |sentence: &Sentence<'_>| (sentence.statement.passage().id, sentence.statement.article.map(str::to_owned));
    let articles = sentences.chunk_by(|a, b| place(a) == place(b)).collect_vec();
    let texts = articles.iter().map(|article| article.iter().map(|sentence| quote(sentence)).join("")).collect_vec();
    let everything = statements.iter().map(|statement| narrowed(&statement.text())).collect_vec();
    let title = statements.first().and_then(|first| first.section.path.first());
    let vocabulary = Vocabulary::new(title.map_or("", String::as_str), &everything, &texts, glossary);

    let mut provisions = Vec::new();
    let mut homes = Vec::new();
    for article in articles {
        let section = &article[0].statement.section;
        let mut reader =
            Reader::new(&vocabulary, &section.path.iter().map(|heading| narrowed(&bare_title(heading))).collect_vec());
        article.iter().for_each(|sentence| reader.read(&quote(sentence), &sentence.requirement.id));
        name_bare_measures(&mut reader.provisions);
        provisions.extend(reader.provisions);
        homes.resize(provisions.len(), section.title());
    }
    name_missing_actions(&mut provisions, &homes);
    let provisions = with_periods_joined(provisions);
    let setting = Setting {
        families: vocabulary.families(),
        context: vocabulary.context,
        actions: Some(Kind { key: "操作".into(), members: vocabulary.actions }),
    };
    assemble(&provisions, &setting)
}

/// In "保价金额应当为100元的整数倍,且不高于2万元" the second amount has no name of its own, and is the first.
fn name_bare_measures(provisions: &mut [Provision]) {
    let mut named: Vec<(String, Unit)> = Vec::new();
    for atom in provisions.iter_mut().flat_map(Provision::atoms_mut) {
        let (Fact::Compare(input, _, Operand::Figure(figure)) | Fact::Multiple(input, figure)) = atom else { continue };
        match named.iter().rfind(|(_, unit)| unit.goes_with(&figure.unit)) {
            Some((name, _)) if input == facts::dimension(&figure.unit) => input.clone_from(name),
            _ => named.push((input.clone(), figure.unit.clone())),
        }
    }
}

/// A constraint that names no action is on the one that its scope says most about, or else on its section's topic.
fn name_missing_actions(provisions: &mut [Provision], sections: &[String]) {
    let constraints =
        provisions.iter().filter(|own| matches!(own.result, Consequence::Requires(_)) && !own.action.is_empty());
    let counts = constraints
        .flat_map(|own| {
            own.scope.last().into_iter().chain(own.scope.first()).map(|way| (way.clone(), own.action.clone()))
        })
        .counts();
    for (provision, section) in provisions.iter_mut().zip(sections).filter(|(own, _)| own.action.is_empty()) {
        let candidates = counts.iter().filter(|((way, _), _)| provision.scope.last() == Some(way));
        let likeliest = candidates.max_by_key(|((_, action), count)| (**count, action));
        provision.action = likeliest.map_or(section, |((_, action), _)| action).clone();
    }
}

/// The periods that are given for one action are alternatives: it must fall in any one of them.
#[expect(clippy::result_large_err, reason = "`coalesce` takes back the pair that it does not join")]
fn with_periods_joined(provisions: Vec<Provision>) -> Vec<Provision> {
    let is_period = |fact: &Fact| fact.atoms().iter().all(|atom| matches!(atom, Fact::During { .. }));
    let subject = |own: &Provision| (own.action.clone(), own.scope.clone(), own.when.clone(), own.cite.clone());
    let joined = provisions.into_iter().coalesce(|mut first, second| match (&first.result, &second.result) {
        (Consequence::Requires(a), Consequence::Requires(b))
            if is_period(a) && is_period(b) && subject(&first) == subject(&second) =>
        {
            first.result = Consequence::Requires(Fact::Any([a.clone().disjuncts(), vec![b.clone()]].concat()));
            Ok(first)
        }
        _ => Err((first, second)),
    });
    joined.collect()
}
