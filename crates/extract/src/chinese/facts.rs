//! Reads a Chinese phrase as a fact: a comparison, a kind, a time of day or a plain yes or no.

use itertools::Itertools;
use proviso_domain::Decimal;
use proviso_rules::Operator::{self, AtLeast, AtMost, Equal, Greater, Less};
use proviso_rules::{Quantity, Unit};

use super::figures::{self, YUAN};
use super::vocabulary::Vocabulary;
use super::words::{is_measure, is_person, is_plain_word, last_word};
use crate::outline::pattern;
use crate::rules::elements::{Fact, Operand};

pub const TIME: &str = "时间";
/// A longer condition is a paragraph in disguise, and no name for an input.
const MAX_NAME: usize = 40;

pattern!(OR, r"或者?");
pattern!(AND, r"并且|而且|且");
pattern!(
    SIGN,
    r"(?<not>不得|不能|不可以?|不应当?|不|未|没有)?(?<sign>超过|超出|[高大多长晚]于|[低小少短早]于|不足|达到|满|至少|最少|最低|"
    r"至多|最多|最高|最长|上限|下限|等于|限)[为是]?"
);
pattern!(OPEN_ENDED, r"^(?:\(含\))?[及或]?(?:(以上)|(以下|以内|之内|内)|([以之]?前)|([以之]?后|起))");
pattern!(MULTIPLE, r"^.{0,3}的?整数?倍");
pattern!(UP_TO, r"^(?:至|到|-|~|—|–)");
pattern!(SPAN_GAP, r"^(?:、|和|及|以及|或者?)");
pattern!(AROUND, r"^(?<name>.+?)(?:范围)?[为在](?<base>.+?)的?(?:上下|正负|±)(?<rest>.+)$");
pattern!(STEP, r"^(?<name>.*?)的?最小.{0,2}单位[为是](?<rest>.+)$");
pattern!(LINK, r"(?:范围|时)?(?:应当|必须|应|须|需要?)?(?:控制|保持)?[为是在于以]?$");
pattern!(OWNER, r"^(?<owner>.*)(?:的|单笔|单次|单个|单件|每笔|每次)(?<name>.+)$");
pattern!(EXTREME, r"最[大小高低长短]");
pattern!(NEGATION, r"^(?<before>.*?)(?:尚未|未|没有|不)(?<after>[^来同足].*)$|^[无非](?<noun>.{2,})$");
// In "超时未签收" the negation is of the last verb alone.
pattern!(LAPSE, r"(?:[超小]时|[逾到]期|分钟|[天日内后])仍?未");
pattern!(ALREADY, r"已经?|仍然?");
pattern!(BY_WAY, r"^.*(?:采用|采取|选择|通过)");
pattern!(WAY_END, r"^的?(?:方式)?(?:进行)?");
pattern!(MONEY, r"(?:价格?|金额|费用?|款)$");

/// A comparison, and the facts that say what it is about: "易碎品的重量" is about 易碎品.
pub struct Measured {
    pub about: Vec<Fact>,
    pub fact: Fact,
    /// What follows the figure.
    pub rest: String,
}

impl Vocabulary<'_> {
    /// `None` if the phrase only names the way of acting or the topic.
    pub fn fact(&self, phrase: &str) -> Option<Fact> {
        // In "现金或者刷卡支付" the "or" joins words, not clauses.
        let is_clause = |part: &&str| part.chars().count() >= 4;
        let alternatives = OR.split(phrase).collect_vec();
        if alternatives.len() > 1 && alternatives.iter().all(is_clause) {
            return Fact::any(self.with_shared_name(&alternatives));
        }
        Fact::all(self.with_shared_name(&AND.split(phrase).collect_vec()))
    }

    /// In "重量超过1公斤且不超过5公斤" the second comparison is on the same input.
    fn with_shared_name(&self, parts: &[&str]) -> Vec<Fact> {
        let mut name = "";
        let mut facts = Vec::new();
        for part in parts {
            let own = SIGN.find(part).map(|sign| &part[..sign.start()]);
            let part = if own == Some("") { format!("{name}{part}") } else { (*part).to_owned() };
            name = own.filter(|own| !own.is_empty()).unwrap_or(name);
            facts.extend(if parts.len() > 1 && AND.is_match(&part) { self.fact(&part) } else { self.atom(&part) });
        }
        facts
    }

    fn atom(&self, phrase: &str) -> Option<Fact> {
        if let Some(Measured { about, fact, .. }) = self.measured(phrase) {
            return Fact::all(about.into_iter().chain([fact]));
        }
        let rest = self.after_ways(phrase);
        let by_way = rest.len() < phrase.len() && (BY_WAY.is_match(phrase) || rest.is_empty());
        let phrase = if by_way { &rest[WAY_END.find(rest).map_or(0, |end| end.end())..] } else { phrase };
        match self.leading_kind(phrase) {
            Some((kind, rest)) => Fact::all([Fact::Kind(kind)].into_iter().chain(self.flag(rest))),
            None => self.flag(phrase),
        }
    }

    fn flag(&self, phrase: &str) -> Option<Fact> {
        let (name, holds) = polarity(phrase);
        let bare_action = self.is_action(phrase);
        ((2..=MAX_NAME).contains(&name.chars().count()) && !bare_action).then(|| Fact::Flag(name).holding(holds))
    }

    pub fn measured(&self, phrase: &str) -> Option<Measured> {
        let compare = |operator, to: Operand| move |input: &str| Fact::Compare(input.into(), operator, to.clone());
        if let Some(found) = STEP.captures(phrase) {
            let (step, rest) = figures::leading(&found["rest"])?;
            return self.on(&found["name"], &step.unit, rest, |input| Fact::Multiple(input.into(), step.clone()));
        }
        if let Some(found) = AROUND.captures(phrase) {
            let (share, rest) = figures::leading(&found["rest"]).filter(|(share, _)| share.unit == Unit::Percent)?;
            let edge =
                |share| Operand::Share(found["base"].into(), likely_unit(&found["base"]), Unit::Percent.of(share));
            let edges = [(AtLeast, edge(Decimal::ONE - share.base)), (AtMost, edge(Decimal::ONE + share.base))];
            let band =
                |input: &str| Fact::All(edges.iter().map(|(sign, to)| compare(*sign, to.clone())(input)).collect());
            return self.on(&found["name"], &Unit::Plain, rest, band);
        }
        for found in SIGN.captures_iter(phrase) {
            let sign = found.get(0)?;
            let Some((verb, to, rest)) = operand(&phrase[sign.end()..], &found["sign"]) else { continue };
            let unit = if let Operand::Figure(figure) = &to { figure.unit.clone() } else { Unit::Plain };
            let holds = found.name("not").is_none();
            let fact = |input: &str| compare(operator(&found["sign"]), to.clone())(input).holding(holds);
            return self.on(&format!("{}{verb}", &phrase[..sign.start()]), &unit, rest, fact);
        }
        let first = figures::find(phrase).into_iter().next()?;
        let (name, rest, figure) = (&phrase[..first.range.start], &phrase[first.range.end..], first.quantity);
        if let Some((spans, rest)) = spans(&phrase[first.range.start..]) {
            let name = &name[..LINK.find(name).map_or(name.len(), |link| link.start())];
            let about =
                self.flag(name.trim_end_matches('的')).filter(|_| !is_measure(name) && !name.starts_with(['每', '当']));
            let fact = Fact::During { input: TIME.into(), name: None, spans };
            return Some(Measured { about: about.into_iter().collect(), fact, rest: rest.into() });
        }
        if let Some(rest) = MULTIPLE.find(rest).map(|words| &rest[words.end()..]) {
            return self.on(name, &figure.unit, rest, |input| Fact::Multiple(input.into(), figure.clone()));
        }
        if let Some((high, rest)) = UP_TO.find(rest).and_then(|joint| figures::leading(&rest[joint.end()..])) {
            let low =
                if figure.unit == Unit::Plain { Quantity::new(figure.amount(), high.unit.clone()) } else { figure };
            let ends =
                [(AtLeast, &low), (AtMost, &high)].map(|(sign, end)| compare(sign, Operand::Figure(end.clone())));
            let rest = rest.trim_start_matches("之间");
            return self.on(name, &high.unit, rest, |input| Fact::All(ends.iter().map(|end| end(input)).collect()));
        }
        // 以上, 以下 and 以内 include the figure, as they do in law. 提前 asks for at least that much notice.
        let (sign, rest) = match OPEN_ENDED.captures(rest) {
            Some(end) => {
                let before = if figure.unit == Unit::Clock { Less } else { AtLeast };
                (
                    [AtLeast, AtMost, before, AtLeast][(1..=4).position(|at| end.get(at).is_some())?],
                    &rest[end[0].len()..],
                )
            }
            None if name.ends_with("提前") => (AtLeast, rest),
            None => return None,
        };
        self.on(name, &figure.unit.clone(), rest, compare(sign, Operand::Figure(figure)))
    }

    /// Builds a fact on the input that a phrase names.
    fn on(&self, phrase: &str, unit: &Unit, rest: &str, fact: impl Fn(&str) -> Fact) -> Option<Measured> {
        let phrase = &phrase[..LINK.find(phrase).map_or(phrase.len(), |link| link.start())];
        let phrase = self.after_ways(phrase);
        let (owner, mut name) =
            match OWNER.captures(phrase).and_then(|found| found.name("owner").zip(found.name("name"))) {
                Some((owner, name)) => (owner.as_str().trim_end_matches('的'), name.as_str()),
                None => ("", phrase),
            };
        let mut about = self.kinds_in(owner).into_iter().map(Fact::Kind).collect_vec();
        if about.is_empty() && !self.is_topic(owner) && !is_person(owner) {
            about.extend(self.fact(owner));
        }
        if let Some((kind, rest)) = self.leading_kind(name) {
            about.push(Fact::Kind(kind));
            name = rest;
        }
        let name = EXTREME.replace(name.trim_start_matches('其'), "");
        let input = match unit {
            Unit::Clock if !name.ends_with(TIME) => TIME.into(),
            _ if is_measure(&name) => name.into_owned(),
            _ => format!("{name}{}", dimension(unit)),
        };
        (input.chars().count() <= MAX_NAME).then(|| Measured { about, fact: fact(&input), rest: rest.into() })
    }
}

/// A phrase without its negation, and whether it had none. "已付款" and "未付款" are one input.
pub fn polarity(phrase: &str) -> (String, bool) {
    match NEGATION.captures(phrase).filter(|_| !LAPSE.is_match(phrase)) {
        Some(found) => {
            (found.iter().skip(1).flatten().map(|part| part.as_str().trim_start_matches('再')).join(""), false)
        }
        None => (ALREADY.replace(phrase, "").into_owned(), true),
    }
}

/// The spans of the day that open a text, and what follows them.
pub fn spans(mut text: &str) -> Option<(Vec<[Quantity; 2]>, &str)> {
    let span = |text| {
        let (from, rest) = figures::leading(text)?;
        let (to, rest) = figures::leading(rest[UP_TO.find(rest)?.end()..].trim_start_matches("次日"))?;
        (from.unit == Unit::Clock && to.unit == Unit::Clock).then_some(([from, to], rest))
    };
    let mut spans = Vec::new();
    while let Some((found, rest)) = span(&text[SPAN_GAP.find(text).map_or(0, |gap| gap.end())..]) {
        spans.push(found);
        text = rest;
    }
    (!spans.is_empty()).then_some((spans, text))
}

fn operator(sign: &str) -> Operator {
    match sign {
        "超过" | "超出" | "高于" | "大于" | "多于" | "长于" | "晚于" => Greater,
        "低于" | "小于" | "少于" | "短于" | "早于" | "不足" => Less,
        "达到" | "满" | "至少" | "最少" | "最低" | "下限" => AtLeast,
        "等于" => Equal,
        _ => AtMost,
    }
}

/// A figure, another input, or a percentage of one; with any verb before it, and the words after it.
fn operand<'t>(text: &'t str, sign: &str) -> Option<(&'t str, Operand, &'t str)> {
    let first = figures::find(text).into_iter().next();
    let before = &text[..first.as_ref().map_or(text.len(), |figure| figure.range.start)];
    let names_an_input = (sign.ends_with('于') || sign.starts_with('超')) && before.chars().count() <= 12;
    match first {
        // "最多可以借阅5本", "至少提前3天".
        Some(figure) if before.is_empty() || sign.starts_with(['最', '至']) && before.chars().count() <= 4 => {
            Some((before, Operand::Figure(figure.quantity), &text[figure.range.end..]))
        }
        Some(figure) if names_an_input && figure.quantity.unit == Unit::Percent => {
            let name = before.trim_end_matches('的');
            Some(("", Operand::Share(name.into(), likely_unit(name), figure.quantity), &text[figure.range.end..]))
        }
        None if names_an_input && is_measure(before) && is_plain_word(last_word(before)) => {
            let name = before.trim_start_matches(['其', '该']);
            Some(("", Operand::Input(name.into(), likely_unit(name)), ""))
        }
        _ => None,
    }
}

fn likely_unit(name: &str) -> Unit {
    match name {
        _ if name.ends_with("日期") => Unit::Date,
        _ if name.ends_with(TIME) => Unit::Clock,
        _ if MONEY.is_match(name) => Unit::Money(YUAN.into()),
        _ => Unit::Plain,
    }
}

pub fn dimension(unit: &Unit) -> &'static str {
    match unit {
        Unit::Money(_) => "金额",
        Unit::Percent => "比例",
        Unit::Time(_) => "时长",
        Unit::Clock => TIME,
        Unit::Named(name) => match name.as_str() {
            "公斤" | "克" | "吨" => "重量",
            "公里" => "距离",
            "米" | "厘米" | "毫米" | "字" | "字符" => "长度",
            "岁" => "年龄",
            "年" | "个月" | "工作日" => "时长",
            "次" => "次数",
            _ => "数量",
        },
        Unit::Date | Unit::Moment => "日期",
        Unit::Plain => "数量",
    }
}
