//! Reads a section's prose: neighbouring sentences that give one value under different conditions make one rule.

use itertools::Itertools;
use proviso_domain::{Decimal, RequirementId};
use proviso_rules::{Expr, Field, Operator, Outcome, Quantity, Table, Type, Unit};
use proviso_words::{stem, stems};

use super::draft::{Condition, Draft, DraftRow};
use super::formula::{self, Rounding};
use super::limits;
use super::offers::{self, Factor, Offer};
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
    let mut tables = Vec::new();
    for sentence in sentences {
        let id = || sentence.requirement.id.clone();
        let rate =
            schedules.last().filter(|open| open.unit == Unit::Percent && open.reaches(sentence)).map(Schedule::label);
        let terms = offers::read(&sentence.cells[0], lexicon, rate.as_deref());
        let mut used = terms.floor.is_some() || terms.ceiling.is_some();
        for offer in terms.offers {
            match (schedules.last_mut().filter(|open| open.takes(&offer, sentence)), &offer.value) {
                (Some(open), _) => open.offers.push((offer, sentence)),
                (None, Some(value)) => {
                    let (unit, offers) = (value.unit.clone(), vec![(offer, *sentence)]);
                    schedules.push(Schedule {
                        unit,
                        offers,
                        floor: None,
                        ceiling: None,
                        factor: None,
                        rounding: rounding.cloned(),
                    });
                }
                (None, None) => continue,
            }
            used = true;
        }
        if let Some(open) = schedules.last_mut().filter(|open| open.reaches(sentence)) {
            open.floor = terms.floor.map(|floor| (floor, id())).or(open.floor.take());
            open.ceiling = terms.ceiling.map(|ceiling| (ceiling, id())).or(open.ceiling.take());
            open.factor = terms.factor.map(|factor| (factor, id())).or(open.factor.take());
            open.rounding = Rounding::stated_in(sentence).or(open.rounding.take());
        }
        if !used {
            tables.extend(limits::read(sentence, lexicon));
        }
    }
    schedules.into_iter().filter_map(|schedule| schedule.finish(lexicon)).chain(tables).collect()
}

impl Schedule<'_> {
    /// A sentence can carry on a schedule from its own paragraph, or from the one above.
    fn reaches(&self, sentence: &Sentence<'_>) -> bool {
        self.offers.last().is_some_and(|(_, last)| sentence.paragraph <= last.paragraph + 1)
    }

    fn takes(&self, offer: &Offer, sentence: &Sentence<'_>) -> bool {
        let Some((_, last)) = self.offers.last() else { return false };
        let head = |label: &String| label.rsplit(' ').next().map(stem);
        let mut labels = self.offers.iter().filter_map(|(other, _)| other.label.as_ref());
        let same_thing = offer.label.as_ref().is_none_or(|own| labels.all(|other| head(other) == head(own)));
        let repeats = self.offers.iter().any(|(other, _)| {
            other.conditions == offer.conditions && (offer.label.is_none() || other.label == offer.label)
        });
        let near = match &offer.value {
            Some(value) => value.unit.goes_with(&self.unit) && self.reaches(sentence),
            None => {
                matches!(self.unit, Unit::Money(_) | Unit::Percent)
                    && (sentence.paragraph == last.paragraph || offer.label.is_some() && self.reaches(sentence))
            }
        };
        near && same_thing && !repeats && self.offers.len() < MAX_OFFERS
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
            Unit::Plain | Unit::Clock => "value",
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
        for (offer, _) in self.offers.iter_mut().filter(|(offer, _)| offer.value.is_some()) {
            let own = offer.label.as_deref().and_then(|own| own.strip_suffix(label.as_str())).map(str::trim);
            offer.conditions.extend(own.filter(|own| !own.is_empty()).map(|own| Condition::Flag(own.into(), true)));
        }
        self.drop_commonplaces(lexicon);
        self.unify_measures();
        self.gather_kinds();

        let money = self
            .floor
            .iter()
            .chain(&self.ceiling)
            .map(|(limit, _)| limit.unit.clone())
            .next()
            .filter(|_| self.unit == Unit::Percent);
        let base = money
            .clone()
            .map(|unit| Field { name: self.measure_of(&unit).unwrap_or("amount").into(), ty: Type::Amount(unit) });
        let mut rows =
            self.offers.iter().enumerate().map(|(index, _)| self.row(index, base.as_ref(), None)).collect_vec();
        if let Some((factor, cite)) = &self.factor {
            let scaled = self.offers.iter().positions(|(offer, _)| offer.value.is_some()).collect_vec();
            let exemptions = self.offers.iter().positions(|(offer, _)| offer.value.is_none()).collect_vec();
            let first = rows.len();
            for index in &scaled {
                let mut row = self.row(*index, base.as_ref(), Some(factor));
                row.conditions.extend(factor.conditions.iter().cloned());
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
        let output = Field { name: label, ty: Type::Amount(money.unwrap_or(self.unit)) };
        Some(Draft { name, output, operands: base.into_iter().collect(), rows }.finish())
    }

    fn row(&self, index: usize, base: Option<&Field>, factor: Option<&Factor>) -> DraftRow {
        let (offer, sentence) = &self.offers[index];
        let mut cites = vec![sentence.requirement.id.clone()];
        let times = factor.map_or(Decimal::ONE, |factor| factor.times);
        let formula = match (&offer.value, base.and_then(|base| Some((base.name.as_str(), base.ty.unit()?)))) {
            (None, base) => Expr::Literal(base.map_or(&self.unit, |(_, unit)| unit).of(Decimal::ZERO)),
            (Some(value), None) => Expr::Literal(value.unit.of(value.base * times)),
            (Some(rate), Some(base)) => {
                let limits = [&self.floor, &self.ceiling];
                cites.extend(limits.into_iter().flatten().map(|(_, cite)| cite.clone()));
                let limits = limits.map(|limit| limit.as_ref().map(|(limit, _)| limit));
                cites.splice(cites.len().., self.rounding.iter().map(|rounding| rounding.cite.clone()));
                let share = |rate: Quantity| formula::share(&rate, base, limits, self.rounding.as_ref());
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
        for condition in self.offers.iter_mut().flat_map(|(offer, _)| &mut offer.conditions) {
            if let Condition::Flag(name, true) = condition
                && kinds.contains(name)
            {
                let member =
                    shared.as_ref().and_then(|noun| name.strip_suffix(noun.as_str())).unwrap_or(name).trim().to_owned();
                *condition = Condition::Kind(shared.clone().unwrap_or_else(|| "kind".into()), vec![member]);
            }
        }
    }
}
