//! Tables that only frame sentences: a requirement on each row, beside its id, its rationale and its status.

use proviso_domain::Passage;

use crate::outline::{as_id, pattern};

pattern!(ID, r"(?i)\b(id|key|ref(erence)?|identifier)\b|^(#|no\.?|number|req\.?)$|编号");
pattern!(
    TEXT,
    r"(?i)^(\w+ )?(requirements?|description|statement|text|rule|criteria|user story|story|details?)( text| description)?$|需求|描述|规则"
);
pattern!(
    ASIDE,
    r"(?i)\b(rationale|reason|why|comments?|notes?|remarks?|source|owner|justification|verification)\b|备注"
);
pattern!(TOPIC, r"(?i)^(area|category|component|epic|feature|module|section|topic|模块|功能)$");
pattern!(STATUS, r"(?i)^(status|state|outcome|decision|result|状态)$");
pattern!(
    WITHDRAWN,
    r"(?i)^(deleted|removed|obsolete|withdrawn|rejected|declined|deferred|not agreed|not adopted|dropped|superseded|deprecated|cancell?ed|won[’']t (do|have)|out of scope)$"
);

/// What the columns of a table are for.
pub struct Register {
    id: usize,
    /// The columns that their titles and their cells mark as the requirement's words.
    texts: Vec<usize>,
    /// The first column of sentences, whatever its title.
    wordy: Option<usize>,
    asides: Vec<usize>,
    topic: Option<usize>,
    status: Option<usize>,
}

fn is_wordy(cell: &Passage) -> bool {
    cell.text.split(' ').count() > 4 || cell.text.contains('。')
}

impl Register {
    pub fn of(header: &[Passage], rows: &[Vec<Passage>]) -> Self {
        let titled =
            |pattern: &'static regex::Regex| (0..header.len()).filter(move |at| pattern.is_match(&header[*at].text));
        let mostly = |at: usize, test: fn(&Passage) -> bool| {
            let filled = rows.iter().filter_map(|row| row.get(at)).filter(|cell| !cell.text.is_empty());
            2 * filled.clone().filter(|cell| test(cell)).count() > filled.count()
        };
        let id = titled(&ID).find(|at| mostly(*at, |cell| as_id(&cell.text.to_uppercase()).is_some()));
        // Without ids, a description beside figures is one cell of a rule.
        let has_figures = (0..header.len()).any(|at| {
            !ID.is_match(&header[at].text)
                && !mostly(at, is_wordy)
                && mostly(at, |cell| cell.text.contains(['$', '€', '£', '%']))
        });
        let is_sentence = |cell: &Passage| {
            is_wordy(cell) && (cell.text.ends_with(['.', '。']) || crate::requirements::has_modal(&cell.text))
        };
        let is_register = id.is_some() || !has_figures && header.iter().any(|title| is_about_requirements(&title.text));
        let texts = titled(&TEXT).filter(|at| {
            is_register
                && mostly(
                    *at,
                    if id.is_some() { |cell| is_wordy(cell) || cell.text.ends_with('.') } else { is_sentence },
                )
        });
        Self {
            id: id.unwrap_or(0),
            texts: texts.collect(),
            wordy: (0..header.len()).find(|at| mostly(*at, is_wordy) && !ASIDE.is_match(&header[*at].text)),
            asides: titled(&ASIDE).collect(),
            topic: titled(&TOPIC).next(),
            status: titled(&STATUS).next(),
        }
    }

    pub fn id(&self, row: &[Passage]) -> Option<String> {
        let text = &row.get(self.id)?.text;
        as_id(text).or_else(|| as_id(&text.to_uppercase()).filter(|_| !self.texts.is_empty()))
    }

    /// The cells to read as prose, if the row only frames them.
    pub fn sentences<'a>(&self, row: &'a [Passage]) -> Option<Vec<&'a Passage>> {
        if !self.texts.is_empty() {
            return Some(self.texts.iter().filter_map(|at| row.get(*at)).collect());
        }
        if self.id(row).is_some() && self.wordy.and_then(|at| row.get(at)).is_some_and(|cell| cell.text.is_empty()) {
            return Some(Vec::new());
        }
        let own = row.iter().enumerate().filter(|(_, cell)| is_wordy(cell) && self.id(row).is_some());
        own.max_by_key(|(at, cell)| (!self.asides.contains(at), cell.text.len())).map(|(_, cell)| vec![cell])
    }

    pub fn topic<'a>(&self, row: &'a [Passage]) -> Option<&'a str> {
        row.get(self.topic?).filter(|cell| !cell.text.is_empty() && !is_wordy(cell)).map(|cell| cell.text.as_str())
    }

    pub fn is_withdrawn(&self, row: &[Passage]) -> bool {
        self.status.and_then(|at| row.get(at)).is_some_and(|cell| WITHDRAWN.is_match(&cell.text))
    }
}

fn is_about_requirements(title: &str) -> bool {
    pattern!(ABOUT, r"(?i)\b(requirements?|acceptance criteria|user story|priority|rationale)\b|需求");
    ABOUT.is_match(title) || ID.is_match(title)
}
