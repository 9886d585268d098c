//! Reads a section's prose: neighbouring sentences that give one value under different conditions make one rule.

use std::collections::HashSet;

use itertools::Itertools;
use proviso_domain::{Decimal, RequirementId};
use proviso_rules::{Expr, Field, Operator, Outcome, Quantity, Table, Type, Unit};
use proviso_words::{stem, stems};

use super::clamps::Per;
use super::draft::{Condition, Draft, DraftRow};
use super::formula::{self, Rounding};
use super::limits;
use super::offers::{self, Factor, Offer, names_a_value};
use super::phrases::Lexicon;
use crate::sentences::Sentence;

const MAX_OFFERS: usize = 24;

/// The offers for one value, as far as they have been read.
struct Schedule<'s> {
    unit: Unit,
    offers: Vec<(Offer, &'s Sentence<'s>)>,
    floor: Option<(Quantity, RequirementId)>,
    ceiling: Option<(Quantity, RequirementId)>,
    factor: Option<(Factor, RequirementId)>,
    rounding: Option<Rounding>,
}

pub fn read<'s>(sentences: &[&'s Sentence<'s>], lexicon: &Lexicon<'_>, rounding: Option<&Rounding>) -> Vec<Table> {
    let mut schedules: Vec<Schedule<'s>> = Vec::new();
    // Exemptions that came before their price: "Short stays are free. Others cost $4."
    let mut early: Vec<(Offer, &'s Sentence<'s>)> = Vec::new();
    let mut used = HashSet::new();
    for sentence in sentences {
        let id = || sentence.requirement.id.clone();
        let rate = schedules.last().filter(|open| open.is_rate() && open.reaches(sentence)).map(Schedule::label);
        let terms = offers::read(&sentence.cells[0], lexicon, rate.as_deref());
        used.extend((terms.prices || terms.floor.is_some() || terms.ceiling.is_some()).then(id));
        for offer in terms.offers {
            match (schedules.last_mut().filter(|open| open.takes(&offer, sentence)), &offer.value) {
                (Some(open), _) => open.offers.push((offer, sentence)),
                (None, Some(value)) => {
                    let mut open = Schedule::new(value.unit.clone(), (offer, sentence), rounding);
                    for (exemption, before) in early.drain(..).filter(|(_, before)| sentence.follows_on(before)) {
                        open.offers.extend(open.takes(&exemption, sentence).then_some((exemption, before)));
                    }
                    schedules.push(open);
                }
                (None, None) => early.push((offer, sentence)),
            }
        }
        if let Some(open) = schedules.last_mut().filter(|open| open.reaches(sentence)) {
            let adjoins = open.offers.iter().any(|(_, last)| sentence.follows_on(last));
            open.floor = terms.floor.map(|floor| (floor, id())).or(open.floor.take());
            open.ceiling = terms.ceiling.map(|ceiling| (ceiling, id())).or(open.ceiling.take());
            open.factor = terms.factor.filter(|_| adjoins).map(|factor| (factor, id())).or(open.factor.take());
            open.rounding = Rounding::stated_in(sentence).or(open.rounding.take());
        }
    }
    used.extend(
        schedules.iter().flat_map(|schedule| &schedule.offers).map(|(_, sentence)| sentence.requirement.id.clone()),
    );
    let limits = sentences
        .iter()
        .filter(|sentence| !used.contains(&sentence.requirement.id))
        .flat_map(|sentence| limits::read(sentence, lexicon));
    schedules.into_iter().filter_map(|schedule| schedule.finish(lexicon)).chain(limits).collect()
}

impl<'s> Schedule<'s> {
    fn new(unit: Unit, first: (Offer, &'s Sentence<'s>), rounding: Option<&Rounding>) -> Self {
        Self { unit, offers: vec![first], floor: None, ceiling: None, factor: None, rounding: rounding.cloned() }
    }

    fn is_rate(&self) -> bool {
        self.unit == Unit::Percent || self.offers[0].0.per.is_some()
    }

    /// A sentence can carry on a schedule from its own paragraph, or from the one above.
    fn reaches(&self, sentence: &Sentence<'_>) -> bool {
        self.offers.iter().any(|(_, last)| sentence.paragraph <= last.paragraph + 1)
    }

    fn takes(&self, offer: &Offer, sentence: &Sentence<'_>) -> bool {
        let Some(last) = self.offers.iter().map(|(_, own)| own).max_by_key(|own| own.paragraph) else { return false };
        let others = || self.offers.iter().map(|(other, _)| other);
        let head = |name: &str| name.rsplit(' ').next().map(stem);
        let flags =
            |offer: &Offer| offer.conditions.iter().filter_map(|condition| head(condition.input())).collect_vec();
        let own = offer.label.as_deref().and_then(head);
        let labels = others().filter_map(|other| head(other.label.as_deref()?)).collect_vec();
        let same_label = own.as_ref().is_some_and(|own| labels.contains(own) || others().flat_map(flags).contains(own));
        let fits = match &offer.value {
            Some(value) => {
                value.unit.goes_with(&self.unit)
                    && (&offer.per, offer.extra) == (&self.offers[0].0.per, self.offers[0].0.extra)
                    && (own.is_none() || labels.is_empty() || same_label)
            }
            None => {
                matches!(self.unit, Unit::Money(_) | Unit::Percent)
                    && (own.is_none()
                        || same_label
                        || labels.is_empty() && offer.label.as_deref().is_some_and(names_a_value))
            }
        };
        // From one paragraph to the next, something must show that the subject is the same.
        let kin = same_label || flags(offer).iter().any(|flag| others().flat_map(flags).contains(flag));
        let listed = sentence.statement.block == last.statement.block && offer.value.is_some();
        let near = sentence.paragraph == last.paragraph || self.reaches(sentence) && (kin || listed);
        let repeats = others()
            .any(|other| other.conditions == offer.conditions && (offer.label.is_none() || other.label == offer.label));
        fits && near && !repeats && self.offers.len() < MAX_OFFERS
    }

    /// The label that the offers share: "fee" for "weekday fee" and "weekend fee".
    fn label(&self) -> String {
        let labels = self
            .offers
            .iter()
            .filter(|(offer, _)| offer.value.is_some())
            .filter_map(|(offer, _)| offer.label.as_deref())
            .unique()
            .collect_vec();
        let longest = labels
            .iter()
            .max_by_key(|label| label.len())
            .filter(|longest| labels.iter().all(|label| longest.ends_with(label)));
        let shared = longest.copied().or_else(|| labels.first()?.rsplit(' ').next());
        let plain = match &self.unit {
            Unit::Money(_) => "price",
            Unit::Percent => "rate",
            Unit::Time(_) => "period",
            Unit::Named(name) => name,
            Unit::Plain | Unit::Clock | Unit::Date | Unit::Moment => "value",
        };
        shared.unwrap_or(plain).to_owned()
    }

    fn finish(mut self, lexicon: &Lexicon<'_>) -> Option<Table> {
        let label = self.label();
        let labelled = self.offers.iter().any(|(offer, _)| offer.label.is_some());
        let priced = matches!(self.unit, Unit::Money(_) | Unit::Percent);
        if self.offers.len() == 1 && !priced && !labelled {
            return None;
        }
        self.qualify_by_labels(&label);
        self.drop_commonplaces(lexicon);
        self.unify_measures();
        self.gather_kinds();

        let base = self.base();
        let mut rows =
            self.offers.iter().enumerate().map(|(index, _)| self.row(index, base.as_ref(), None)).collect_vec();
        if let Some((factor, cite)) = &self.factor {
            let applies = |(offer, _): &(Offer, _)| {
                offer.value.is_some()
                    && !offer.conditions.iter().cartesian_product(&factor.conditions).any(|(a, b)| a.excludes(b))
            };
            let scaled = self.offers.iter().positions(applies).collect_vec();
            let exemptions = self.offers.iter().positions(|(offer, _)| offer.value.is_none()).collect_vec();
            let first = rows.len();
            for index in &scaled {
                let mut row = self.row(*index, base.as_ref(), Some(factor));
                row.narrow(&factor.conditions);
                row.cites.insert(0, cite.clone());
                let twins = row
                    .overrides
                    .iter()
                    .filter_map(|beaten| Some(first + scaled.iter().position(|other| other == beaten)?));
                row.overrides = twins.chain([*index]).collect();
                rows.push(row);
            }
            exemptions.into_iter().for_each(|index| rows[index].overrides.extend(first..first + scaled.len()));
        }
        let name = if labelled { label.clone() } else { self.offers[0].1.statement.section.name_for(&label) };
        let output = Field { name: label, ty: Type::Amount(self.result_unit().clone()) };
        Some(Draft { name, output, operands: base.into_iter().collect(), rows }.with_open_edges().finish())
    }

    fn row(&self, index: usize, base: Option<&Field>, factor: Option<&Factor>) -> DraftRow {
        let (offer, sentence) = &self.offers[index];
        let mut cites = vec![sentence.requirement.id.clone()];
        let times = factor.map_or(Decimal::ONE, |factor| factor.times);
        let formula = match (&offer.value, base) {
            (None, _) => Expr::Literal(self.result_unit().of(Decimal::ZERO)),
            (Some(value), None) => Expr::Literal(value.unit.of(value.base * times)),
            (Some(rate), Some(base)) => {
                let limits = [&self.floor, &self.ceiling];
                cites.extend(limits.into_iter().flatten().map(|(_, cite)| cite.clone()));
                let limits = limits.map(|limit| limit.as_ref().map(|(limit, _)| limit));
                let rounding = self.rounding.as_ref().filter(|_| rate.unit == Unit::Percent);
                cites.extend(rounding.map(|rounding| rounding.cite.clone()));
                let base = offer.per.as_ref().map_or_else(|| Expr::Name(base.name.clone()), Per::count);
                let share = |rate: Quantity| formula::share(&rate, base.clone(), self.result_unit(), limits, rounding);
                match factor.filter(|factor| !factor.of_rate) {
                    Some(_) => {
                        Expr::binary(Operator::Multiply, share(rate.clone()), Expr::Literal(Unit::Plain.of(times)))
                    }
                    None => share(rate.unit.of(rate.base * times)),
                }
            }
        };
        let beaten = self.offers.iter().enumerate().filter(|(at, (other, _))| {
            let mut pairs = other.conditions.iter().cartesian_product(&offer.despite);
            let despite = pairs.any(|(condition, despite)| {
                stems(&despite.wording()).iter().all(|word| stems(&condition.wording()).contains(word))
            });
            *at != index
                && (despite || offer.prevails && (*at < index || offer.value.is_none()) && other.value.is_some())
        });
        let overrides = beaten.map(|(at, _)| at).collect();
        DraftRow { conditions: offer.conditions.clone(), outcome: Outcome::Is(formula), overrides, cites }
    }

    fn measure_of(&self, unit: &Unit) -> Option<&str> {
        self.offers.iter().flat_map(|(offer, _)| &offer.conditions).find_map(|condition| match condition {
            Condition::Bound { input, figure, .. } if figure.unit.goes_with(unit) => Some(input.as_str()),
            _ => None,
        })
    }

    /// What a label says beyond the shared one is a condition: the "weekend" of "weekend fee".
    fn qualify_by_labels(&mut self, shared: &str) {
        let mut known = self.offers.iter().flat_map(|(offer, _)| offer.conditions.clone()).collect_vec();
        for (offer, _) in &mut self.offers {
            let Some(label) = offer.label.as_deref() else { continue };
            let flag = |name: &str| Condition::Flag(name.into(), true);
            let own = label.strip_suffix(shared).map(str::trim).filter(|own| !own.is_empty()).map(flag);
            // An exemption can only pick among the kinds that have a price.
            let own = own.filter(|own| offer.value.is_some() || known.contains(own));
            let condition = Some(flag(label)).filter(|whole| known.contains(whole)).or(own);
            known.extend(condition.clone());
            offer.conditions.extend(condition);
        }
    }

    /// The input that the rate applies to, where limits make a formula of it.
    fn base(&self) -> Option<Field> {
        let (limit, _) = self.floor.as_ref().or(self.ceiling.as_ref())?;
        match &self.offers[0].0.per {
            Some(per) => Some(per.input.clone()),
            None if self.unit == Unit::Percent => Some(Field {
                name: self.measure_of(&limit.unit).unwrap_or("amount").into(),
                ty: Type::Amount(limit.unit.clone()),
            }),
            None => None,
        }
    }

    /// The unit of the result: money, once a rate is applied to something.
    fn result_unit(&self) -> &Unit {
        self.floor
            .as_ref()
            .or(self.ceiling.as_ref())
            .filter(|_| self.base().is_some())
            .map_or(&self.unit, |(limit, _)| &limit.unit)
    }

    /// A commonplace is no condition, unless it is all that tells a later offer from the first.
    fn drop_commonplaces(&mut self, lexicon: &Lexicon<'_>) {
        let has_general_case = self.offers.iter().any(|(offer, _)| offer.conditions.is_empty());
        let first = self.offers[0].0.conditions.iter().map(|condition| stems(condition.input())).collect_vec();
        let listed = self
            .offers
            .get(1)
            .is_some_and(|(second, _)| second.conditions.iter().all(|condition| lexicon.is_commonplace(condition)));
        for (index, (offer, _)) in self.offers.iter_mut().enumerate() {
            let told_apart = offer.conditions.iter().any(|condition| !lexicon.is_commonplace(condition));
            let general = index == 0 && !has_general_case && !listed;
            offer.conditions.retain(|condition| {
                let shared = index > 0 && first.contains(&stems(condition.input()));
                !(lexicon.is_commonplace(condition) && (told_apart && (index == 0 || shared) || general))
            });
        }
    }

    /// Within one schedule, bounds in one unit are on one input, whatever each sentence calls it.
    fn unify_measures(&mut self) {
        for (index, at) in (0..self.offers.len())
            .flat_map(|index| (0..self.offers[index].0.conditions.len()).map(move |at| (index, at)))
            .collect_vec()
        {
            let Condition::Bound { figure, .. } = &self.offers[index].0.conditions[at] else { continue };
            let name = self.measure_of(&figure.unit).unwrap_or_default().to_owned();
            if let Condition::Bound { input, .. } = &mut self.offers[index].0.conditions[at] {
                *input = name;
            }
        }
    }

    /// Conditions set side by side in a sentence, or named with one noun, are kinds of one thing and exclude each other.
    fn gather_kinds(&mut self) {
        let own_flag = |offer: &Offer| {
            let flags = offer.conditions.iter().filter(|condition| {
                self.offers.iter().filter(|(other, _)| other.conditions.contains(condition)).count() < self.offers.len()
            });
            match flags.filter(|condition| matches!(condition, Condition::Flag(_, true))).exactly_one() {
                Ok(flag) => Some(flag.input().to_owned()),
                Err(_) => None,
            }
        };
        let flags = self
            .offers
            .iter()
            .filter_map(|(offer, sentence)| Some((own_flag(offer)?, &sentence.requirement.id, offer.value.is_some())))
            .collect_vec();
        let noun = |name: &str| name.rsplit_once(' ').map(|(_, noun)| noun.to_owned());
        let siblings = |(name, sentence, _): &(String, &RequirementId, bool)| {
            let same_sentence = |other: &&(String, &RequirementId, bool)| other.1 == *sentence;
            let listed = flags.iter().filter(same_sentence).filter(|other| other.2).count() > 1;
            let kin = flags
                .iter()
                .filter(|other| listed && same_sentence(other) || noun(name).is_some() && noun(&other.0) == noun(name));
            kin.map(|(name, ..)| name.clone()).unique().collect_vec()
        };
        let Some(kinds) = flags.iter().map(siblings).max_by_key(Vec::len).filter(|kinds| kinds.len() > 1) else {
            return;
        };
        let shared = kinds.iter().map(|kind| noun(kind)).all_equal_value().ok().flatten();
        let member = |name: &str| {
            shared.as_ref().and_then(|noun| name.strip_suffix(noun.as_str())).unwrap_or(name).trim().to_owned()
        };
        let offers = self.offers.iter_mut().flat_map(|(offer, _)| &mut offer.conditions);
        for condition in offers.chain(self.factor.iter_mut().flat_map(|(factor, _)| &mut factor.conditions)) {
            if let Condition::Flag(name, holds) = condition
                && kinds.contains(name)
            {
                let members = kinds.iter().filter(|kind| (*kind == name) == *holds).map(|kind| member(kind)).collect();
                *condition = Condition::Kind(shared.clone().unwrap_or_else(|| "kind".into()), members);
            }
        }
    }
}
