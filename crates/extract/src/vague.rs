//! Wording that stands where a figure should.

use std::ops::Range;

use crate::outline::pattern;

#[derive(Clone, Debug, PartialEq)]
pub struct Vagueness {
    pub kind: VagueKind,
    /// The bytes that an answer replaces.
    pub words: Range<usize>,
    /// The figure that is approximate, or the thing that is called large.
    pub about: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VagueKind {
    Undecided,
    Approximate,
    /// A dot that may group thousands, or start decimals.
    Separator,
    Time,
    Frequency,
    Size,
    Amount,
}

pattern!(
    UNDECIDED,
    r"(?<words>\b(?:TB[DCA]|tb[dc])\b|(?i:\bto be (?:decided|determined|defined|confirmed)\b[.)]?$)|\?\?\?|[$€£] ?X+\b|待定|待确认)"
);
pattern!(
    APPROXIMATE,
    r"(?i)(?<words>(?:\b(?:about|approximately|approx\.|roughly|around|circa) |~ ?|大约|大概)"
    r"(?<about>[$€£¥]?[0-9][0-9,.:]*[0-9%]|[$€£¥]?[0-9]%?)|(?<before>[0-9][0-9.]*\p{Han}{0,2})左右)"
);
pattern!(
    SEPARATOR,
    r"(?:^|[\s(])(?<words>(?:[$€£]|EUR) ?(?<about>[1-9][0-9]{0,2}\.[0-9]{3})|(?<before>[1-9][0-9]{0,2}\.[0-9]{3}) ?(?:€|EUR|euros?))(?:$|[^\w.,]|[.,](?:\s|$))"
);
pattern!(
    TIME,
    r"(?i)(?<words>\b(?:promptly|quickly|shortly|soon after(?:wards)?|as (?:soon|quickly) as (?:possible|practicable)|asap|"
    r"in (?:good|due) (?:time|course)|without undue delay|in a timely (?:manner|fashion|way)|(?:after|for) a (?:short |long )?while|"
    r"(?:(?:with)?in |after |for )?a (?:reasonable|short|long|brief) (?:time|period|delay|amount of time)(?: of time| frame)?)\b|"
    r"及时|尽快|尽早|(?:合理|适当|一定)的?(?:时间|期限)[内后]?)"
);
pattern!(FREQUENCY, r"(?i)(?<words>\b(?:periodically|regularly|from time to time|at regular intervals)\b|不?定期地?)");
pattern!(
    SIZE,
    r"(?i)(?<words>(?:^|\b(?:for|on|of|an?|any|all|if) )(?:very |unusually )?(?:large|big|small|heavy|high-value|low-value|expensive|oversized) "
    r"(?<about>[a-z]{3,}))"
);
pattern!(
    AMOUNT,
    r"(?i)(?<words>\b(?:too many|an? (?:reasonable|suitable|appropriate|modest|nominal|small|significant) "
    r"(?:fee|charge|amount|number|limit|discount|percentage)|(?:after|within|for|up to) (?:several|a few))\b|适当|适量|大额|小额|过多|过长|过大)"
);
pattern!(
    BINDS,
    r"(?i)\b(shall|must|should|will|cannot|may not|needs?|requires?|gets?|pays?|(is|are) \w+ed|(is|are) sent)\b|\p{Han}"
);
pattern!(ESTIMATE, r"(?i)\b(e\.g\.|for example|currently|today|typically|usually|on average)|适当性|例如|定期存");

/// A sum such as €1.250.
pub fn ambiguous_number(text: &str) -> Option<&str> {
    Some(SEPARATOR.captures(text)?.name("words")?.as_str())
}

/// The first thing in a requirement that no test could decide. A sentence that also gives the figure has none.
pub fn vagueness(text: &str) -> Option<Vagueness> {
    let found = |kind, pattern: &regex::Regex| {
        let found = pattern.captures(text)?;
        let about = found.name("about").or(found.name("before")).map_or("", |about| about.as_str());
        Some(Vagueness { kind, words: found.name("words")?.range(), about: about.into() })
    };
    if let Some(undecided) = found(VagueKind::Undecided, &UNDECIDED).or_else(|| found(VagueKind::Separator, &SEPARATOR))
    {
        return Some(undecided);
    } else if ESTIMATE.is_match(text) {
        return None;
    } else if let Some(approximate) = found(VagueKind::Approximate, &APPROXIMATE) {
        return Some(approximate);
    }
    let others = [
        (VagueKind::Time, &TIME),
        (VagueKind::Frequency, &FREQUENCY),
        (VagueKind::Amount, &AMOUNT),
        (VagueKind::Size, &SIZE),
    ];
    let vague = others.into_iter().find_map(|(kind, pattern)| found(kind, pattern)).filter(|_| BINDS.is_match(text))?;
    let tokens = crate::figures::read(text, "$");
    let mut figures = tokens.iter().filter_map(|token| token.figure());
    let is_settled = match vague.kind {
        VagueKind::Time | VagueKind::Frequency => TIMED.is_match(text),
        _ => figures.any(|figure| figure.role != crate::tokens::Role::Value) || BOUNDED.is_match(text),
    };
    (!is_settled).then_some(vague)
}

pattern!(
    TIMED,
    r"(?i)(\d|\b(one|two|three|four|five|six|ten|an?|every|each|same|next))[ -]?(\w+ )?(ms|(milli)?second|minute|hour|day|week|month|year)s?\b|\d:\d\d|"
    r"[0-9一二两三四五六七八九十每]个?\p{Han}{0,2}(秒|分钟|小时|日|天|周|月|年)|[当次][日天月]"
);
pattern!(BOUNDED, r"\(.*\d.*\)|\d.{0,6}(以[上下内])|(超过|[高低大小]于|不足|达到).{0,4}\d");
