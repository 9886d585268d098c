//! Definitions, kinds, parts and other names in Chinese sentences, whose marks have been narrowed.

use itertools::Itertools;
use proviso_domain::Term;
use proviso_words::narrowed;

use super::{defined, kinds};
use crate::outline::pattern;

const MAX_NAME: usize = 16;
const MAX_ITEM: usize = 14;

pattern!(OPENING, r"^(?:\([一二三四五六七八九十0-9]+\))?(?:[^,:]{0,8}所称的?)?");
pattern!(DEFINITION, r"^([^,:;]{2,30}?)(?:[,:]?(?:是指|系指|指的是|定义为)|[,:]指),?(.+)");
pattern!(LABELLED, r"^([^,:;]{2,20}):(.+)");
pattern!(ALSO_CALLED, r"(?:[(,]?(?:以下简称|以下称|又称|也称|亦称|又叫)|[(,](?:下称|简称))[为作]?:?([^),。;]+)");
pattern!(NAME_BEFORE, r"(?:《[^》]+》|[^,:;、。()的在对由为与和及据了向是于]+)$");
pattern!(A_KIND_OF, r"^(?:一种(?:[^,。]*的)?([^,。的]{2,8})|([^,。的]{2,8})的一种)(?:[,。]|$)");
pattern!(
    FOLLOWING,
    r"^([^,:]{2,20}?)(?:可以?)?(?:采用|有|包括|分为)(?:下列|以下|如下)?(?:[两二三四五六七八九][种类])?([^,:]{0,8}):(.+)"
);
pattern!(DIVIDED, r"^([^,:]{2,20}?),?(?:可以?)?(?:分为|分成)([^,:]+)");
pattern!(INCLUDES, r"^([^,:]{2,24}?),?(应当|应该|应|必须|须)?(?:至少)?(?:包括|包含)(?:[^,:、]{0,8}:)?([^,:]+)");
pattern!(MADE_OF, r"^([^,:]{2,20}?)由([^,:]+?)(?:[两二三四五六]个?部分)?(?:组成|构成)");
pattern!(SUCH_AS, r"(?:采用|支持|提供)([^,:]+、[^,:]+)等([^,:。;]{2,4}(?:方式|类型))");
pattern!(WHOLE, r"(内容|要素|信息|字段)。?$");
pattern!(CLOSING, r"(?:等[^、]{0,6}|[两二三四五六七八九][种类个][^、]{0,4})?[。;]?$");
pattern!(LAST_SEPARATOR, r"以及|或者|和|及|与|或");
pattern!(REMARK, r"\([^)]*\)|[“”]");

pub fn said(text: &str, in_glossary: bool) -> Vec<Term> {
    let text = OPENING.replace(text, "");
    let plain = REMARK.replace_all(&text, "");
    let definition = DEFINITION.captures(&text).or_else(|| LABELLED.captures(&text).filter(|_| in_glossary));
    let mut terms = match (listing(&plain), definition) {
        (Some(term), _) if !DEFINITION.is_match(&text) => vec![term],
        (_, Some(found)) => defined(&found[1], &found[2]),
        _ => Vec::from_iter(plain.split_once('是').and_then(|(member, rest)| family(member, rest))),
    };
    for found in ALSO_CALLED.captures_iter(&text) {
        let name = found.get(0).and_then(|all| NAME_BEFORE.find(&text[..all.start()])).map(|name| bare(name.as_str()));
        let synonyms = found[1].split(['、', '或']).map(bare).filter(|name| is_short(name, MAX_ITEM)).collect_vec();
        let name = name.filter(|name| is_short(name, 2 * MAX_NAME) && !synonyms.is_empty());
        terms.extend(name.map(|name| Term { synonyms, ..Term::named(name) }));
    }
    terms
}

/// The term first, then the family that it belongs to.
pub fn in_meaning(mut term: Term) -> Vec<Term> {
    let meaning = narrowed(&term.meaning);
    let clauses = meaning.split([',', '。']).filter_map(|clause| listing(&format!("{}{clause}", term.name)));
    for said in clauses.filter(|said| said.name == term.name).collect_vec() {
        term.absorb(said);
    }
    let family = family(&term.name, &meaning);
    [term].into_iter().chain(family).collect()
}

fn family(member: &str, meaning: &str) -> Option<Term> {
    let found = A_KIND_OF.captures(meaning).filter(|_| is_short(member, MAX_ITEM) && !member.contains(','))?;
    Some(kinds(found.get(1).or(found.get(2))?.as_str(), vec![member.into()]))
}

fn listing(text: &str) -> Option<Term> {
    let whole = |name: &str, parts| Term { parts, ..Term::named(name) };
    let term = if let Some(found) = MADE_OF.captures(text) {
        whole(&found[1], items(&found[2])?)
    } else if let Some(found) = INCLUDES
        .captures(text)
        .filter(|found| found.get(2).is_some() || WHOLE.is_match(&found[1]) || WHOLE.is_match(text))
    {
        whole(&found[1], items(&found[3])?)
    } else if let Some(found) = FOLLOWING.captures(text) {
        match found[2].chars().count() {
            _ if WHOLE.is_match(&found[2]) => whole(&found[1], items(&found[3])?),
            0..=2 => kinds(&[&found[1], &found[2]].concat(), items(&found[3])?),
            _ => kinds(&found[2], items(&found[3])?),
        }
    } else if let Some(found) = DIVIDED.captures(text).or_else(|| INCLUDES.captures(text)) {
        kinds(&found[1], items(&found[found.len() - 1])?)
    } else {
        let found = SUCH_AS.captures(text)?;
        kinds(&found[2], items(&found[1])?)
    };
    let term =
        if term.name.ends_with("状态") { Term { states: term.members, ..Term::named(term.name) } } else { term };
    (is_short(&term.name, MAX_NAME) && !term.name.ends_with('不')).then_some(term)
}

/// Only the last two of a list are joined by a word, so an earlier 和 is part of a name.
fn items(list: &str) -> Option<Vec<String>> {
    let list = CLOSING.replace(list.split('。').next()?, "");
    let mut items = list.split(['、', ';']).collect_vec();
    let last = items.pop()?;
    items.extend(LAST_SEPARATOR.splitn(last, 2));
    let open_ended = |item: &&str| item.contains("其他") || item.contains("其它");
    let items = items.into_iter().filter(|item| !open_ended(item)).map(bare).collect_vec();
    (items.len() >= 2 && items.iter().all(|item| is_short(item, MAX_ITEM) && !item.contains(','))).then_some(items)
}

fn bare(name: &str) -> String {
    OPENING.replace(name.trim_matches(['“', '”', '"', '《', '》', ' ']), "").into()
}

fn is_short(name: &str, most: usize) -> bool {
    (2..=most).contains(&name.chars().count())
}
