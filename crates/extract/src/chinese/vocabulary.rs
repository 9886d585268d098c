//! What one document shows of its own words: which are actions, which are ways of acting, and which are kinds.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_domain::Term;
use proviso_words::{is_han, narrowed};

use super::words::{
    clauses, common_ending, first_word, is_circumstance, is_measure, is_person, is_plain_word, last_word, list, tidy,
};
use crate::outline::{bare_title, pattern};
use crate::rules::elements::Kind;

/// What any software lets its users do. A document's own actions are found by where they stand.
const EVERYDAY_ACTIONS: &str =
    "申请 提交 预约 预订 取消 修改 删除 登录 注册 下单 支付 审批 报名 上传 下载 创建 领取 查询";
/// Of each sort of word. More would make a long document slow, and are noise by then.
const MAX_WORDS: usize = 200;

pattern!(
    AFTER_A_MODAL,
    r"(?:可以|不得|不能|不可|禁止|方可|才能|不予|允许)(?:[在于][^,;。]+?[前后内间])?(?:继续|再次?|直接|自行|随时|重复)?([^,;。]{2,})"
);
pattern!(AFTER_A_LIGHT_VERB, r"(?:进行|办理|受理|接受)([^,;。的]{2,8}?)(?:的?时间|[,;。]|$)");
pattern!(TIMED, r"([^,;。的]{2})的?(?:时间|时段)[为是]");
pattern!(WAYS, r"(?:采用|采取|选择)([^,;。]{2,60}?)(?:等|[两三四五]种)?的?方式(的|时)?");
pattern!(DEFINED_WAY, r"^([^,]{2,12}?),?(?:是指|是|指).+的([^的,]{2})方式。");
pattern!(
    PAPER,
    r"(?:业务|管理|实施|暂行|试行|服务|产品|需求|功能|使用|特别)*(?:规则|办法|规定|细则|制度|指引|指南|须知|条例|规范|文档|说明书?)$"
);
pattern!(ORGANISATION, r"^.{2,12}?(?:所|公司|集团|中心|大学|学院|学校|医院|局)");
pattern!(PHRASE_START, r"^|或者?|的|但|对于?|接受");

/// A way of acting, as "采用…方式" names one.
pub struct Way {
    pub name: String,
    /// From the widest way that it is a sort of, down to itself.
    pub path: Vec<Kind>,
}

/// Words that stand before the same noun in neighbouring phrases, as 国内 and 国际 do before 快递.
struct Contrast {
    kind: Kind,
    nouns: Vec<String>,
}

#[derive(Default)]
pub struct Vocabulary<'a> {
    glossary: &'a [Term],
    pub actions: Vec<String>,
    /// The longest first.
    ways: Vec<Way>,
    contrasts: Vec<Contrast>,
    /// What the title says that the document is about.
    pub context: Vec<Kind>,
}

impl<'a> Vocabulary<'a> {
    /// `articles` are the testable sentences, by article or paragraph. All text is narrowed.
    pub fn new(title: &str, sentences: &[String], articles: &[String], glossary: &'a [Term]) -> Self {
        let mut known = Self { glossary, ..Self::default() };
        known.learn_ways(sentences);
        known.learn_actions(articles);
        known.learn_context(title);
        articles.iter().for_each(|article| known.learn_contrasts(article));
        known
    }

    /// The action that a phrase names. Chinese puts the head of a phrase last.
    pub fn action_in(&self, phrase: &str) -> Option<&str> {
        let found = self.actions.iter().filter_map(|action| Some((phrase.rfind(action)?, action.as_str())));
        found.max().map(|(_, action)| action)
    }

    pub fn is_action(&self, word: &str) -> bool {
        self.actions.iter().any(|action| action == word)
    }

    /// The ways that a text names, each with where its name ends.
    pub fn ways_in(&self, text: &str) -> Vec<(&Way, usize)> {
        let mut text = text.to_owned();
        let mut found = Vec::new();
        for way in &self.ways {
            if let Some(at) = text.rfind(&way.name) {
                found.push((way, at + way.name.len()));
                text = text.replace(&way.name, &" ".repeat(way.name.len()));
            }
        }
        found.into_iter().sorted_by_key(|(_, end)| *end).collect()
    }

    /// What follows the last way that a phrase names.
    pub fn after_ways<'t>(&self, phrase: &'t str) -> &'t str {
        &phrase[self.ways_in(phrase).last().map_or(0, |(_, end)| *end)..]
    }

    /// The kind that opens a phrase, and what follows it and its noun.
    pub fn leading_kind<'t>(&self, phrase: &'t str) -> Option<(Kind, &'t str)> {
        self.contrasts.iter().find_map(|Contrast { kind, nouns }| {
            let member = kind.members.iter().find(|member| phrase.starts_with(*member))?;
            let rest = &phrase[member.len()..];
            let shortest = nouns.iter().filter_map(|noun| rest.strip_prefix(noun)).min_by_key(|rest| rest.len());
            Some((Kind::one(&kind.key, member), shortest.unwrap_or(rest)))
        })
    }

    pub fn kinds_in(&self, phrase: &str) -> Vec<Kind> {
        let named = self.contrasts.iter().map(|Contrast { kind, .. }| Kind {
            key: kind.key.clone(),
            members: kind.members.iter().filter(|member| phrase.contains(*member)).cloned().collect(),
        });
        named.filter(|kind| !kind.members.is_empty()).collect()
    }

    pub fn families(&self) -> Vec<Kind> {
        self.contrasts.iter().map(|contrast| contrast.kind.clone()).collect()
    }

    /// Whether a phrase only repeats what the document or the rule is about.
    pub fn is_topic(&self, phrase: &str) -> bool {
        self.context.iter().any(|kind| phrase.starts_with(&kind.members[0]))
            || !self.ways_in(phrase).is_empty()
            || self.is_action(last_word(phrase))
    }

    /// What the glossary calls some things together: the narrowest term that has them all.
    pub fn key_of(&self, members: &[String]) -> Option<String> {
        let terms = self.glossary.iter().filter(|term| members.iter().all(|member| term.members.contains(member)));
        terms.min_by_key(|term| term.members.len()).map(|term| term.name.clone())
    }

    fn learn_ways(&mut self, sentences: &[String]) {
        let mut keys: Vec<(String, String)> = Vec::new();
        for sentence in sentences.iter().map(|sentence| tidy(sentence)) {
            if let Some(found) = DEFINED_WAY.captures(&sentence) {
                keys.push((found[1].into(), format!("{}方式", &found[2])));
            }
            for found in WAYS.captures_iter(&sentence) {
                let members = list(&found[1]);
                let head = if members.len() > 1 { common_ending(&members) } else { "" };
                // A choice that nothing else depends on needs no rule of its own.
                let recurs = |member: &String| sentences.iter().filter(|it| it.contains(member)).nth(1).is_some();
                if keys.len() < MAX_WORDS && (found.get(2).is_some() || members.iter().any(recurs)) {
                    keys.extend(members.iter().map(|member| (member.clone(), format!("{head}方式"))));
                }
            }
        }
        keys.sort_by_key(|(name, key)| (std::cmp::Reverse(name.len()), std::cmp::Reverse(key.len())));
        let keys = keys.into_iter().filter(|(name, _)| is_plain_word(name)).unique_by(|(name, _)| name.clone());
        let keys = keys.collect_vec();
        for (name, _) in &keys {
            let mut path: Vec<Kind> = Vec::new();
            for (wider, key) in keys.iter().rev().filter(|(wider, _)| name.ends_with(wider)) {
                path.push(Kind::one(
                    path.last().map_or(key.clone(), |parent| format!("{}方式", parent.members[0])),
                    wider,
                ));
            }
            self.ways.push(Way { name: name.clone(), path });
        }
    }

    fn learn_actions(&mut self, articles: &[String]) {
        let heads = self.ways.iter().filter_map(|way| way.path[0].key.strip_suffix("方式"));
        let mut found = heads.chain(EVERYDAY_ACTIONS.split(' ')).collect_vec();
        for text in articles {
            let groups = |pattern: &'static regex::Regex| pattern.captures_iter(text).filter_map(|found| found.get(1));
            found.extend(groups(&AFTER_A_MODAL).map(|phrase| first_word(phrase.as_str())));
            found.extend(groups(&AFTER_A_LIGHT_VERB).chain(groups(&TIMED)).map(|phrase| last_word(phrase.as_str())));
        }
        let words = found.into_iter().filter(|word| is_plain_word(word) && !is_measure(word) && !is_person(word));
        self.actions = words.unique().take(MAX_WORDS).map(str::to_owned).collect();
    }

    /// "某公司员工请假管理办法" is a paper of 某公司 about 员工, and about an action.
    fn learn_context(&mut self, title: &str) {
        let title = tidy(&narrowed(&bare_title(title)));
        let Some(paper) = PAPER.find(&title) else { return };
        let (organisation, mut topic) =
            title[..paper.start()].split_at(ORGANISATION.find(&title[..paper.start()]).map_or(0, |it| it.end()));
        let acts = self.ways.iter().map(|way| &way.name).chain(&self.actions);
        topic = acts.filter_map(|act| topic.strip_suffix(act)).next().unwrap_or(topic);
        for (key, name) in [("机构", organisation), ("对象", topic)] {
            if name.chars().count() >= 2 {
                let name = self.in_full(name);
                self.context.push(Kind::one(self.key_of(std::slice::from_ref(&name)).unwrap_or(key.into()), name));
            }
        }
    }

    /// The glossary's name for a synonym, or for an abbreviation that keeps a name's first and last characters.
    fn in_full(&self, short: &str) -> String {
        let abbreviates = |long: &&String| {
            let mut letters = long.chars();
            let same_ends = long.chars().next() == short.chars().next() && long.chars().last() == short.chars().last();
            same_ends && short.chars().all(|letter| letters.contains(&letter))
        };
        let term = self.glossary.iter().find(|term| term.synonyms.iter().any(|synonym| synonym == short));
        let members = self.glossary.iter().flat_map(|term| &term.members);
        let long = members.filter(abbreviates).min_by_key(|long| long.len()).filter(|_| short.chars().count() > 2);
        term.map(|term| &term.name).or(long).map_or(short, String::as_str).into()
    }

    fn learn_contrasts(&mut self, article: &str) {
        let article = tidy(article);
        let mut by_noun: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut nouns = Vec::new();
        for clause in article.split(['。', ';']).flat_map(clauses).filter(|clause| !clause.contains('、')) {
            let starts = PHRASE_START.find_iter(clause).map(|start| start.end());
            for phrase in starts.chain(self.ways_in(clause).iter().map(|(_, end)| *end)).map(|at| &clause[at..]) {
                let (word, noun) = (first_word(phrase), first_word(&phrase[first_word(phrase).len()..]));
                let named = self.is_action(word) || self.ways.iter().any(|way| way.name.starts_with(word));
                let manner = clause.contains("方式") || clause.ends_with("时间");
                if is_plain_word(word)
                    && is_plain_word(noun)
                    && !is_measure(noun)
                    && !is_circumstance(noun)
                    && !named
                    && !manner
                    && !is_person(word)
                {
                    by_noun.entry(noun).or_default().push(phrase);
                    nouns.push(noun);
                }
            }
        }
        for phrases in nouns.into_iter().unique().map(|noun| &by_noun[noun]) {
            let members = phrases.iter().map(|phrase| first_word(phrase).to_owned()).unique().collect_vec();
            let rests = phrases.iter().map(|phrase| &phrase[members[0].len()..]).collect_vec();
            let shared = rests[0].char_indices().map(|(at, letter)| &rests[0][..at + letter.len_utf8()]);
            let noun =
                shared.take(4).take_while(|noun| is_plain_word(noun) || noun.chars().all(is_han) && noun.len() == 3);
            let noun = noun.filter(|noun| rests.iter().all(|rest| rest.starts_with(noun))).last();
            if let Some(noun) = noun.filter(|_| members.len() > 1) {
                self.add_contrast(members, noun);
            }
        }
    }

    fn add_contrast(&mut self, members: Vec<String>, noun: &str) {
        let count = self.contrasts.len();
        let keys: HashSet<String> = self.contrasts.iter().map(|known| known.kind.key.clone()).collect();
        match self.contrasts.iter_mut().find(|known| members.iter().any(|member| known.kind.members.contains(member))) {
            Some(known) => {
                known.kind.members = known.kind.members.drain(..).chain(members).unique().take(12).collect();
                known.nouns = known.nouns.drain(..).chain([noun.into()]).unique().take(12).collect();
            }
            None if count < MAX_WORDS => {
                let own = format!("{}类别", if noun.chars().count() == 2 { noun } else { "" });
                let key = self.key_of(&members).unwrap_or(own);
                let key = if keys.contains(&key) { format!("{key}{}", count + 1) } else { key };
                self.contrasts.push(Contrast { kind: Kind { key, members }, nouns: vec![noun.into()] });
            }
            None => {}
        }
    }
}
