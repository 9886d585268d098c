//! The figures by which a rule can be recognised in a function, even one that has a figure wrong.

use std::collections::HashSet;
use std::mem::discriminant;
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{CodeValue, Decimal, Ground, RequirementId};
use proviso_rules::{Mention, Quantity, Unit};
use proviso_words::{akin, stems};

use super::Subject;
use crate::Harness;
use crate::link::vocabulary;
use crate::mentions::Stated;
use crate::names::covers;
use crate::reach::Reach;
use crate::units::{is_everyday, read_as, spellings};

/// Words in a name that say what sort of thing it is, not what it is about.
static UNTOPICAL: LazyLock<Vec<String>> = LazyLock::new(|| {
    stems(
        "get calc calculate compute check validate valid max min limit threshold cents bps percent days hours minutes",
    )
});

/// An affinity at which the words alone make the function a likely home of the rule.
pub const CLOSE: usize = 4;

pub struct Landmarks<'a> {
    subject: &'a Subject<'a>,
    reach: &'a Reach<'a>,
    neighbours: &'a [&'a CodeValue],
    vocabulary: &'a [(String, usize)],
    /// The function's own figures that no document mentions, each with whether a name ties it to this rule.
    strays: Vec<(&'a CodeValue, bool)>,
    /// How many words the rule and the function have in common. One in the function's name counts double.
    pub affinity: usize,
    /// The values of the constants that it uses.
    named: HashSet<&'a CodeValue>,
}

impl<'a> Landmarks<'a> {
    pub fn new(subject: &'a Subject<'a>, harness: &'a Harness<'a>) -> Self {
        let (function, reach) = (harness.function, &harness.reach);
        let prose = stems(&format!("{} {}", subject.table.name, subject.prose));
        let topic = |name: &str| stems(name).into_iter().filter(|word| !UNTOPICAL.contains(word)).collect_vec();
        let is_about_rule = |names: &[&str]| {
            let topics = names.iter().map(|name| topic(name)).filter(|topic| covers(&prose, topic));
            topics.flatten().unique().count() >= 2
        };
        let units = subject.table.figures().into_iter().map(|it| discriminant(&it.unit)).collect_vec();
        let is_documented = |figure: &CodeValue| {
            subject.mentions.of(figure).any(|it| units.contains(&discriminant(&it.mention.figure.unit)))
        };
        let own = reach.figures.iter().filter(|(figure, depth)| {
            **depth <= 1 && !is_documented(figure) && figure.amount().is_some_and(|amount| amount > Decimal::ONE)
        });
        let strays = own.map(|(figure, _)| {
            let holds_it = |symbol: &&&proviso_domain::Symbol| {
                subject.index.constants.get(**symbol).is_some_and(|constant| constant.value.as_ref() == Some(*figure))
            };
            let constants = reach.constants.iter().filter(holds_it).map(|symbol| symbol.name.as_str());
            (*figure, is_about_rule(&constants.chain([function.symbol.name.as_str()]).collect_vec()))
        });
        let vocabulary = harness.vocabulary.get_or_init(|| {
            let title = stems(&function.symbol.name);
            let weighed = |word: String| (word.clone(), 1 + usize::from(title.contains(&word)));
            vocabulary(subject.index, function).into_iter().map(weighed).collect()
        });
        let affinity = affinity(vocabulary, &prose);
        let mut strays = strays.collect_vec();
        // In a function that the words alone point at, the only unexplained figure needs no name of its own.
        if let ([(_, named)], true) =
            (&mut strays[..], affinity >= CLOSE || covers(&prose, &topic(&function.symbol.name)))
        {
            *named = true;
        }
        let named =
            reach.constants.iter().filter_map(|symbol| subject.index.constants.get(symbol)?.value.as_ref()).collect();
        Self { subject, neighbours: &harness.neighbours, vocabulary, strays, reach, affinity, named }
    }

    /// The affinity, and something for a file whose other figures are those of the rule's section.
    pub fn kinship(&self) -> usize {
        self.affinity + self.subject.table.cites().last().map_or(0, |cite| self.beside(cite))
    }

    fn beside(&self, requirement: &RequirementId) -> usize {
        self.subject.mentions.count_beside(requirement, self.neighbours).saturating_sub(1).min(CLOSE)
    }

    /// Whether another sentence has the figure too, in a way that `is_rival` picks, and suits the function as well.
    pub fn is_rivalled(&self, figure: &Quantity, is_rival: impl Fn(&Mention) -> bool) -> bool {
        let kinship = |it: &Stated<'_>| affinity(self.vocabulary, &it.topic) + self.beside(it.requirement);
        let own = self.kinship();
        self.others_with(figure).any(|it| is_rival(&it.mention) && kinship(it) >= own)
    }

    /// Whether no other sentence could account for the function's having the figure.
    pub fn has_alone(&self, figure: &Quantity) -> bool {
        self.has_telling(figure) && self.others_with(figure).next().is_none()
    }

    fn others_with(&self, figure: &Quantity) -> impl Iterator<Item = &Stated<'_>> {
        let (cites, mentions) = (self.subject.table.cites(), self.subject.mentions);
        let spelt = spellings(figure).into_iter().filter(|it| self.reach.figures.contains_key(it));
        spelt.flat_map(|it| mentions.of(&it).collect_vec()).filter(move |it| !cites.contains(it.requirement))
    }

    /// Whether the figure stands in the code in a form that is unlikely to be there by chance.
    pub fn has_telling(&self, figure: &Quantity) -> bool {
        spellings(figure).iter().any(|spelling| self.reach.figures.contains_key(spelling) && self.is_telling(spelling))
    }

    fn is_telling(&self, figure: &CodeValue) -> bool {
        !is_everyday(figure) || self.named.contains(figure)
    }

    /// Whether the code compares with the limit at this scale. A bare count says little about what it counts, so
    /// unless a name agrees, the figure must stand in the function itself.
    pub fn bear_out(&self, limit: &Quantity, scale: Decimal, ground: Ground) -> bool {
        let Some(amount) = limit.amount().checked_mul(scale) else { return false };
        let bare = matches!(limit.unit, Unit::Plain | Unit::Named(_)) && ground != Ground::Name;
        let stands = |amount: Decimal| {
            let figure = CodeValue::Number(amount);
            self.reach
                .figures
                .get(&figure)
                .is_some_and(|depth| !bare || *depth == 0 && (self.is_telling(&figure) || self.affinity >= CLOSE))
        };
        let stray = self.stand_ins(limit).iter().any(|(stray, named)| *named && stands(stray.amount() * scale));
        stray || stands(amount) || !bare && [amount - Decimal::ONE, amount + Decimal::ONE].into_iter().any(stands)
    }

    pub fn has(&self, figure: &Quantity) -> bool {
        spellings(figure).iter().any(|spelling| self.reach.figures.contains_key(spelling))
    }

    /// What the code may have in place of a figure that it lacks, each with whether a name says so.
    pub fn stand_ins(&self, figure: &Quantity) -> Vec<(Quantity, bool)> {
        // A claim has too few words to vouch for one.
        let strays = self.strays.iter().filter(|_| !self.has(figure) && self.subject.gist.is_none());
        strays.filter_map(|(stray, named)| Some((read_as(stray, figure)?, *named))).collect()
    }
}

fn affinity(vocabulary: &[(String, usize)], prose: &[String]) -> usize {
    vocabulary.iter().filter(|(word, _)| prose.iter().any(|other| akin(word, other))).map(|(_, weight)| weight).sum()
}
