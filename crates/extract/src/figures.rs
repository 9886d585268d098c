//! Finds the figures in a sentence, with their units and the words that make them limits.

use proviso_domain::Decimal;
use proviso_rules::Operator::{self, AtLeast, AtMost, Greater, Less};
use proviso_rules::{Quantity, TimeUnit, Unit};
use proviso_words::{FUNCTION_WORDS, WordSet, word_set};
use text2num::{Language, text2digits};

use crate::tokens::{self, Figure, Role, Token, VERBS, ends_with, starts_with};

/// Words after which a number points at something rather than measures it.
pub static POINTERS: WordSet = word_set!(
    "annex appendix article articles chapter clause epic figure grade item level no option page paragraph part phase
     release rule schedule section sections step story table tier v version zone"
);
static MONTHS: WordSet = word_set!(
    "jan january feb february mar march apr april jun june jul july aug august sep sept september oct october nov
     november dec december"
);
static NUMBER_WORDS: WordSet = word_set!(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
     eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million"
);
static MEASURES: WordSet = word_set!("cm foot g gb inch kb kg kilo km kwh l lb m mb mile ml mm mph oz tb");

/// The words that may stand between a figure and its "or more".
const MAX_ASIDE: usize = 2;

const GREATER: &str = "more|greater|larger|bigger|higher|longer|older|heavier|later|taller|wider|faster|warmer|hotter";
const SMALLER: &str = "less|fewer|smaller|lower|shorter|younger|lighter|earlier|narrower|slower|colder|cooler|cheaper";

/// The words before a figure that make it a bound, longest first: the comparison, whether it is clear, whether it caps.
const BEFORE: &[(&str, Operator, bool, bool)] = &[
    ("up to and including", AtMost, true, false),
    ("greater|more than or equal to", AtLeast, true, false),
    ("less than or equal to", AtMost, true, false),
    ("up to a|the maximum|cap of", AtMost, true, true),
    ("at|on or above|after|over", AtLeast, true, false),
    ("at|on or below|before|under", AtMost, true, false),
    ("in excess of", Greater, true, false),
    ("minimum|floor of", AtLeast, true, true),
    ("maximum|ceiling|cap of", AtMost, true, true),
    ("capped at", AtMost, true, true),
    ("tops out at", AtMost, true, true),
    ("limited to", AtMost, true, true),
    ("at least", AtLeast, true, false),
    ("at most", AtMost, true, false),
    ("up to", AtMost, true, false),
    ("minimum|min", AtLeast, true, true),
    ("maximum|max", AtMost, true, true),
    ("over|above|exceed|exceeds|exceeding|beyond|>", Greater, true, false),
    ("under|below|<", Less, true, false),
    ("reach|reaches|reached|≥", AtLeast, true, false),
    ("≤", AtMost, true, false),
];
/// The same, for times and for things that happen one after another.
const BEFORE_TIME: &[(&str, Operator, bool)] = &[
    ("through", AtMost, true),
    ("before", Less, true),
    ("after", Greater, false),
    ("within|by", AtMost, false),
    ("until|till", Less, false),
];

/// Reads text into tokens. `currency` is the document's, for figures in cents.
pub fn read(text: &str, currency: &str) -> Vec<Token> {
    if proviso_words::is_chinese(text) {
        return crate::chinese::tokens(text);
    }
    let pieces = tokens::split(text);
    let mut read: Vec<Token> = Vec::new();
    let mut at = 0;
    while at < pieces.len() {
        let Some((mut quantity, length)) = quantity(&pieces[at..], &read, currency) else {
            read.push(pieces[at].clone());
            at += 1;
            continue;
        };
        at += length;
        if let Some((range, length)) = range(&quantity, &mut read, &pieces[at..], currency) {
            read.extend(range.map(Token::Figure));
            at += length;
            continue;
        }
        let aged =
            ends_with(&read, "older|younger than").or_else(|| starts_with(&pieces[at..], "or|and older|younger"));
        if aged.is_some() && quantity.unit == Unit::Plain {
            quantity.unit = Unit::Named("years".into());
        }
        // "Ten days late or less", "20 sq m and upwards".
        let is_aside = |it: &&Token| !it.word().is_empty() && !FUNCTION_WORDS.has(it.word()) && !VERBS.has(it.word());
        let aside = pieces[at..].iter().take(MAX_ASIDE).take_while(is_aside).count();
        let after = (0..=aside).find_map(|skipped| {
            let rest = &pieces[at + skipped..];
            let (role, length) = bound_after(rest)?;
            // In "5 days' notice and more besides", the bound would not end its phrase.
            let is_complete = skipped == 0 || rest.get(length).is_none_or(|it| !is_aside(&it));
            is_complete.then_some((role, length + skipped))
        });
        at += after.map_or(0, |(_, length)| length);
        let role = after
            .map(|(role, _)| role)
            .or_else(|| take_role(&mut read, &quantity.unit))
            .or_else(|| named_limit(&mut read));
        let or_multiple = tokens::position(&pieces[at..], "or a|any")
            .is_some_and(|or| or < 4 && tokens::has_any(&pieces[at + or..], &["multiple"]));
        let role = role.or(or_multiple.then_some(Role::Multiple));
        match role {
            // Alone, "one" is a pronoun or an article far more often than a figure.
            None if pieces[at - length].is("one") && matches!(quantity.unit, Unit::Plain | Unit::Named(_)) => {
                read.extend_from_slice(&pieces[at - length..at]);
            }
            // "Zone 3" is a name.
            None if quantity.unit == Unit::Plain && read.last().is_some_and(is_singular_noun) => {
                read.extend_from_slice(&pieces[at - length..at])
            }
            _ => read.push(Token::Figure(Figure { quantity, role: role.unwrap_or(Role::Value) })),
        }
    }
    share_units(&mut read);
    read
}

/// The two ends of a range need name their unit only once: "at least one hour and at most five".
fn share_units(tokens: &mut [Token]) {
    let upward = |figure: &Figure| match figure.role {
        Role::Bound { operator, .. } => Some(matches!(operator, AtLeast | Greater)),
        _ => None,
    };
    for at in 2..tokens.len() {
        if let [Token::Figure(first), joint, Token::Figure(second)] = &mut tokens[at - 2..=at]
            && joint.is("or|and|but")
            && upward(first).zip(upward(second)).is_some_and(|(a, b)| a != b)
        {
            let (bare, full) = if first.quantity.unit == Unit::Plain { (first, second) } else { (second, first) };
            if bare.quantity.unit == Unit::Plain {
                bare.quantity = Quantity::new(bare.quantity.amount(), full.quantity.unit.clone());
            }
        }
    }
}

pub fn has_figure(text: &str) -> bool {
    read(text, "$").iter().any(|token| token.figure().is_some())
}

fn is_singular_noun(token: &Token) -> bool {
    let word = token.word();
    word.len() > 3 && !word.ends_with('s') && !FUNCTION_WORDS.has(word) && !VERBS.has(word)
}

fn bound(operator: Operator, clear: bool) -> Role {
    Role::Bound { operator, clear, caps: false }
}

/// Takes the words that precede a figure off `before`, if they give it a role.
fn take_role(before: &mut Vec<Token>, unit: &Unit) -> Option<Role> {
    let timed = matches!(unit, Unit::Clock | Unit::Time(_) | Unit::Named(_));
    let comparatives = [(format!("{GREATER} than"), Greater), (format!("{SMALLER} than"), Less)];
    let roles = BEFORE.iter().map(|(phrase, operator, clear, caps)| {
        (*phrase, Role::Bound { operator: *operator, clear: *clear, caps: *caps })
    });
    let mut roles = roles
        .chain(comparatives.iter().map(|(phrase, operator)| (phrase.as_str(), bound(*operator, true))))
        .chain(
            BEFORE_TIME.iter().filter(|_| timed).map(|(phrase, operator, clear)| (*phrase, bound(*operator, *clear))),
        )
        .chain([("from", bound(AtLeast, true))].into_iter().filter(|_| *unit == Unit::Clock))
        .chain([("multiple|multiples|increments|steps of", Role::Multiple)]);
    let (length, mut role) = roles.find_map(|(phrase, role)| Some((ends_with(before, phrase)?, role)))?;
    let comparative = before.last().is_some_and(|last| last.is("than"));
    before.truncate(before.len() - length);
    if let Role::Bound { operator, .. } = &mut role
        && comparative
        && before.pop_if(|last| last.is("no|not|never")).is_some()
    {
        *operator = operator.opposite()?;
    }
    Some(role)
}

/// "The minimum stay is 10 minutes", "a daily limit of $50".
fn named_limit(before: &mut Vec<Token>) -> Option<Role> {
    before.last().filter(|last| last.is("is|are|be|of|:"))?;
    let near = before.iter().rev().take(9).take_while(|token| token.figure().is_none() && !token.is(",|;"));
    let at = before.len() - 1 - near.into_iter().position(|token| token.is("minimum|maximum|limit|threshold"))?;
    Some(match before.remove(at).word() {
        "threshold" => bound(AtLeast, false),
        "minimum" => Role::Bound { operator: AtLeast, clear: true, caps: true },
        _ => Role::Bound { operator: AtMost, clear: true, caps: true },
    })
}

fn bound_after(after: &[Token]) -> Option<(Role, usize)> {
    let upward = starts_with(after, &format!("or|and {GREATER}|over|above|up|upwards"))
        .or_else(|| starts_with(after, "+|onwards|onward"));
    let downward = starts_with(after, &format!("or|and {SMALLER}|under|below"));
    let found = upward.map(|length| (AtLeast, length)).or(downward.map(|length| (AtMost, length)));
    // In "at least $5 and less than $9", the "and less" starts the next bound.
    let opens_next = |length: usize| {
        after
            .get(length)
            .is_some_and(|next| next.is("than|to|$|€|£") || next.word().starts_with(|c: char| c.is_ascii_digit()))
    };
    found.filter(|(_, length)| !opens_next(*length)).map(|(operator, length)| (bound(operator, true), length))
}

/// "From 5 to 10 kg", "between $5 and $9", "5–10".
fn range(low: &Quantity, before: &mut Vec<Token>, after: &[Token], currency: &str) -> Option<([Figure; 2], usize)> {
    let between = ends_with(before, "between").is_some();
    let joints: &[&str] = if between { &["and"] } else { &["up to and including", "up to", "to|-|–|—|through"] };
    let joint = joints.iter().find_map(|joint| starts_with(after, joint))?;
    let short_of = starts_with(&after[joint..], "under|below|<").or_else(|| starts_with(&after[joint..], "less than"));
    let joint = joint + short_of.unwrap_or(0);
    let (high, length) = quantity(&after[joint..], &[], currency)?;
    // The unit may be a multiple of one, as a week is.
    let size =
        number(&after[joint..]).and_then(|(written, _)| high.amount().checked_div(written)).unwrap_or(Decimal::ONE);
    let low = if low.unit == Unit::Plain { Quantity::new(low.amount() * size, high.unit.clone()) } else { low.clone() };
    let words: Vec<&str> = before.iter().rev().take(8).map(Token::word).collect();
    let moves = ends_with(before, "up|down from").is_some() || crate::requirements::tells_of_a_change(&words.join(" "));
    let changes = words.first() == Some(&"from") && moves;
    if !low.unit.goes_with(&high.unit) || low.base >= high.base || changes {
        return None;
    }
    before.pop_if(|last| last.is("from|between"));
    let inclusive = after[joint + length..].iter().take(2).any(|token| token.is("inclusive"));
    let upper = match high.unit {
        _ if short_of.is_some() => bound(Less, true),
        Unit::Clock if !inclusive => bound(Less, false),
        _ => bound(AtMost, true),
    };
    let lower = bound(AtLeast, true);
    Some(([Figure { quantity: low, role: lower }, Figure { quantity: high, role: upper }], joint + length))
}

/// The quantity that starts here, and how many tokens it takes.
fn quantity(tokens: &[Token], before: &[Token], currency: &str) -> Option<(Quantity, usize)> {
    let previous = before.last().map_or("", Token::word);
    if let Some(time) = clock(tokens) {
        return Some(time);
    }
    let symbol = match tokens.first()? {
        Token::Mark(symbol) if "$€£¥₹₩".contains(*symbol) => Some(symbol.to_string()),
        first => currency_named(first).filter(|_| first.is("usd|eur|gbp|chf|cad|aud|jpy|inr")),
    };
    if let Some(symbol) = symbol {
        let (amount, length) = number(&tokens[1..])?;
        let thousands = starts_with(&tokens[1 + length..], "k");
        let amount = amount * Decimal::from(thousands.map_or(1, |_| 1000));
        return Some((Quantity::new(amount, Unit::Money(symbol)), 1 + length + thousands.unwrap_or(0)));
    }
    if let Some(day) = numbered_day(tokens, previous) {
        return Some(day);
    }
    if let Some(length) = starts_with(tokens, "half of")
        && let Some((whole, more)) =
            quantity(&tokens[length..], &[], currency).filter(|(it, _)| it.unit == Unit::Percent)
    {
        return Some((whole.unit.of(whole.base / Decimal::TWO), length + more));
    }
    if let Some(length) = starts_with(tokens, "half a|an") {
        let (unit, size, more) = unit(&tokens[length..], currency)?;
        return Some((Quantity::new(size / Decimal::TWO, unit), length + more));
    }
    if let Some(length) = starts_with(tokens, "a|an minute|hour|day|week|fortnight|month|year") {
        // "For a week" is a duration, and "$5 a week" a rate.
        let (unit, size, _) = unit(&tokens[1..], currency)?;
        let stands_alone = before.last().is_some_and(|last| last.is("is|for|than|within|after|least|most|to"));
        return stands_alone.then(|| (Quantity::new(size, unit), length));
    }
    let (amount, length) = number(tokens)?;
    let half = starts_with(&tokens[length..], "and a half");
    let (amount, length) = (amount + half.map_or(Decimal::ZERO, |_| Decimal::new(5, 1)), length + half.unwrap_or(0));
    let next = tokens.get(length).map_or("", Token::word);
    if MONTHS.has(previous) || MONTHS.has(next) || next == "o'clock" {
        return None;
    }
    let hyphen = starts_with(&tokens[length..], "-").unwrap_or(0);
    match unit(&tokens[length + hyphen..], currency) {
        Some((Unit::Named(_), ..)) | None if POINTERS.has(previous) => None,
        Some((unit, size, more)) => Some((Quantity::new(amount * size, unit), length + hyphen + more)),
        None if (1900..2100).contains(&tokens[0].word().parse().unwrap_or(0))
            && matches!(previous, "in" | "since" | "of") =>
        {
            None
        }
        None => Some((Quantity::new(amount, Unit::Plain), length)),
    }
}

/// "Day 9", "the 9th day", "the ninth day": so many days from some start.
fn numbered_day(tokens: &[Token], previous: &str) -> Option<(Quantity, usize)> {
    let (count, length) = match tokens {
        [day, count, ..] if day.is("day") && !matches!(previous, "a" | "per" | "each" | "the") => {
            (count.word().parse().ok()?, 2)
        }
        [the, count, day, ..] if the.is("the") && day.is("day") => (ordinal(count).filter(|count| *count > 2)?, 3),
        _ => return None,
    };
    let is_of_month = starts_with(&tokens[length..], "of").is_some();
    (!is_of_month).then(|| (Quantity::new(count.into(), Unit::Time(TimeUnit::Day)), length))
}

/// From 1.
pub fn month(token: &Token) -> Option<i8> {
    let names = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_month = MONTHS.has(token.word()) || matches!(token, Token::Word(_, written) if written == "May");
    (1..).zip(names).find(|(_, name)| is_month && token.word().starts_with(name)).map(|(number, _)| number)
}

/// "9th", "ninth".
pub fn ordinal(token: &Token) -> Option<u16> {
    let digits = text2digits(token.word(), &Language::english()).unwrap_or(token.word().into());
    digits.strip_suffix(['t', 'd', 'h'])?.trim_end_matches(char::is_alphabetic).parse().ok()
}

fn clock(tokens: &[Token]) -> Option<(Quantity, usize)> {
    let word = tokens.first()?.word();
    if word == "noon" {
        return Quantity::clock(12, 0).map(|noon| (noon, 1));
    }
    let half = tokens.get(1).filter(|next| next.is("am|pm"));
    let (hour, minute) = word.split_once(':').or(half.map(|_| (word, "0")))?;
    let (hour, minute): (u32, u32) = (hour.parse().ok()?, minute.parse().ok()?);
    let hour = half.map_or(hour, |half| hour % 12 + if half.is("pm") { 12 } else { 0 });
    Quantity::clock(hour, minute).map(|time| (time, 1 + usize::from(half.is_some())))
}

fn number(tokens: &[Token]) -> Option<(Decimal, usize)> {
    let first = tokens.first()?.word();
    if first.starts_with(|c: char| c.is_ascii_digit()) {
        let amount = Decimal::from_str_exact(&first.replace(',', "")).ok().filter(|_| first.len() <= 12)?;
        return Some(match tokens.get(1).map(Token::word) {
            Some("thousand") => (amount * Decimal::ONE_THOUSAND, 2),
            Some("million") => (amount * Decimal::from(1_000_000), 2),
            _ => (amount, 1),
        });
    }
    let in_number = |token: &&Token| NUMBER_WORDS.has(token.word()) || token.is("-");
    let run = tokens.iter().take(8).take_while(in_number).count();
    (1..=run).rev().filter(|length| NUMBER_WORDS.has(first) && !tokens[length - 1].is("-")).find_map(|length| {
        let words: Vec<&str> = tokens[..length].iter().map(Token::word).collect();
        Some((text2digits(&words.join(" "), &Language::english()).ok()?.parse().ok()?, length))
    })
}

fn currency_named(token: &Token) -> Option<String> {
    let symbols = [
        ("dollar|dollars|usd|$", "$"),
        ("euro|euros|eur|€", "€"),
        ("gbp|£", "£"),
        ("yen|jpy|元", "¥"),
        ("rupees|inr", "₹"),
    ];
    let symbol = symbols.into_iter().find(|(names, _)| token.is(names)).map(|(_, symbol)| symbol.to_owned());
    symbol.or_else(|| token.is("chf|cad|aud").then(|| token.word().to_uppercase()))
}

/// The unit that starts here: what it is, how many of that one of it makes, and how many tokens it takes.
pub fn unit(tokens: &[Token], currency: &str) -> Option<(Unit, Decimal, usize)> {
    let participle = tokens.first().is_some_and(|first| first.word().ends_with("ed"))
        && tokens.get(1).is_some_and(|noun| noun.word().ends_with('s'));
    let filler =
        starts_with(tokens, "full|whole|clear|calendar|consecutive|more|further").unwrap_or(usize::from(participle));
    let tokens = &tokens[filler..];
    let word = tokens.first()?.word();
    // In "2 $5 vouchers", the sign belongs to the next number.
    if tokens[0].is("$|€|£") && tokens.get(1).is_some_and(|next| next.word().starts_with(|c: char| c.is_ascii_digit()))
    {
        return None;
    }
    let percent =
        ["%|percent", "per cent", "percentage point|points"].iter().find_map(|phrase| starts_with(tokens, phrase));
    let points = starts_with(tokens, "bps").or_else(|| starts_with(tokens, "basis point|points"));
    let (unit, size, length) = match word {
        _ if percent.is_some() => (Unit::Percent, Decimal::ONE, percent?),
        _ if points.is_some() => (Unit::Percent, Decimal::new(1, 2), points?),
        _ if starts_with(tokens, "working|business day|days").is_some() => {
            (Unit::Named("workdays".into()), Decimal::ONE, 2)
        }
        "p" if currency == "£" => (Unit::Money(currency.into()), Decimal::new(1, 2), 1),
        "cent" | "cents" | "pence" | "penny" => (Unit::Money(currency.into()), Decimal::new(1, 2), 1),
        "pound" | "pounds" if currency == "£" => (Unit::Money(currency.into()), Decimal::ONE, 1),
        "week" | "weeks" => (Unit::Time(TimeUnit::Day), Decimal::from(7), 1),
        "quarter" | "quarters" | "fifth" | "fifths" | "tenth" | "tenths"
            if !tokens.get(1).is_some_and(|next| next.is("running|ago")) =>
        {
            (
                Unit::Percent,
                Decimal::from(match &word[..1] {
                    "q" => 25,
                    "f" => 20,
                    _ => 10,
                }),
                1,
            )
        }
        "fortnight" => (Unit::Time(TimeUnit::Day), Decimal::from(14), 1),
        "month" | "year" => (Unit::Named(format!("{word}s")), Decimal::ONE, 1),
        _ => {
            let counted = MEASURES.has(word)
                || word.len() > 3
                    && word.ends_with('s')
                    && !word.ends_with("ss")
                    && !FUNCTION_WORDS.has(word)
                    && !VERBS.has(word);
            let named = || (counted && word.chars().all(char::is_alphabetic)).then(|| Unit::Named(word.into()));
            let unit = currency_named(&tokens[0])
                .map(Unit::Money)
                .or(TimeUnit::from_word(word).map(Unit::Time))
                .or_else(named)?;
            (unit, Decimal::ONE, 1)
        }
    };
    Some((unit, size, filler + length))
}
