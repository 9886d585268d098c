//! Moves that sentences state: "A draft can be submitted; only a submitted form can be approved."

use itertools::Itertools;
use proviso_domain::Guard;
use proviso_words::{FUNCTION_WORDS, akin, is_chinese, narrowed, stem};

use super::{Lifecycle, Step, named, spoken};
use crate::outline::{Statement, pattern};
use crate::verbs::{is_participle, plain_form, root};

/// The state of a thing before anything was done to it, where the sentences give it no name.
const NEW: &str = "new";
/// More moves than a rule has room for are no state machine.
const MAX_STEPS: usize = 100;

pattern!(CLAUSE_END, r"[;。]|,? (?:and|but) (?i:(only|an?|the) )");
pattern!(
    PASSIVE,
    r"^(?:once (?<once>\w+), )?(?<only>only )?(?<subject>[\w ,-]+?) (?<modal>can ?not|can[’']t|can never|can no longer|may not|must not|can|may)"
    r"(?<solely> only)?(?: then)? be (?<verbs>\w+(?:(?:, |,? or )\w+)*)(?<rest>.*)$"
);
pattern!(
    WHILE_IT_IS,
    r"^( only)? (?:after|once|when|if|while|from) (?:it (?:is|has been|was) |being |the )?(?:in |still )?(\w+(?:(?:, |,? or )\w+)*)(?: state| status)?$"
);
pattern!(CONDITION, r"\b(?:if|when|provided(?: that)?) (.+)|\b((?:within|after|for|up to) .*\d.*)");
pattern!(
    MOVES,
    r"\b(?:moves?|goes|go|changes?|transitions?|passes) from ([a-z_ -]{2,30}?) to ([a-z_ -]{2,30}?)(?: (?:on|upon|when|after|once) (.{2,60}))?$"
);
pattern!(FINAL, r"^(?:an? |the )?([\w ,]+?) (?:is|are) (?:a |both )?(?:final|terminal)\b");
pattern!(LIST, r",? (?:or|and) |, |、|或者?|和");
pattern!(
    CHINESE,
    r"^(?<only>只有|仅)?(?:处于)?(?<subject>[^,的]{2,16}?)(?:状态)?(?:的[^,的]{1,6}?)?[才方]?"
    r"(?<modal>不可以?|不能|不得|可以|可|能|允许)再?被?(?<verbs>\p{Han}{2}(?:(?:、|或者?)\p{Han}{2})*)$"
);
pattern!(
    CHINESE_MOVES,
    r"^(?:([^,]{2,10}?)[后时],)?[^,]*?[从由]“?([^,“”]{2,6}?)”?(?:状态)?(?:变为|变更为|转为|流转到|进入)“?([^,“”]{2,6}?)”?(?:状态)?$"
);

/// The machine that a section's sentences make. What they say about one that is `known` goes there.
pub fn read(section: &[Statement<'_>], known: &mut [Lifecycle]) -> Option<Lifecycle> {
    let sentences = || section.iter().filter(|statement| statement.header.is_none());
    let mut steps = sentences().flat_map(steps).take(MAX_STEPS).collect_vec();
    steps.retain(|step| !known.iter_mut().any(|machine| machine.takes(step)));

    // "A ticket can be printed" is no move, unless something goes on from there.
    let is_source = |state: &String| steps.iter().any(|step| step.from.contains(state));
    let is_target = |state: &String| steps.iter().any(|step| step.to.as_ref() == Some(state));
    let is_linked = |step: &&Step| step.from.iter().any(is_target) || step.to.as_ref().is_some_and(is_source);
    let mut linked = steps.iter().filter(is_linked).flat_map(|step| &step.from).collect_vec();
    linked.retain(|state| *state != NEW);
    let belongs = |step: &&Step| is_linked(step) || step.from.iter().any(|state| linked.contains(&state));
    let steps = steps.iter().filter(belongs).cloned().collect_vec();
    if steps.iter().filter(|step| step.to.is_some()).count() < 2 {
        return None;
    }
    let mut machine = Lifecycle::of(named("", &section[0]), steps);
    for sentence in sentences() {
        let said = FINAL.captures(&sentence.text().to_lowercase()).map_or(Vec::new(), |found| states(&found[1], &[]));
        machine.ends.extend(
            said.into_iter().filter(|state| machine.states.contains(state)).map(|state| (state, sentence.place())),
        );
    }
    Some(machine)
}

fn steps(sentence: &Statement<'_>) -> Vec<Step> {
    let text = sentence.text();
    let text = if is_chinese(&text) { narrowed(&text) } else { text.to_lowercase().replace(['"', '“', '”'], "") };
    let marked = CLAUSE_END.replace_all(&text, ";$1 ");
    let clauses = marked.split(';').map(|clause| clause.trim().trim_end_matches('.'));
    let steps = clauses.flat_map(|clause| {
        moved(clause).or_else(|| passive(clause, sentence)).or_else(|| chinese(clause)).unwrap_or_default()
    });
    steps.map(|step| Step { places: vec![sentence.place()], ..step }).collect()
}

/// The stems of the words that follow a participle in the sentence's paragraph or name its section.
fn nouns(sentence: &Statement<'_>) -> Vec<String> {
    let passage = &sentence.passage().text;
    let words = proviso_words::words(&passage[..passage.floor_char_boundary(2000)]);
    let qualified = words.iter().tuple_windows().filter(|(first, _)| is_participle(first)).map(|(_, noun)| stem(noun));
    qualified.chain(proviso_words::stems(&sentence.section.title())).collect()
}

fn passive(clause: &str, sentence: &Statement<'_>) -> Option<Vec<Step>> {
    let found = PASSIVE.captures(clause)?;
    let prior = WHILE_IT_IS.captures(&found["rest"]);
    let from = match (found.name("once"), &prior) {
        (Some(state), _) => vec![state.as_str().to_owned()],
        (_, Some(prior)) => LIST.split(&prior[2]).map(str::to_owned).collect(),
        _ => states(&found["subject"], &nouns(sentence)),
    };
    let only = found.name("only").or(found.name("solely")).or(prior.as_ref().and_then(|prior| prior.get(1))).is_some();
    let condition = CONDITION.captures(&found["rest"]).filter(|_| prior.is_none());
    let guard = condition
        .and_then(|found| found.get(1).or(found.get(2)))
        .map(|text| Guard { text: text.as_str().into(), ..Guard::default() });
    // In "can only be approved by a warden", it is the warden that is singled out.
    let only = only && (found.name("only").is_some() || prior.is_some());
    let allowed = ["can", "may"].contains(&&found["modal"]);
    let step = |verb: &str| Step {
        to: allowed.then(|| verb.to_owned()),
        guards: Vec::from_iter(guard.clone()),
        only,
        ..Step::new(from.clone(), verb.into(), &plain_form(verb), Vec::new())
    };
    (!from.is_empty()).then(|| LIST.split(&found["verbs"]).filter(|verb| is_participle(verb)).map(step).collect())
}

/// In "draft or submitted forms" each item opens with its state. A bare noun is a state too, unless it is the thing.
fn states(subject: &str, things: &[String]) -> Vec<String> {
    let state = |item: &str| {
        let words = item.split(' ').filter(|word| !FUNCTION_WORDS.has(word)).collect_vec();
        match words[..] {
            [noun] if things.contains(&stem(noun)) && !is_participle(noun) => Some(NEW.to_owned()),
            ["drafts"] => Some("draft".into()),
            [first, second] if is_participle(second) && !is_participle(first) => Some(second.into()),
            [first, ..] if words.len() <= 3 => Some(first.into()),
            _ => None,
        }
    };
    LIST.split(subject).map(state).collect::<Option<_>>().unwrap_or_default()
}

fn moved(clause: &str) -> Option<Vec<Step>> {
    let (from, to, event) = match (MOVES.captures(clause), CHINESE_MOVES.captures(clause)) {
        (Some(found), _) => (found.get(1)?, found.get(2)?, found.get(3)),
        (_, Some(found)) => (found.get(2)?, found.get(3)?, found.get(1)),
        _ => return None,
    };
    let event = event
        .map_or("", |event| event.as_str())
        .split(' ')
        .filter(|word| !["a", "an", "the", "it", "is"].contains(word))
        .join(" ");
    let step = Step::new(LIST.split(from.as_str()).map(spoken).collect(), spoken(to.as_str()), &event, Vec::new());
    let is_denied = ["cannot ", "never ", "not "].iter().any(|word| clause[..from.start()].contains(word));
    Some(vec![Step { to: step.to.clone().filter(|_| !is_denied), ..step }])
}

fn chinese(clause: &str) -> Option<Vec<Step>> {
    let found = CHINESE.captures(clause)?;
    let from = LIST.split(&found["subject"]).map(str::to_owned).collect_vec();
    let step = |verb: &str| {
        let step = Step::new(from.clone(), format!("已{verb}"), verb, Vec::new());
        Step {
            only: found.name("only").is_some(),
            to: step.to.clone().filter(|_| !found["modal"].starts_with('不')),
            ..step
        }
    };
    Some(LIST.split(&found["verbs"]).map(step).collect())
}

impl Lifecycle {
    /// Adds a step that speaks of its states and one of its events, so that the two can be seen to disagree.
    fn takes(&mut self, step: &Step) -> bool {
        let is_same = |own: &&Step| {
            own.to.is_some()
                && (akin(&root(&own.event), &root(&step.event))
                    || own.to.as_ref().is_some_and(|to| plain_form(to) == step.event))
        };
        let own = self.steps.iter().filter(is_same).max_by_key(|own| own.from == step.from).cloned();
        let Some(own) = own.filter(|_| step.from.iter().all(|state| self.states.contains(state))) else { return false };
        match self
            .steps
            .iter_mut()
            .find(|known| step.to.is_some() && known.event == own.event && known.from == step.from)
        {
            Some(same) => {
                same.only |= step.only;
                same.places.extend(step.places.iter().cloned());
            }
            None => self.steps.push(Step { event: own.event, to: step.to.as_ref().and(own.to), ..step.clone() }),
        }
        true
    }
}
