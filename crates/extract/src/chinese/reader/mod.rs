//! Reads Chinese sentences into provisions, a clause at a time: conditions gather until a clause gives their result.

mod results;

use itertools::Itertools;
use proviso_domain::RequirementId;
use proviso_words::is_han;

use super::facts::polarity;
use super::filter;
use super::vocabulary::Vocabulary;
use super::words::{clauses, first_word, is_circumstance, is_person, list, tidy};
use crate::SentenceKind;
use crate::outline::pattern;
use crate::rules::elements::Consequence::{self, Includes, Requires};
use crate::rules::elements::{Fact, Kind, Provision};

/// In characters. A longer clause nests others, which cannot be told apart without a parser.
const MAX_CLAUSE: usize = 28;

pattern!(
    PARTS,
    r"^(?:[^,]*,)?(?<whole>[^,]+?)(?:应当|必须|应|须|需)(?:至少)?(?:包括|包含|载明|填写)(?:[下以][列下][^:]*)?:?(?<parts>.+、.+)"
);
pattern!(LEAD_IN, r"^(?<lead>.*?)(?:下列|以下|如下)[^:]*:(?<items>.+)$");
pattern!(JOINT, r"^(?:(或者?)|并且|而且|且|同时|并|但是?|则|那么|即|就)");
pattern!(
    SUPPOSES,
    r"^(?:如果|假如|一旦|如|若|当(?<when>[^日天月年次前].*时$)|对于|(?<unless>除非)|(?<only>只有|仅当))"
);
pattern!(CONDITION_END, r"(?:的情况下|的话|的|时)$");
pattern!(ELSEWHERE, r"第[0-9.一二三四五六七八九十百]+[条款项]|前[款条述]|上述|规定|按照");
pattern!(EXCEPT, r"^(?:(?<after>.+?)的?除外|除了?(?<before>.+?)[以之]?外)$");

/// Reads the sentences of one article, each of which may lean on those before.
pub struct Reader<'a> {
    vocabulary: &'a Vocabulary<'a>,
    /// Alternatives, each of which gets its own copy of a provision.
    scopes: Vec<Vec<Kind>>,
    /// The action and object last spoken of.
    action: Option<(String, Option<String>)>,
    /// This sentence has said which action it is about.
    names_its_action: bool,
    conditions: Vec<Fact>,
    /// The conditions have had a result, so the next one starts afresh.
    spent: bool,
    /// The conditions came after 只有 or 除非.
    necessary: bool,
    /// Comparisons that no modal marks. They are conditions if a result follows, and otherwise constraints.
    undecided: Vec<String>,
    /// A noun phrase that a comma parts from its verb.
    topic: String,
    cite: RequirementId,
    pub provisions: Vec<Provision>,
}

impl<'a> Reader<'a> {
    /// `headings` are narrowed, outermost first.
    pub fn new(vocabulary: &'a Vocabulary<'a>, headings: &[String]) -> Self {
        let mut reader = Self {
            vocabulary,
            scopes: vec![Vec::new()],
            action: None,
            names_its_action: false,
            conditions: Vec::new(),
            spent: false,
            necessary: false,
            undecided: Vec::new(),
            topic: String::new(),
            cite: RequirementId::default(),
            provisions: Vec::new(),
        };
        for heading in headings {
            reader.note_ways(heading);
            // A heading over several topics does not say which one a sentence is about.
            if heading.contains(['与', '和', '及']) {
                reader.action = None;
            } else {
                reader.note_action(vocabulary.after_ways(heading));
            }
        }
        reader
    }

    pub fn read(&mut self, sentence: &str, cite: &RequirementId) {
        self.cite = cite.clone();
        let text = tidy(sentence);
        if let Some(found) = PARTS.captures(&text) {
            self.conditions.clear();
            self.note_ways(&found["whole"]);
            let members = ["无".to_owned()].into_iter().chain(list(&found["parts"])).unique().collect();
            return self.add(&found["whole"], None, Includes(Kind { key: "缺少".into(), members }));
        }
        if filter::kind(sentence) == SentenceKind::Knowledge {
            return;
        }
        for part in unfolded(&text).iter().filter(|part| is_readable(part)) {
            (self.spent, self.necessary, self.names_its_action) = (true, false, false);
            self.conditions.clear();
            let first = self.provisions.len();
            let all = clauses(part).collect_vec();
            all.iter().enumerate().for_each(|(at, clause)| self.clause(clause, at + 1 == all.len(), first));
            self.settle();
        }
    }

    /// `first` is where the provisions of this part of the sentence start.
    fn clause(&mut self, clause: &str, last: bool, first: usize) {
        let joint = JOINT.captures(clause);
        let alternative = joint.as_ref().is_some_and(|joint| joint.get(1).is_some());
        let clause = &clause[joint.map_or(0, |joint| joint[0].len())..];
        let topic = std::mem::take(&mut self.topic);
        let lacks_subject = results::lacks_subject(clause);
        let clause = &if lacks_subject { format!("{topic}{clause}") } else { clause.into() };
        if let Some(found) = EXCEPT.captures(clause) {
            let exempt = found.name("after").or(found.name("before")).and_then(|it| self.vocabulary.fact(it.as_str()));
            let exempt = exempt.map(Fact::negated);
            return match found.name("after") {
                Some(_) => self.provisions[first..].iter_mut().for_each(|own| own.when.extend(exempt.clone())),
                None => self.suppose(exempt, false),
            };
        }
        if let Some(rest) = clause.strip_prefix("否则") {
            return self.otherwise(rest, first);
        }
        self.note_ways(clause);
        let opening = SUPPOSES.captures(clause);
        let marked = opening.is_some() || CONDITION_END.is_match(clause) && !clause.ends_with("小时");
        let body = match &opening {
            Some(opening) => opening.name("when").map_or(&clause[opening[0].len()..], |when| when.as_str()),
            None => clause,
        };
        let necessary = opening.is_some_and(|it| it.name("only").or(it.name("unless")).is_some());
        if marked && !last {
            let body = &body
                [..CONDITION_END.find(body).filter(|_| !body.ends_with("小时")).map_or(body.len(), |end| end.start())];
            let fact = self.circumstance(body);
            self.suppose(fact, alternative);
            self.necessary |= necessary;
        } else if necessary {
            self.necessary = true;
            self.result(body);
        } else if self.period(clause) || self.result(clause) {
            self.spent = true;
        } else if let Some(measured) = self.vocabulary.measured(clause) {
            let is_time = matches!(measured.fact, Fact::During { .. }) && !last;
            match self.undecided.last_mut().filter(|_| alternative) {
                Some(before) => *before = format!("{before}或者{clause}"),
                None if is_time => self.suppose(self.vocabulary.fact(clause), alternative),
                None => self.undecided.push(clause.into()),
            }
        } else if !last && (is_circumstance(clause) || alternative) {
            self.suppose(self.vocabulary.fact(clause), alternative);
        } else if last || !self.conditions.is_empty() && results::by_machine(clause) {
            self.effect(clause);
        } else {
            self.topic.clone_from(clause);
        }
    }

    /// A condition, unless it only says which action is meant: "员工申请病假的".
    fn circumstance(&mut self, phrase: &str) -> Option<Fact> {
        let known = self.vocabulary;
        let verb = phrase.char_indices().map(|(at, _)| at).find(|at| known.is_action(first_word(&phrase[*at..])));
        if let Some((subject, act)) = verb.map(|at| phrase.split_at(at))
            && (subject.is_empty() || is_person(subject))
            && known.ways_in(phrase).is_empty()
            && act.chars().count() <= 5
            && !act.ends_with("失败")
            && !act.ends_with("成功")
            && polarity(act).1
        {
            (self.action, self.names_its_action) = (self.act(act, "").or(self.action.take()), true);
            return known.fact(subject).filter(|fact| matches!(fact, Fact::Kind(_)));
        }
        known.fact(phrase)
    }

    fn suppose(&mut self, fact: Option<Fact>, alternative: bool) {
        if std::mem::take(&mut self.spent) {
            self.conditions.clear();
        }
        let before = self.conditions.pop_if(|_| alternative);
        self.conditions.extend(Fact::any(before.into_iter().chain(fact)));
    }

    /// What is left undecided at the end of a sentence is demanded by it.
    fn settle(&mut self) {
        for clause in std::mem::take(&mut self.undecided) {
            self.constrain(&clause);
        }
    }

    /// A result follows, so what was undecided are its conditions.
    fn decide(&mut self) {
        for clause in std::mem::take(&mut self.undecided) {
            self.suppose(self.vocabulary.fact(&clause), false);
        }
    }

    /// "否则" gives the result of breaking what came before. A refusal is implied already.
    fn otherwise(&mut self, clause: &str, first: usize) {
        let refuses = results::refuses(clause);
        let said = self.provisions[first..].last().and_then(|before| match &before.result {
            Requires(fact) => Some(fact.clone()),
            _ => Fact::all(before.when.clone()),
        });
        if self.necessary && self.provisions.len() == first {
            self.result(clause);
        } else if let Some(said) = said.filter(|_| !refuses) {
            self.conditions = vec![said.negated()];
            if !self.result(clause) {
                self.effect(clause);
            }
        }
    }

    /// Adds a provision on the action at hand. With none, the action is left empty for the document to fill.
    fn require(&mut self, about: Vec<Fact>, result: Consequence) {
        let (action, object) = self.action.clone().unwrap_or_default();
        let first = self.provisions.len();
        self.add(&action, object, result);
        self.provisions[first..].iter_mut().for_each(|own| own.when.extend(about.clone()));
    }

    fn add(&mut self, action: &str, object: Option<String>, result: Consequence) {
        let provision =
            Provision { object, when: self.conditions.clone(), ..Provision::new(action, result, &self.cite) };
        self.provisions.extend(self.scopes.iter().map(|scope| Provision { scope: scope.clone(), ..provision.clone() }));
    }

    fn note_action(&mut self, phrase: &str) -> bool {
        let found = self.vocabulary.action_in(phrase);
        if let Some(action) = found.filter(|action| self.action.as_ref().is_none_or(|(own, _)| own != action)) {
            self.action = Some((action.into(), None));
        }
        found.is_some()
    }

    /// Two ways in one clause give one key two values, so what follows is said of each apart.
    fn note_ways(&mut self, text: &str) {
        let ways = self.vocabulary.ways_in(text);
        if !ways.is_empty() {
            self.scopes = ways.iter().map(|(way, _)| way.path.clone()).collect();
        }
    }
}

/// A rule that left out a condition would claim too much, so a part is read whole or not at all.
fn is_readable(part: &str) -> bool {
    let fits = |clause: &str| {
        clause.split('、').all(|item| item.chars().filter(|letter| is_han(*letter)).count() <= MAX_CLAUSE)
    };
    clauses(part).all(fits) && !ELSEWHERE.is_match(part)
}

/// The parts of a sentence that stand by themselves. Each item of a list gets the words that lead into it.
fn unfolded(text: &str) -> Vec<String> {
    let Some(found) = LEAD_IN.captures(text) else { return text.split(';').map(str::to_owned).collect() };
    let items = found["items"].split(';').map(|item| item.trim_end_matches('。'));
    let (lead, after) = (&found["lead"], &text[found["lead"].len()..text.len() - found["items"].len() - 1]);
    let conditions = lead.rsplit_once(',').map_or("", |(conditions, _)| conditions);
    match after.split_once(',') {
        // "有下列情形之一的,不得…:" and "符合下列条件的,可以…:"
        Some((which, result)) if which.contains("之一") => {
            items.map(|item| format!("{conditions},{}的,{result}", item.trim_end_matches('的'))).collect()
        }
        Some((_, result)) => {
            vec![format!(
                "{conditions},{},{result}",
                items.map(|it| format!("{}的", it.trim_end_matches('的'))).join(",")
            )]
        }
        None => items.map(|item| format!("{conditions},{item}")).collect(),
    }
}
