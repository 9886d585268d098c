//! The closed classes of Chinese words, and ways to cut a phrase without a dictionary.
//!
//! Most words of formal prose have two characters, and the head of a phrase comes last.

use proviso_words::is_han;

use crate::outline::pattern;

pattern!(PERSON, r"(?:员|者|人|用户|客户|住户|商户|学生|员工|职工|顾客|访客|乘客|主管|经理|教师|司机|家长|.方)$");
pattern!(
    MEASURE,
    r"(?:量|额|[次天人件个总字份]数|价格?|[时身]长|[长宽高温速]度|体重|[比费]率|比例|年龄|工龄|[体面]积|费用?|时间|日期|期限|距离)$"
);
pattern!(CIRCUMSTANCE, r"(?:期间|阶段|时段|[前后内]|工作日|周末|节假日)$");
pattern!(
    FUNCTIONAL,
    r"^(?:[在于向对从按以为被由将把与和或及且但不未无已仍再也均都其该本每各此最当若如即应须可]|通过|采[用取]|进行|办理|受理|接受|根据|依[据照]|"
    r"超[过出]|[高低大小多少早晚]于|达到|至[少多]|单[笔次个件]|提前|继续|停止|暂停|任何|所有|只|必须|需要|同[一时]|使用|选择|系统)|的|[或且]"
);
pattern!(
    ASIDE,
    r"\([^()]{3,}\)|[“”「」《》]|,[^,]*另有(?:规定|约定)的?除外|除[^,]*另有(?:规定|约定)外,|每个[^,0-9]{1,3}日的?(?<time>[0-9])|原则上"
);
pattern!(ITEM, r"\([一二三四五六七八九十0-9]{1,2}\)");
pattern!(THOUSANDS, r"([0-9]),([0-9]{3})");
pattern!(REACHES, r"达到或者?超过|[大高]于或者?等于|大于等于");
pattern!(STAYS_WITHIN, r"[小低]于或者?等于|小于等于");
pattern!(OR_MULTIPLE, r"[或及]者?其整数倍");
pattern!(SEPARATOR, r"、|以及|或者|[和及或,;]");
pattern!(THE_REST, r"其他|其它");

/// A narrowed sentence without its asides, and with one wording for what has several.
pub fn tidy(sentence: &str) -> String {
    let text = ITEM.replace_all(sentence, "");
    let text = ASIDE.replace_all(&text, "$time");
    tidy_figures(&text)
}

pub fn tidy_figures(text: &str) -> String {
    let text = THOUSANDS.replace_all(text, "$1$2");
    let text = THOUSANDS.replace_all(&text, "$1$2");
    let text = REACHES.replace_all(&text, "不低于");
    let text = STAYS_WITHIN.replace_all(&text, "不高于");
    OR_MULTIPLE.replace_all(&text, "的整数倍").into_owned()
}

pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(|clause| clause.trim_matches(['。', '!', ' '])).filter(|clause| !clause.is_empty())
}

/// The named items of an enumeration. "And others" names none.
pub fn list(text: &str) -> Vec<String> {
    let items = SEPARATOR.split(text).filter(|item| !THE_REST.is_match(item));
    let named = items.map(|item| item.split('等').next().unwrap_or(item).trim_matches([':', '。']));
    named.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

pub fn first_word(phrase: &str) -> &str {
    &phrase[..phrase.char_indices().nth(2).map_or(phrase.len(), |(at, _)| at)]
}

pub fn last_word(phrase: &str) -> &str {
    &phrase[phrase.char_indices().nth_back(1).map_or(0, |(at, _)| at)..]
}

/// The word in which all the names end, if there is one.
pub fn common_ending(names: &[String]) -> &str {
    let word = names.first().map_or("", |name| last_word(name));
    if names.iter().all(|name| name.ends_with(word)) { word } else { "" }
}

/// Whether it can be a noun or a verb of the document's own.
pub fn is_plain_word(word: &str) -> bool {
    word.chars().count() >= 2 && word.chars().all(is_han) && !FUNCTIONAL.is_match(word)
}

pub fn is_measure(phrase: &str) -> bool {
    MEASURE.is_match(phrase)
}

pub fn is_person(phrase: &str) -> bool {
    PERSON.is_match(phrase)
}

/// Whether a phrase says when.
pub fn is_circumstance(phrase: &str) -> bool {
    CIRCUMSTANCE.is_match(phrase)
}
