//! Requirements whose wording stands where a figure should.

use itertools::Itertools;
use proviso_domain::{Knowledge, Question, QuestionId, QuestionKind, Requirement, RequirementId, RuleChange, RuleId};
use proviso_extract::{VagueKind, Vagueness, figures_in, rules_of, vagueness};
use proviso_rules::Quantity;
use proviso_words::is_chinese;

use super::outcomes::replace_figure;
use super::{Open, Settlement};
use crate::basis::Rulebook;

pub fn wording<'a>(knowledge: &'a Knowledge, book: &'a Rulebook<'a>) -> Vec<Open<'a>> {
    let standing =
        knowledge.requirements.iter().filter(|item| item.superseded_by.is_none() && !item.place.spans.is_empty());
    let vague = standing.filter_map(|requirement| Some((requirement, vagueness(&requirement.quote)?)));
    let open = |(requirement, vague): (&'a Requirement, Vagueness)| {
        let citing = book.rules.iter().filter(|(_, table)| table.cites().contains(&requirement.id)).collect_vec();
        // Whoever wrote a rule from the sentence has decided what it means.
        if citing.iter().any(|(rule, _)| rule.review.is_vouched_for()) {
            return None;
        }
        let (text, example, answers) = ask(&requirement.quote, &vague);
        let question = Question {
            id: QuestionId::derive([QuestionKind::Vague.name(), requirement.id.as_str()]),
            kind: QuestionKind::Vague,
            rule: None,
            requirements: vec![requirement.id.clone()],
            text,
            example,
            answers,
        };
        let settle = move |answer: &str, id: &RequirementId| {
            let Some(sentence) = restated(&requirement.quote, &vague, answer) else { return Settlement::default() };
            let figures = approximate(&requirement.quote, &vague)
                .zip(figures_in(&sentence).into_iter().nth(position(&requirement.quote, &vague)));
            let changes = match figures.filter(|_| !citing.is_empty()) {
                Some((old, new)) => citing
                    .iter()
                    .flat_map(|(rule, table)| replace_figure(&rule.id, table, &requirement.id, &old, &new))
                    .collect(),
                None => {
                    let texts = rules_of(&sentence, id, &knowledge.glossary).into_iter().enumerate();
                    texts
                        .map(|(at, text)| RuleChange::AddRule {
                            rule: RuleId::derive([id.as_str(), &at.to_string()]),
                            text,
                        })
                        .collect()
                }
            };
            Settlement { sentence: Some(sentence), changes }
        };
        Some(Open { question, settle: Box::new(settle) })
    };
    vague.filter_map(open).collect()
}

/// The question, the example and the suggested answers.
fn ask(quote: &str, vague: &Vagueness) -> (String, String, Vec<String>) {
    let (words, about) = (quote[vague.words.clone()].trim(), &vague.about);
    let (question, example) = match vague.kind {
        VagueKind::Undecided => ("What takes the place of", "any case of this sentence has no expected result".into()),
        VagueKind::Time => ("How long is", "1 hour later, and 3 days later".into()),
        VagueKind::Frequency => ("How often is", "once an hour, and once a month".into()),
        VagueKind::Size => ("Which figure marks off", format!("two {about}, one ten times the other")),
        VagueKind::Amount => ("How much is", "3, and 300".into()),
        VagueKind::Separator => {
            let readings = [about.replace('.', ""), about.trim_end_matches('0').trim_end_matches('.').into()];
            let [large, small] = readings.map(|number| words.replace(about, &number));
            let question = format!("Is “{words}” {large} or {small}? Its dot may group thousands or start decimals.");
            return (question, words.into(), vec![large, small]);
        }
        VagueKind::Approximate => {
            let near = approximate(quote, vague).and_then(|figure| {
                Some(figure.unit.of(figure.base.checked_add(figure.base / proviso_domain::Decimal::TEN)?))
            });
            let near = near.map_or(format!("a tenth more than {about}"), |near| near.to_string());
            return (
                format!("Is “{words}” exact? A test cannot tell whether {near} would do."),
                near,
                vec![about.clone()],
            );
        }
    };
    let doubt = match vague.kind {
        VagueKind::Undecided => "Until then, no test can be written from the sentence.".into(),
        _ => format!("A test cannot tell between {example}."),
    };
    (format!("{question} “{words}”? {doubt}"), example, Vec::new())
}

/// How many figures come before the vague words.
fn position(quote: &str, vague: &Vagueness) -> usize {
    figures_in(&quote[..vague.words.start]).len()
}

fn approximate(quote: &str, vague: &Vagueness) -> Option<Quantity> {
    figures_in(quote)
        .into_iter()
        .nth(position(quote, vague))
        .filter(|_| matches!(vague.kind, VagueKind::Approximate | VagueKind::Separator))
}

/// The sentence with the answer in place of its vague words. An answer may also be the whole new sentence, and one
/// without a figure is only a remark.
fn restated(quote: &str, vague: &Vagueness, answer: &str) -> Option<String> {
    let is_sentence = if is_chinese(answer) { answer.chars().count() > 10 } else { answer.split(' ').count() > 5 };
    if !answer.contains(char::is_numeric) && figures_in(answer).is_empty() {
        return None;
    } else if is_sentence {
        return Some(answer.into());
    }
    let (before, words, mut after) =
        (&quote[..vague.words.start], &quote[vague.words.clone()], &quote[vague.words.end..]);
    let answer = answer.trim_end_matches(['.', '。']);
    let is_bare = !answer.starts_with(char::is_alphabetic) && !is_chinese(quote);
    // The unit that followed the old figure is not said twice.
    if let Some((_, unit)) = answer.rsplit_once(' ').filter(|_| vague.kind == VagueKind::Approximate) {
        after = after.strip_prefix(&format!(" {unit}")).unwrap_or(after);
    }
    let preposition = ["after ", "for ", "within "].into_iter().find(|word| words.starts_with(word));
    let new = match vague.kind {
        VagueKind::Size => {
            let side = if ["small", "low-"].iter().any(|word| words.to_lowercase().contains(word)) {
                "under "
            } else {
                "over "
            };
            format!("{} {}{answer}", vague.about, if is_bare { side } else { "" })
        }
        VagueKind::Time if is_bare && !words.starts_with("a ") => {
            format!("{}{answer}", preposition.unwrap_or("within "))
        }
        VagueKind::Frequency if is_bare => format!("every {answer}"),
        VagueKind::Amount if is_bare && words.eq_ignore_ascii_case("too many") => format!("more than {answer}"),
        VagueKind::Amount if is_bare && words.starts_with(['a', 'A']) && preposition.is_none() => {
            format!("a {answer} {}", words.rsplit(' ').next().unwrap_or_default())
        }
        VagueKind::Amount if is_bare => format!("{}{answer}", preposition.unwrap_or_default()),
        _ => answer.into(),
    };
    Some(proviso_words::capitalised(&[before, &new, after].concat()))
}
