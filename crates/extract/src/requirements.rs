//! Tells promises of behaviour from background.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::{Place, Requirement, RequirementId};
use proviso_words::{folded, is_chinese};

use crate::outline::{Purpose, Statement, pattern};
use crate::{Copies, SentenceKind, chinese};

pattern!(BINDING, r"(?i)\b(shall|must|may not|is required to|are required to)\b|^(given|when)\b.*, then\b");
pattern!(
    PROMISE,
    r"(?i)\b(shall|must|should|can|cannot|can[’']t|may|will|never|only|always|unless|if|when|is|are|has to|have to)\b"
);
pattern!(STORY, r"(?i)^\W*as an? .+\bi (want|need|would like|can)\b");
pattern!(MUSING,
    r"(?i)\b(we (hope|aim|plan|expect|believe|think|heard|tried|found|learned|want)|(hopes|intends|plans|expects|wants) (to|that|about)|"
    r"would like|might|perhaps|maybe|probably|(will|may|could|,) one day|^one day|^in (the )?future|(may|could|will) .*in (the )?future|considering|tbd|to be decided|told us|"
    r"research|survey|feedback|competitors?|which is why|out of scope|not in (scope|this release)|"
    r"this (section|page|document|chapter) (is about|describes|covers|explains))\b"
);
pattern!(NARRATIVE,
    r"(?i)\b(last (year|quarter|month|spring|summer|autumn|fall|winter)|used to|historically|previously|formerly|until now|"
    r"^in the past|(in|since) (19|20)\d\d|ha(ve|s) been \w+ing|legacy|the (old|former))\b"
);
pattern!(
    RECOUNTED,
    r"(?i)^(we|i|they) (\w{3,}ed|met|had|saw|went|made|took|ran|began|got|did|built|spoke|knew|thought)\b"
);
pattern!(
    COMMITTING,
    r"(?i)\b(shall|must|should|can|cannot|can[’']t|may|will|never|only|always|unless|if|when|required?s?|allows?)\b"
);
pattern!(PAST, r"(?i)\b(was|were|had)\b");
// The past tense of a relative clause tells no story.
pattern!(RELATIVE_PAST, r"(?i)\b(that|which|what|who|whatever)( \w+)? (was|were|had)\b|\b(has|have) had\b");
pattern!(
    EXAMPLE,
    r"(?i)^\W*(for |(a )?worked |by way of )?(example|instance|illustration|e\.g\.|rationale|background|why)\b"
);
pattern!(CAPTION, r"^\W*(Table|Figure|Fig\.) \d+[.:]");
pattern!(LEAD_IN, r"(?i)(:|\b(as follows|are these|the following|below)\.)$");
pattern!(CHANGE,
    r"(?i)\b(now|no longer|instead of|replac\w+|supersed\w+|from now|effective|going forward|"
    r"(chang|rais|increas|reduc|lower|decreas|extend|shorten|halv|doubl|revis|amend|updat|mov)(e|es|ed|s)?|"
    r"(goes|go|went|comes|come|came) (up|down)|(up|down) from|rises?|rose|falls?|fell|drops?|cut|becomes?)\b"
);
pattern!(NOTE_LABEL,
    r"(?i)^\W*(update|note|amendment|correction|change|edit|erratum|revision)\b[^.:]{0,40}:|"
    r"^\W*(\d+ )?(january|february|march|april|may|june|july|august|september|october|november|december) ?[\d, ]{0,8}[.:—–] "
);
pattern!(REPLACING,
    r"(?i)\b(no longer|instead of|in place of|supersed\w+|replac\w+|from now on|effective|(is|are) now|now .*rather than)\b|"
    r"\b(raised|lowered|reduced|increased|decreased|changed|cut|extended|shortened)\b.*\bfrom\b.*\bto\b"
);
pattern!(
    REVISED,
    r"(?i)\b(has|have|been|was|were) (raised|lowered|reduced|increased|changed|cut|extended|shortened)\b.*\bto\b|"
 r"\b(voted|decided|agreed) to (raise|lower|reduce|increase|change|cut|extend|shorten)\b"
);
pattern!(
    TURNED_DOWN,
    r"(?i)\b(propos\w+|suggest\w+|request to|asked (for|whether)|plan to|idea)\b.*\b(dropped|rejected|defeated|declined|withdrawn|"
    r"deferred|shelved|turned down|taken out|not (adopted|accepted|approved|agreed|taken)|will look)\b"
);
pattern!(ROUNDED, r"(?i)\bround(ed|s|ing)\b");
pattern!(
    ABOUT_THE_DOCUMENT,
    r"(?i)^(status|owner|authors?|reviewers?|approvers?|version|date|last (edited|updated)|状态|作者|负责人|版本|日期)$"
);

pub fn find(statements: &[Statement<'_>]) -> Vec<Requirement> {
    let (mut taken, mut articles, mut copies) = (HashSet::new(), HashMap::new(), Copies::default());
    // What comes before the first section of a sectioned document is about the document.
    let sectioned: HashSet<&str> = statements
        .iter()
        .filter(|statement| depth(statement) > 1)
        .map(|statement| statement.document.name.as_str())
        .collect();
    let (mut begun, mut titles) = (HashSet::new(), HashMap::new());
    let promises = statements.iter().filter(|statement| {
        let name = statement.document.name.as_str();
        let title = statement.section.path.first();
        if depth(statement) > 1 || title.is_some() && *titles.entry(name).or_insert(title) != title {
            begun.insert(name);
        }
        is_promise(statement, sectioned.contains(name) && !begun.contains(name) && is_front_matter(statement))
    });
    let requirement = |statement: &Statement<'_>| {
        let quote = statement.text();
        // The sentences of an article are 3.2, 3.2-2, 3.2-3.
        let numbered = statement.article.map(|article| {
            match *articles.entry(article.to_owned()).and_modify(|count| *count += 1).or_insert(1) {
                1 => article.to_owned(),
                count => format!("{article}-{count}"),
            }
        });
        let own = statement.own_id.clone().or(numbered).filter(|id| taken.insert(id.clone())).map(RequirementId::from);
        let id = own.unwrap_or_else(|| RequirementId::derive(copies.next(folded(&quote))));
        Requirement::proposed(id, quote, statement.place())
    };
    // Plain statements count only in a document that somewhere commits to something.
    let promises = promises.collect_vec();
    let committed: HashSet<&str> = promises
        .iter()
        .filter(|statement| commits(statement))
        .map(|statement| statement.document.name.as_str())
        .collect();
    promises
        .into_iter()
        .filter(|statement| committed.contains(statement.document.name.as_str()))
        .map(requirement)
        .collect()
}

pub fn locate(statements: &[Statement<'_>], document: &str, quote: &str) -> Option<(String, Place)> {
    let squeezed = |text: &str| folded(text).replace('|', "");
    let (words, quote) = (squeezed(quote), quote.split_whitespace().join(" "));
    let mut statements = statements.iter().filter(|statement| statement.document.name == document && !words.is_empty());
    statements.find_map(|statement| {
        if squeezed(&statement.text()) == words {
            return Some((statement.text(), statement.place()));
        }
        // Part of a sentence, or several: found from the statement in which it starts.
        statement.parts.iter().find_map(|(passage, range)| {
            let reach = passage.text.floor_char_boundary(range.end + quote.len());
            let start = range.start + passage.text[range.start..reach].find(&quote)?;
            let spans = vec![passage.span(start..start + quote.len())];
            (start < range.end)
                .then(|| (quote.clone(), Place { at: passage.position_at(start), spans, ..statement.place() }))
        })
    })
}

/// Whether a sentence says that something is different from before.
pub fn tells_of_a_change(text: &str) -> bool {
    CHANGE.is_match(text)
}

/// Whether a sentence, wherever it stands, gives a new figure for something stated before.
pub fn is_note(statement: &Statement<'_>) -> bool {
    let text = statement.text();
    let marked = NOTE_LABEL.is_match(&statement.passage().text) || REPLACING.is_match(&text) || REVISED.is_match(&text);
    marked && tells_of_a_change(&text) && crate::figures::has_figure(&text)
}

/// Whether it has an id of the document's own, or says "must" or "shall" where behaviour is described.
pub fn binds(statement: &Statement<'_>) -> bool {
    let text = statement.text();
    statement.own_id.is_some()
        || statement.section.purpose == Purpose::Behaviour
            && (BINDING.is_match(&text) || is_chinese(&text) && chinese::filter::binds(&text))
}

pub fn has_modal(text: &str) -> bool {
    COMMITTING.is_match(text)
}

pub fn is_story(text: &str) -> bool {
    STORY.is_match(text)
}

fn commits(statement: &Statement<'_>) -> bool {
    let text = statement.text();
    statement.own_id.is_some() || is_chinese(&text) || COMMITTING.is_match(&text) || crate::figures::has_figure(&text)
}

fn depth(statement: &Statement<'_>) -> usize {
    statement.section.path.len()
}

fn is_front_matter(statement: &Statement<'_>) -> bool {
    let text = statement.text();
    statement.own_id.is_none() && !text.contains(['$', '€', '£', '%']) && !is_chinese(&text)
}

fn is_promise(statement: &Statement<'_>, front_matter: bool) -> bool {
    let text = statement.text();
    let purpose = if front_matter { Purpose::Background } else { statement.section.purpose };
    if statement.header.is_some() || statement.section.purpose == Purpose::Withdrawn {
        return purpose == Purpose::Behaviour && !statement.cells().any(|cell| ABOUT_THE_DOCUMENT.is_match(cell));
    }
    if is_chinese(&text) {
        let binds = chinese::filter::binds(&text);
        return match chinese::filter::kind(&text) {
            SentenceKind::Testable => binds || purpose == Purpose::Behaviour,
            SentenceKind::Knowledge => binds,
            SentenceKind::Neither => statement.own_id.is_some() && purpose == Purpose::Behaviour,
        };
    }
    if text.ends_with('?')
        || CAPTION.is_match(&statement.passage().text) && !has_modal(&text)
        || text.split(' ').count() < 3
        || EXAMPLE.is_match(&text)
        || EXAMPLE.is_match(&statement.passage().text)
    {
        return false;
    }
    let binding = BINDING.is_match(&text) && !MUSING.is_match(&text);
    match purpose {
        Purpose::Background => {
            binding && !is_story(&text) || NOTE_LABEL.is_match(&statement.passage().text) && is_note(statement)
        }
        Purpose::Withdrawn => false,
        Purpose::Glossary => binding || ROUNDED.is_match(&text),
        Purpose::History if TURNED_DOWN.is_match(&text) => false,
        Purpose::History => binding || tells_of_a_change(&text) && crate::figures::has_figure(&text),
        Purpose::Behaviour if binding || statement.own_id.is_some() => true,
        Purpose::Behaviour => {
            let narrative = NARRATIVE.is_match(&text)
                || RECOUNTED.is_match(&text)
                || PAST.is_match(&text)
                    && !RELATIVE_PAST.is_match(&text)
                    && !PROMISE.is_match(&text)
                    && crate::mentions_in(&text).iter().all(|it| it.operator.is_none())
                    && statement.block == statement.passage().id;
            let aside = is_story(&text) || LEAD_IN.is_match(&text) && !crate::figures::has_figure(&text);
            let musing = MUSING
                .find(&text)
                .is_some_and(|cue| cue.as_str() != "which is why" || !PROMISE.is_match(&text[..cue.start()]));
            !(narrative || aside || musing)
        }
    }
}
