//! Figures in narrowed Chinese text: digits and numerals, 万 and 亿, percentages, units and times of day.

use std::ops::Range;

use proviso_domain::Decimal;
use proviso_rules::{Quantity, TimeUnit, Unit};
use regex::Captures;

use crate::outline::pattern;

pub const YUAN: &str = "¥";

pattern!(
    FIGURE,
    r"(?<pointer>第[0-9.零一二三四五六七八九十百]+|[0-9]{4}年(?:[0-9]+月)?(?:[0-9]+日)?|[0-9]+月[0-9]+日|[A-Za-z][A-Za-z+-]*[0-9]+|"
    r"一次性|[统唯之同任单每下上次逐另周期]一|[上下]半|十分[^钟]|千[克米瓦]|万一|一[般律并致切定经旦起方])|"
    r"(?<half>上午|早上|凌晨|中午|下午|晚上)?(?:(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})|"
    r"(?<oclock>[0-9]{1,2}|[一二两三四五六七八九十]{1,3})(?:点|时整)(?:(?<past>[0-9]{1,2}|[一二三四五十]{1,3})分|(?<thirty>半))?)|"
    r"(?<part>[百千万])分之(?<parts>[0-9.]+|[零一二三四五六七八九十百点]+)|"
    r"(?<symbol>¥|人民币)?(?<number>[0-9]+(?:\.[0-9]+)?[百千万亿]*|[一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]*|半)"
    r"(?<unit>%|美元|欧元|元(?:人民币)?|个?(?:工作日|自然日|小时|月|星期)|分钟|秒钟?|周岁|公斤|千克|公里|千米|厘米|毫米|[平立]方米|"
    r"个?字符|[A-Za-z]{1,3}|[天日周年岁克吨米升度个件份次人张本台辆位条笔箱名间字分倍项家])?"
);
pattern!(CLASSIFIER, r"^([^的或且及以至到内前后时为和与,;:。、()\-~])(?:[的或且及以至到内,;。、)]|$)");

#[derive(Clone, Debug)]
pub struct Figure {
    pub range: Range<usize>,
    pub quantity: Quantity,
}

pub fn find(text: &str) -> Vec<Figure> {
    FIGURE.captures_iter(text).filter_map(|found| figure(text, &found)).collect()
}

/// The figure that opens a text, and what follows it.
pub fn leading(text: &str) -> Option<(Quantity, &str)> {
    let found = figure(text, &FIGURE.captures(text)?).filter(|found| found.range.start == 0)?;
    Some((found.quantity, &text[found.range.end..]))
}

fn figure(text: &str, found: &Captures<'_>) -> Option<Figure> {
    let group = |name: &str| found.name(name).map(|part| part.as_str());
    let mut range = found.get(0)?.range();
    let whole = |text: &str| u32::try_from(number(text)?).ok();
    let quantity = if let Some(hour) = group("hour").or(group("oclock")) {
        let minute = group("minute").or(group("past")).map_or(Some(group("thirty").map_or(0, |_| 30)), whole)?;
        let hour = whole(hour)?;
        let afternoon =
            matches!(group("half"), Some("下午" | "晚上")) && hour < 12 || group("half") == Some("中午") && hour < 3;
        Quantity::clock(hour + if afternoon { 12 } else { 0 }, minute)?
    } else if let Some(parts) = group("parts") {
        Unit::Percent.of(number(parts)? / multiplier(group("part")?.chars().next()?)?)
    } else {
        let (digits, amount) = (group("number")?, number(group("number")?)?);
        let in_digits = digits.starts_with(|first: char| first.is_ascii_digit());
        match group("unit").or(group("symbol")) {
            Some(word) => measured(amount, word),
            // Any one character between digits and the end of their phrase counts them.
            None if in_digits && let Some(word) = CLASSIFIER.captures(&text[range.end..]) => {
                range.end += word[1].len();
                measured(amount, &word[1])
            }
            None if in_digits => Quantity::new(amount, Unit::Plain),
            None => return None,
        }
    };
    Some(Figure { range, quantity })
}

fn measured(amount: Decimal, word: &str) -> Quantity {
    let word = word.strip_prefix('个').filter(|rest| !rest.is_empty()).unwrap_or(word);
    let unit = match word {
        "%" => Unit::Percent,
        "元" | "元人民币" | "人民币" | YUAN => Unit::Money(YUAN.into()),
        "美元" => Unit::Money("$".into()),
        "欧元" => Unit::Money("€".into()),
        "周" | "星期" => return Quantity::new(amount * Decimal::from(7), Unit::Time(TimeUnit::Day)),
        "天" | "日" | "自然日" => Unit::Time(TimeUnit::Day),
        "小时" => Unit::Time(TimeUnit::Hour),
        "分钟" => Unit::Time(TimeUnit::Minute),
        "秒" | "秒钟" => Unit::Time(TimeUnit::Second),
        "月" => Unit::Named("个月".into()),
        "周岁" => Unit::Named("岁".into()),
        "千克" | "kg" => Unit::Named("公斤".into()),
        "千米" | "km" => Unit::Named("公里".into()),
        other => TimeUnit::from_word(other).map_or_else(|| Unit::Named(other.into()), Unit::Time),
    };
    Quantity::new(amount, unit)
}

fn multiplier(letter: char) -> Option<Decimal> {
    let powers = [('十', 1), ('百', 2), ('千', 3), ('万', 4), ('亿', 8)];
    powers.into_iter().find(|(own, _)| *own == letter).map(|(_, power)| Decimal::from(10_u64.pow(power)))
}

/// 1.5万, 三千零五十, 零点五 or 半.
fn number(text: &str) -> Option<Decimal> {
    let digit = |letter: char| match letter {
        '〇' => Some(0),
        '两' => Some(2),
        _ => "零一二三四五六七八九".chars().position(|own| own == letter),
    };
    if text == "半" {
        return Some(Decimal::new(5, 1));
    }
    if text.chars().count() > 14 {
        return None;
    }
    if let Some((whole, fraction)) = text.split_once('点') {
        let fraction: String =
            fraction.chars().map(|letter| Some(digit(letter)?.to_string())).collect::<Option<_>>()?;
        return format!("{}.{fraction}", number(whole)?).parse().ok();
    }
    let (digits, numerals) = text.split_at(text.find(|letter: char| !letter.is_ascii()).unwrap_or(text.len()));
    let mut current = if digits.is_empty() { Decimal::ZERO } else { digits.parse().ok()? };
    let (mut total, mut group) = (Decimal::ZERO, Decimal::ZERO);
    for letter in numerals.chars() {
        let Some(size) = multiplier(letter) else {
            current = digit(letter)?.into();
            continue;
        };
        match letter {
            '亿' => (total, group) = ((total + group + current).checked_mul(size)?, Decimal::ZERO),
            '万' => (total, group) = (total + (group + current).checked_mul(size)?, Decimal::ZERO),
            _ => group += if current.is_zero() { size } else { current * size },
        }
        current = Decimal::ZERO;
    }
    Some(total + group + current).filter(|sum| *sum < Decimal::from(10_u64.pow(15)))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    fn read(text: &str) -> String {
        super::find(&proviso_words::narrowed(text)).iter().map(|figure| &figure.quantity).join("; ")
    }

    #[test]
    fn numerals_and_multipliers_make_one_number() {
        assert_eq!(
            read("1.5万元、两亿三千万元、三千零五十件、十二箱、半天"),
            "¥15000; ¥230000000; 3050 件; 12 箱; 12 hours"
        );
        assert_eq!(read("百分之二十、千分之零点五、１５％、40桶"), "20%; 0.05%; 15%; 40 桶");
    }

    #[test]
    fn times_of_day_come_in_several_forms() {
        assert_eq!(read("９：０５、下午两点半、晚上8点15分、17︰00"), "09:05; 14:30; 20:15; 17:00");
    }

    #[test]
    fn references_dates_and_idioms_are_no_figures() {
        assert_eq!(read("按第三条，自2024年3月1日起，同一人一律一次性缴清"), "");
        assert_eq!(read(&"九亿".repeat(40)), "");
    }
}
