//! Reads claims: the least that each sentence says, with no attempt at its conditions.

mod amounts;
mod calendar;
mod checklists;
mod permissions;
mod relations;

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{RequirementId, Review, Rule, RuleId, Term};
use proviso_rules::{APPLIES, Claim, Expr, Field, Gist, Outcome, Quantity, Table, Type, Unit};
use proviso_words::is_chinese;

use super::draft::{Condition, Draft, DraftRow};
use super::phrases::{Lexicon, phrases};
use crate::Copies;
use crate::amendments::Amendment;
use crate::outline::Purpose;
use crate::sentences::{Address, Sentence};
use crate::tokens::Token;

/// How many sentences on either side are taken to be steps of the same calculation.
const NEIGHBOURS: usize = 5;
const MAX_NAME_WORDS: usize = 4;

/// A sentence among its neighbours.
struct Reader<'r> {
    sentences: &'r [Sentence<'r>],
    at: usize,
    lexicon: &'r Lexicon<'r>,
    /// The last note on each figure.
    amended: &'r BTreeMap<Address, &'r Amendment>,
}

pub fn read(sentences: &[Sentence<'_>], amendments: &[Amendment], glossary: &[Term]) -> Vec<Claim> {
    let lexicon = &Lexicon::new(sentences, glossary);
    let amended = &amendments.iter().map(|it| (it.target, it)).collect();
    let is_read = |(_, it): &(usize, &Sentence<'_>)| {
        it.statement.section.purpose != Purpose::History && !is_chinese(&it.requirement.quote)
    };
    let (mut claims, mut copies) = (Vec::new(), Copies::default());
    for (at, _) in sentences.iter().enumerate().filter(is_read) {
        let reader = Reader { sentences, at, lexicon, amended };
        let own = [
            amounts::read(&reader),
            relations::read(&reader),
            calendar::read(&reader),
            checklists::read(&reader),
            permissions::read(&reader),
        ];
        for (gist, table) in own.into_iter().flatten() {
            let Ok(table) = table.to_string().parse::<Table>() else { continue };
            let [source, copy] = copies.next(format!("{} {}", reader.id(), kind(&gist)));
            let (id, review) = (RuleId::derive(["claim", &source, &copy]), Review::proposed_by_engine());
            let rule = Rule { id, text: table.to_string(), is_claim: true, review, ..Rule::default() };
            claims.push(Claim { rule, topic: reader.topic(&gist, &table), gist });
        }
    }
    claims
}

fn kind(gist: &Gist) -> &'static str {
    match gist {
        Gist::Figure => "figure",
        Gist::Threshold => "threshold",
        Gist::Total => "total",
        Gist::Edge => "edge",
        Gist::Margin { .. } => "margin",
        Gist::OwnOnly { .. } => "ownership",
        Gist::Bound { .. } => "bound",
        Gist::Limit { .. } => "limit",
        Gist::Indifference { .. } => "indifference",
        Gist::Best { .. } => "precedence",
        Gist::Calendar(_) => "calendar",
        Gist::Rounding { .. } => "rounding",
        Gist::Checklist { .. } => "checklist",
        Gist::Exclusion { .. } => "exclusion",
        Gist::Ban { .. } => "permissions",
        Gist::SelfDealing => "self-dealing",
    }
}

impl<'r> Reader<'r> {
    fn sentence(&self) -> &'r Sentence<'r> {
        &self.sentences[self.at]
    }

    fn id(&self) -> &'r RequirementId {
        &self.sentence().requirement.id
    }

    /// None for a table's row.
    fn prose(&self) -> &'r [Token] {
        if self.sentence().is_row() { &[] } else { &self.sentence().cells[0] }
    }

    fn figures(&self) -> Vec<Quantity> {
        self.sentence().figures().map(|(.., it)| it.quantity.clone()).collect()
    }

    /// The sentences before it in its section, the nearest first.
    fn earlier(&self) -> impl Iterator<Item = &'r Sentence<'r>> {
        self.sentences[..self.at].iter().rev().take(NEIGHBOURS).take_while(|it| self.is_near(it))
    }

    fn later(&self) -> impl Iterator<Item = &'r Sentence<'r>> {
        self.sentences[self.at + 1..].iter().take(NEIGHBOURS).take_while(|it| self.is_near(it))
    }

    fn is_near(&self, other: &Sentence<'_>) -> bool {
        std::rc::Rc::ptr_eq(&other.statement.section, &self.sentence().statement.section)
    }

    /// The sentence before, if it is in the same paragraph.
    fn previous(&self) -> Option<&'r Sentence<'r>> {
        self.earlier().next().filter(|it| it.paragraph == self.sentence().paragraph)
    }

    fn topic(&self, gist: &Gist, table: &Table) -> String {
        let (own, cites) = (self.sentence(), table.cites());
        let notes = self.amended.range((self.at, 0, 0)..(self.at + 1, 0, 0)).map(|(_, it)| &self.sentences[it.note]);
        let cited = notes.chain(self.later()).filter(|it| cites.contains(&it.requirement.id));
        // Who else is in a table tells what it is about.
        let rows = self.earlier().chain(self.later()).filter(|it| it.is_row() && it.is_read_with(own));
        let others = rows.filter(|_| matches!(gist, Gist::OwnOnly { .. })).filter_map(|it| it.statement.cells().next());
        // A figure speaks for itself. A sentence without one often leans on the one before.
        let before = self.previous().filter(|_| table.figures().is_empty() || *gist == Gist::Total);
        let quotes = before.into_iter().chain([own]).chain(cited).map(|it| it.requirement.quote.as_str());
        let header = own.statement.header.into_iter().flatten().map(|title| title.text.as_str());
        [own.statement.section.title().as_str()].into_iter().chain(header).chain(others).chain(quotes).join(" ")
    }

    fn table(&self, name: &str, output: Type, rows: Vec<(Vec<Condition>, Outcome)>) -> Table {
        let rows = rows.into_iter().map(|(when, then)| DraftRow::new(when, then, vec![self.id().clone()])).collect();
        let (name, output) =
            (self.sentence().statement.section.name_for(name), Field { name: "result".into(), ty: output });
        Draft { name, output, operands: Vec::new(), rows }.finish()
    }

    /// `when applies then result is unchanged by factor`.
    fn unchanged_by(&self, name: &str, factor: &str, output: Type) -> Table {
        let row = (vec![Condition::Flag(APPLIES.into(), true)], Outcome::UnchangedBy(factor.into()));
        let mut table = self.table(name, output, vec![row]);
        table.inputs.push(Field { name: factor.into(), ty: Type::YesNo });
        table
    }
}

/// The words of some tokens, with the nouns that their figures count.
fn text(tokens: &[Token]) -> String {
    let word = |token: &Token| match token.figure().map(|it| &it.quantity.unit) {
        Some(Unit::Named(noun)) => noun.clone(),
        _ => token.word().into(),
    };
    tokens.iter().map(word).filter(|word| !word.is_empty()).join(" ")
}

fn quotes<'s>(sentences: impl Iterator<Item = &'s Sentence<'s>>) -> String {
    sentences.map(|it| &it.requirement.quote).join(" ")
}

/// A short name for what some tokens speak of.
fn name(tokens: &[Token]) -> Option<String> {
    Some(phrases(tokens).first()?.words.iter().take(MAX_NAME_WORDS).join(" "))
}

fn literal(figure: &crate::tokens::Figure) -> Expr {
    Expr::Literal(figure.quantity.clone())
}
