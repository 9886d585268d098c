//! Where Chinese sentences end, and the numbers of articles and headings.

use crate::outline::{Purpose, pattern};

pattern!(END, r"[。！？][”’」』）)]*");
pattern!(
    ARTICLE,
    r"^(?:(第[零〇一二三四五六七八九十百千0-9０-９]+条(?:之[一二三四五六七八九十]+)?)(?:[\s:：、]+|$)|"
    r"([0-9]{1,3}(?:\.[0-9]{1,3})+)(?:[.、]\s*|\s+))"
);
pattern!(MEASURE, r"^(元|%|％|倍|万|亿|小时|公斤|千克|公里|米|吨|天)");
pattern!(
    NUMBERING,
    r"^(第[零〇一二三四五六七八九十百0-9]+(章|节|编|部分)|[一二三四五六七八九十]+、|[(（][一二三四五六七八九十]+[)）]|[0-9]+、)\s*"
);
pattern!(BACKGROUND, r"背景|概述|简介|前言|引言|目标$|目的$|愿景|里程碑|排期|上线计划|待定|待确认|参考资料|目录");
pattern!(GLOSSARY, r"术语|名词解释|释义|定义$|词汇表");
pattern!(HISTORY, r"(修订|变更|修改|版本|更新)(记录|历史|日志)");

/// The offsets just after each sentence.
pub fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    END.find_iter(text).map(|end| end.end())
}

/// The number of the article that opens a text, such as 第十三条 or 3.2, and where its words start.
pub fn article(text: &str) -> Option<(&str, usize)> {
    let found = ARTICLE.captures(text)?;
    let end = found[0].len();
    text.chars().take(24).find(|letter| proviso_words::is_han(*letter))?;
    let number = found.get(1).or(found.get(2).filter(|_| !MEASURE.is_match(&text[end..])))?;
    Some((number.as_str(), end))
}

pub fn unnumbered(heading: &str) -> &str {
    &heading[NUMBERING.find(heading).map_or(0, |number| number.end())..]
}

pub fn purpose(title: &str) -> Option<Purpose> {
    let known = [(&HISTORY, Purpose::History), (&GLOSSARY, Purpose::Glossary), (&BACKGROUND, Purpose::Background)];
    known.into_iter().find(|(words, _)| words.is_match(title)).map(|(_, purpose)| purpose)
}
