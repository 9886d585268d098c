//! The clauses that give a result: periods, bounds, duties, permissions, prohibitions, values and effects.

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::Unit;

use super::Reader;
use crate::chinese::facts::{Measured, TIME, polarity, spans};
use crate::chinese::figures::{self, YUAN};
use crate::chinese::words::{
    common_ending, first_word, is_circumstance, is_measure, is_person, is_plain_word, last_word, list,
};
use crate::outline::pattern;
use crate::rules::elements::Consequence::*;
use crate::rules::elements::{Fact, Kind};

const ACTOR: &str = "操作人";
/// In characters. Without a parser, the verb of a longer phrase is a guess.
const MAX_PREDICATE: usize = 16;
const MAX_OBJECT: usize = 4;

pattern!(PERIOD_IS, r"^(?<name>.+?)的?(?:时间|时段)[为是:](?<days>[^0-9]{0,6}?)的?(?<spans>[0-9上下早晚].+)$");
pattern!(IS_PERIOD, r"^[为是](?<name>.+(?:时间|时段))$");
pattern!(CHOICE, r"(?:采用|采取)(?<ways>.+?)等?的?方式(?:进行)?(?<action>.*)$");
pattern!(VALID_IF, r"^(?<subject>.+?)(?<step>(?:经|须|需).+?)后?(?:方为|才|方)(?:有效|生效)$");
pattern!(VOID, r"^(?<subject>.*?)(?:视?为无效.{0,4}|无效|不予(?:受理|接受|通过|办理)|将?被?(?:拒绝|驳回))$");
// The words that stand in no group only look like modals.
pattern!(
    MODAL,
    r"认可|许可|可能|可用|[相对响供适]应|应[急对付收用]|[无所]需|需求|不可抗力|"
    r"(?<forbids>不得|不能|不可以?|不允许|不支持|不应当?|禁止|严禁|无法|不予|拒绝(?:接受|受理)?|(?:停止|暂停|不再?)(?:接受|受理|进行|办理))|"
    r"(?<only>方可|才可以?|才能|方能)|(?<limits>只能|仅能|仅可|仅限)|(?<must>应当|必须|应该|需要|应|须|需)|"
    r"(?<may>可以|允许|可|(?:仍然?|继续)(?:接受|受理))"
);
pattern!(IS_ONE_OF, r"^[为是](?<members>[^0-9]{2,20})$");
pattern!(ADVERBS, r"^(?:继续|再次?|直接|自行|随时|进行|办理)+");
pattern!(STILL, r"仍|继续|也");
pattern!(TIMING, r"^[在于](?<when>.+?(?:期间|之间|[之以]?[前后内]|时))(?<act>.{2,})$");
pattern!(MACHINE, r"系统|平台|页面|应用|自动");
pattern!(VALUE, r"^(?<name>.*?)(?:为|是|加收|收取|收|按)(?<rate>每[^0-9]{1,3})?$");
pattern!(FREE, r"免收?(?<name>.{1,4}费)$");

#[derive(Clone, Copy, PartialEq)]
enum Force {
    Forbids,
    /// 才能, 方可: what comes before is needed.
    Only,
    /// 只能: what comes after is all that is allowed.
    Limits,
    Must,
    May,
}

/// A clause's modal, with the words before and after it. One character may be part of a noun, so two are preferred.
fn modal(clause: &str) -> Option<(&str, Force, &str)> {
    use Force::*;
    let forces = [("forbids", Forbids), ("only", Only), ("limits", Limits), ("must", Must), ("may", May)];
    let all = MODAL
        .captures_iter(clause)
        .filter_map(|found| forces.iter().find_map(|(name, force)| Some((found.name(name)?, *force))));
    let (word, force) = all.min_by_key(|(word, _)| word.as_str().chars().count() == 1)?;
    Some((&clause[..word.start()], force, &clause[word.end()..]))
}

pub fn refuses(clause: &str) -> bool {
    VOID.is_match(clause) || modal(clause).is_some_and(|(_, force, _)| force == Force::Forbids)
}

pub fn lacks_subject(clause: &str) -> bool {
    modal(clause).is_some_and(|(subject, ..)| subject.is_empty())
}

pub fn by_machine(phrase: &str) -> bool {
    MACHINE.is_match(phrase)
}

impl Reader<'_> {
    /// "取餐时间为11:00至13:00", or the other way round. Periods of one action are alternatives.
    pub(super) fn period(&mut self, clause: &str) -> bool {
        let (name, days, spans) = if let Some(found) = PERIOD_IS.captures(clause)
            && let Some((spans, _)) = spans(&found["spans"])
        {
            (format!("{}{TIME}", &found["name"]), found["days"].to_owned(), spans)
        } else if let Some(first) = figures::find(clause).first()
            && let Some((spans, rest)) = spans(&clause[first.range.start..])
            && let Some(found) = IS_PERIOD.captures(rest)
        {
            (found["name"].to_owned(), clause[..first.range.start].to_owned(), spans)
        } else {
            return false;
        };
        let stem = name.trim_end_matches(TIME).trim_end_matches("时段");
        let in_sentence = self.provisions.last().is_some_and(|last| last.cite == self.cite);
        if !self.note_action(stem) && !in_sentence {
            self.action = Some((last_word(stem).into(), None));
        }
        let days = self.vocabulary.fact(days.trim_end_matches('的')).filter(|_| !days.starts_with('每'));
        let name = Some(format!("{}{name}", days.iter().flat_map(Fact::uses).map(|used| used.input).join("")));
        let period = Fact::During { input: TIME.into(), name, spans };
        self.require(Vec::from_iter(days), Requires(period));
        true
    }

    pub(super) fn result(&mut self, clause: &str) -> bool {
        if let Some(found) = VALID_IF.captures(clause) {
            self.note_action(&found["subject"]);
            self.require(Vec::new(), Requires(Fact::Flag(found["step"].into())));
        } else if let Some(found) = VOID.captures(clause) {
            self.decide();
            let subject = found["subject"].trim_end_matches("应当");
            self.note_action(subject.rsplit('的').next().unwrap_or_default());
            let (about, _) = self.subject(subject);
            self.require(about, Forbidden(None));
        } else if let Some(found) = CHOICE.captures(clause) {
            self.choice(&found["ways"], &found["action"], refuses(clause));
        } else if let Some((subject, force, predicate)) = modal(clause) {
            self.deontic(subject, force, predicate, STILL.is_match(clause));
        } else {
            return self.value(clause);
        }
        true
    }

    fn deontic(&mut self, subject: &str, force: Force, predicate: &str, still: bool) {
        let holds = force != Force::Forbids;
        // With its modal taken out, a bound reads as a comparison: "不得超过" as "不超过", "只能借3本" as "最多借3本".
        let link = if force == Force::Limits {
            "最多"
        } else if holds {
            ""
        } else {
            "不"
        };
        let restated = format!("{subject}{link}{predicate}");
        let bounded = self.vocabulary.measured(&format!("{link}{predicate}")).is_some()
            || subject.ends_with("最多")
            || subject.ends_with("至少");
        let binds = force == Force::Must || force == Force::Limits;
        match (TIMING.captures(predicate), IS_ONE_OF.captures(predicate)) {
            (Some(found), _) => self.timed(subject, force, &found["when"], &found["act"]),
            _ if bounded && self.constrain(&restated) => {}
            _ if predicate.chars().count() > MAX_PREDICATE || !figures::find(predicate).is_empty() => {}
            (_, Some(found)) if binds || !holds => self.one_of(subject, &found["members"], holds),
            _ if by_machine(subject) && (binds || !holds && self.act(predicate, "").is_none()) => {
                self.effect(&format!("{link}{predicate}"))
            }
            _ if binds => self.duty(subject, predicate),
            _ => self.permission(subject, force, predicate, still),
        }
    }

    /// "附件格式应当为PDF或者图片".
    fn one_of(&mut self, subject: &str, members: &str, holds: bool) {
        self.decide();
        let (about, key) = self.subject(subject);
        let kind = Kind { key: key.into(), members: list(members) };
        if (2..=8).contains(&key.chars().count()) && !kind.members.is_empty() {
            self.action.get_or_insert_with(|| (key.into(), None));
            self.require(about, Requires(Fact::Kind(kind).holding(holds)));
        }
    }

    /// "采用A或者B的方式": the kinds that an action comes in, or leave to use one way.
    fn choice(&mut self, ways: &str, action: &str, forbidden: bool) {
        self.decide();
        let members = list(ways);
        if !self.vocabulary.ways_in(ways).is_empty() {
            // The action is whichever the document goes on to describe in this way.
            self.action = None;
            let threshold = Fact::all(self.conditions.clone()).filter(|fact| fact.is_measured() && !forbidden);
            if threshold.is_some() {
                self.conditions.clear();
            }
            let verdict = if forbidden { Forbidden(None) } else { StillPermitted };
            self.require(Vec::new(), threshold.map_or(verdict, Presumes));
        } else if members.len() > 1 && !forbidden {
            self.note_action(action);
            let key = format!("{}方式", common_ending(&members));
            self.require(Vec::new(), Offers(Kind { key, members }));
        }
    }

    pub(super) fn constrain(&mut self, clause: &str) -> bool {
        let known = self.vocabulary;
        let Some(Measured { about, fact, rest }) = known.measured(clause) else { return false };
        let input = fact.uses().first().map(|used| used.input.to_owned()).unwrap_or_default();
        if !self.note_action(&rest) && !self.note_action(&input) && self.action.is_none() {
            self.action = (input.chars().count() > 2 && self.scopes[0].is_empty()).then_some((input, None));
        }
        let joined = clause.contains(['且', '或']).then(|| known.fact(clause)).flatten().filter(Fact::is_measured);
        self.require(about, Requires(joined.unwrap_or(fact)));
        true
    }

    /// "可以在发车前取消", "不得在22:00后使用".
    fn timed(&mut self, subject: &str, force: Force, when: &str, act: &str) {
        self.decide();
        let (mut about, head) = self.subject(subject);
        let Some((action, time)) = self.act(act, head).zip(self.vocabulary.fact(when)) else { return };
        self.action = Some(action);
        let result = match force {
            Force::Must | Force::Only | Force::Limits => Requires(time),
            Force::May if time.is_measured() => Presumes(time),
            Force::May | Force::Forbids => {
                about.push(time);
                if force == Force::May { Permitted } else { Forbidden(None) }
            }
        };
        self.require(about, result);
    }

    /// What must be done on some occasion is a constraint on the action at hand. With none at hand, it is an effect.
    fn duty(&mut self, subject: &str, predicate: &str) {
        self.decide();
        let before = self.action.clone();
        let about = match self.vocabulary.action_in(subject) {
            Some(_) if !subject.contains('的') && !is_person(subject) => {
                Vec::from_iter(self.circumstance(subject.trim_end_matches(['时', '前'])))
            }
            _ => self.subject(subject).0,
        };
        let occasioned = self.names_its_action || self.action != before;
        match self.vocabulary.fact(predicate) {
            Some(fact) if occasioned || self.action.is_some() && !self.conditions.is_empty() => {
                self.require(about, Requires(fact))
            }
            _ => {
                self.conditions.extend(about);
                self.effect(predicate);
            }
        }
    }

    fn permission(&mut self, subject: &str, force: Force, predicate: &str, still: bool) {
        self.decide();
        let (mut about, head) = self.subject(subject);
        let Some(action) = self.act(predicate, head) else { return };
        self.action = Some(action);
        let bare = about.is_empty() && self.conditions.is_empty();
        let actor = Some(Kind { key: ACTOR.into(), members: list(head) });
        let actor =
            actor.filter(|actor| bare && is_person(head) && !head.starts_with("任何") && !actor.members.is_empty());
        if force == Force::Only || self.necessary {
            if let Some(needed) = Fact::all(self.conditions.drain(..).chain(about).chain(actor.map(Fact::Kind))) {
                self.require(Vec::new(), Requires(needed));
            }
            return;
        }
        about.extend(self.vocabulary.kinds_in(predicate).into_iter().map(Fact::Kind));
        let threshold = Fact::all(self.conditions.iter().chain(&about).cloned()).filter(Fact::is_measured);
        let result = match threshold {
            _ if force == Force::Forbids => Forbidden(None),
            // "客户可以退货" only says that the action exists.
            _ if bare && about.is_empty() => return,
            _ if still => StillPermitted,
            Some(threshold) => {
                self.conditions.clear();
                return self.require(Vec::new(), Presumes(threshold));
            }
            None => Permitted,
        };
        let first = self.provisions.len();
        self.require(about, result);
        self.provisions[first..].iter_mut().for_each(|own| own.actor.clone_from(&actor));
    }

    /// The conditions that a subject sets, and its head noun: "已发货的订单" is an 订单 that is 已发货.
    fn subject<'t>(&self, subject: &'t str) -> (Vec<Fact>, &'t str) {
        let known = self.vocabulary;
        let subject = subject.trim_end_matches(['仍', '然', '也', '均', '都', '则', '还']);
        let (modifier, head) = subject.rsplit_once('的').unwrap_or(("", subject));
        if subject.contains('、') && !is_person(head) {
            let members = list(subject);
            let rest = subject.rsplit_once("其他").map(|(_, key)| key.to_owned());
            let key = known.key_of(&members).or(rest).unwrap_or_else(|| format!("{}类别", common_ending(&members)));
            return (Vec::from_iter((members.len() > 1).then_some(Fact::Kind(Kind { key, members }))), "");
        }
        if is_circumstance(subject) || known.measured(head).is_some() || !polarity(head).1 {
            return (Vec::from_iter(known.fact(subject)), "");
        }
        let kinds = known.kinds_in(head).into_iter().map(Fact::Kind);
        (known.fact(modifier).into_iter().chain(kinds).collect(), head)
    }

    /// The action of a verb phrase and its object, which may have been the sentence's subject. The verb opens the
    /// phrase, or closes it after words that say where and how.
    pub(super) fn act(&self, predicate: &str, subject: &str) -> Option<(String, Option<String>)> {
        let known = self.vocabulary;
        let predicate = &predicate[ADVERBS.find(predicate).map_or(0, |adverbs| adverbs.end())..];
        let (first, last) = (first_word(predicate), last_word(predicate));
        let object = predicate[first.len()..].rsplit('的').next().unwrap_or_default();
        let opens = known.is_action(first) && known.ways_in(predicate).is_empty() && known.kinds_in(first).is_empty();
        let (action, object) = match () {
            () if opens && object.chars().count() <= MAX_OBJECT => (first, object),
            () if known.is_action(last) && !opens => (last, ""),
            () if first == predicate && is_plain_word(first) => (first, ""),
            () => return None,
        };
        let passive =
            Some(subject).filter(|it| !is_person(it) && !MACHINE.is_match(it) && it.chars().count() <= MAX_OBJECT);
        let object = Some(object).filter(|object| !object.is_empty()).or(passive);
        let is_thing = |it: &&str| {
            is_plain_word(it)
                && !is_measure(it)
                && known.kinds_in(it).is_empty()
                && (!known.is_topic(it) || known.is_action(it))
        };
        Some((action.into(), object.filter(is_thing).map(str::to_owned)))
    }

    /// "运费为8元", "免运费".
    fn value(&mut self, clause: &str) -> bool {
        let stated = figures::find(clause).pop().and_then(|figure| {
            let found = VALUE.captures(&clause[..figure.range.start])?;
            let after = &clause[figure.range.end..];
            let name = if is_measure(after) { after.trim_start_matches('的') } else { found.name("name")?.as_str() };
            let rate = found.name("rate").map_or("", |rate| rate.as_str());
            (after.is_empty() || is_measure(after)).then_some((name, rate, figure.quantity))
        });
        let free =
            || Some((FREE.captures(clause)?.name("name")?.as_str(), "", Unit::Money(YUAN.into()).of(Decimal::ZERO)));
        let Some((name, rate, value)) = stated.or_else(free).filter(|_| self.vocabulary.measured(clause).is_none())
        else {
            return false;
        };
        self.decide();
        let (mut about, mut name) = self.subject(self.vocabulary.after_ways(name).trim_start_matches('的'));
        if let Some((_, rest)) = self.vocabulary.leading_kind(name) {
            name = rest;
        }
        about.splice(..0, self.conditions.clone());
        let kept = std::mem::replace(&mut self.conditions, about);
        self.add(&format!("{rate}{}", if name.is_empty() { "费用" } else { name }), None, Value(value));
        self.conditions = kept;
        true
    }

    pub(super) fn effect(&mut self, clause: &str) {
        self.decide();
        let (name, happens) = polarity(clause.trim_start_matches("系统").trim_start_matches(['将', '会']));
        if !self.conditions.is_empty() && (2..=30).contains(&name.chars().count()) {
            self.add(&name, None, Effect(happens));
        }
        self.spent = true;
    }
}
