//! Every page of a project, and its address.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use proviso_domain::{
    BindingId, FindingId, FunctionalityId, Item, QuestionId, RequirementId, RuleId, ScenarioId, TemplateId,
};
use proviso_records::{Filter, Snapshot, Topic};

use crate::{CaseQuery, Fields};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A screen with an optional item is a list beside that item.
#[derive(Clone, Debug, PartialEq)]
pub enum Screen {
    Overview,
    Inbox,
    Doctor,
    Members,
    Documents,
    Document(String),
    Changes(String, i64),
    Impact,
    Requirements,
    Duplicates,
    /// A document beside what was read from it.
    Beside(String),
    Requirement(RequirementId),
    Functionalities(Option<FunctionalityId>),
    Rules(Option<RuleId>),
    NewRule(RequirementId),
    EditRule(RuleId),
    /// With the words to look for.
    Glossary(String),
    /// Without a name, a new term.
    Term(Option<String>),
    Questions(Option<QuestionId>),
    Conventions,
    KnowledgeFile,
    Search(String),
    Cases(CaseQuery),
    Scenarios(Option<ScenarioId>),
    Bindings(Option<BindingId>),
    Templates(Option<TemplateId>),
    Oracles(Option<ScenarioId>),
    Runs(Option<i64>),
    /// A run, and one of its calls, from 1.
    Transcript(i64, usize),
    Findings(Option<FindingId>),
    Coverage,
    CoveredDocument(String),
    Matrix,
    /// Without a number, the one that is still to be signed.
    Releases(Option<i64>),
    History,
    Change(i64),
    /// A run, and the path of one of its tests.
    TestFile(i64, String),
}

impl Screen {
    pub fn href(&self, project: &str) -> String {
        fn at(list: &str, item: Option<&impl ToString>) -> String {
            item.map_or_else(|| format!("/{list}"), |item| format!("/{list}/{}", escape(&item.to_string())))
        }
        let rest = match self {
            Self::Overview => String::new(),
            Self::Inbox => "/inbox".into(),
            Self::Doctor => "/doctor".into(),
            Self::Requirements => "/requirements".into(),
            Self::Duplicates => "/duplicates".into(),
            Self::Beside(id) => format!("{}/beside", at("documents", Some(id))),
            Self::Matrix => "/matrix".into(),
            Self::Releases(number) => at("releases", number.as_ref()),
            Self::History => "/history".into(),
            Self::Change(number) => at("history", Some(number)),
            Self::TestFile(run, path) => format!("/runs/{run}/tests?path={}", escape(path)),
            Self::Members => "/members".into(),
            Self::Documents => "/documents".into(),
            Self::Impact => "/impact".into(),
            Self::Document(id) => at("documents", Some(id)),
            Self::Changes(id, revision) => format!("{}/revisions/{revision}", at("documents", Some(id))),
            Self::Requirement(id) => at("requirements", Some(id)),
            Self::Functionalities(id) => at("functionalities", id.as_ref()),
            Self::Rules(id) => at("rules", id.as_ref()),
            Self::NewRule(id) => format!("{}/new-rule", at("requirements", Some(id))),
            Self::EditRule(id) => format!("{}/edit", at("rules", Some(id))),
            Self::Glossary(words) if words.is_empty() => "/glossary".into(),
            Self::Glossary(words) => format!("/glossary?q={}", escape(words)),
            Self::Term(None) => "/glossary/term".into(),
            // In the path, a browser would take a name such as `..` for a step up.
            Self::Term(Some(name)) => format!("/glossary/term?name={}", escape(name)),
            Self::Questions(id) => at("questions", id.as_ref()),
            Self::Conventions => "/conventions".into(),
            Self::Transcript(run, call) => format!("/runs/{run}/calls/{call}"),
            Self::KnowledgeFile => "/knowledge-file".into(),
            Self::Search(words) if words.is_empty() => "/search".into(),
            Self::Search(words) => format!("/search?q={}", escape(words)),
            Self::Cases(query) => format!("/cases{}", query.encoded()),
            Self::Scenarios(id) => at("scenarios", id.as_ref()),
            Self::Bindings(id) => at("bindings", id.as_ref()),
            Self::Templates(id) => at("templates", id.as_ref()),
            Self::Oracles(id) => at("oracles", id.as_ref()),
            Self::Runs(number) => at("runs", number.as_ref()),
            Self::Findings(id) => at("findings", id.as_ref()),
            Self::Coverage => "/coverage".into(),
            Self::CoveredDocument(id) => at("coverage", Some(id)),
        };
        format!("/projects/{}{rest}", escape(project))
    }

    /// The reverse of `href`: the project, and its screen.
    pub fn parse(path: &str, query: &Fields) -> Option<(String, Self)> {
        let segments = path.strip_prefix("/projects/")?.trim_end_matches('/').split('/');
        let segments: Vec<_> = segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect();
        let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
        let item = segments.get(2).copied();
        let screen = match segments[1..] {
            [] => Self::Overview,
            ["inbox"] => Self::Inbox,
            ["requirements"] => Self::Requirements,
            ["duplicates"] => Self::Duplicates,
            ["documents", id, "beside"] => Self::Beside(id.into()),
            ["matrix"] => Self::Matrix,
            ["releases"] | ["releases", _] => Self::Releases(item.map(str::parse).transpose().ok()?),
            ["history"] => Self::History,
            ["history", number] => Self::Change(number.parse().ok()?),
            ["runs", run, "tests"] => Self::TestFile(run.parse().ok()?, query.get("path").into()),
            ["doctor"] => Self::Doctor,
            ["impact"] => Self::Impact,
            ["members"] => Self::Members,
            ["documents"] => Self::Documents,
            ["documents", id] => Self::Document(id.into()),
            ["documents", id, "revisions", number] => Self::Changes(id.into(), number.parse().ok()?),
            ["requirements", id] => Self::Requirement(id.into()),
            ["requirements", id, "new-rule"] => Self::NewRule(id.into()),
            ["functionalities"] | ["functionalities", _] => Self::Functionalities(item.map(Into::into)),
            ["rules"] | ["rules", _] => Self::Rules(item.map(Into::into)),
            ["rules", id, "edit"] => Self::EditRule(id.into()),
            ["glossary"] => Self::Glossary(query.get("q").trim().into()),
            ["glossary", "term"] => Self::Term(query.optional("name").map(Into::into)),
            ["questions"] | ["questions", _] => Self::Questions(item.map(Into::into)),
            ["conventions"] => Self::Conventions,
            ["runs", run, "calls", call] => Self::Transcript(run.parse().ok()?, call.parse().ok()?),
            ["knowledge-file"] => Self::KnowledgeFile,
            ["search"] => Self::Search(query.get("q").trim().into()),
            ["cases"] => Self::Cases(CaseQuery::parse(query)),
            ["scenarios"] | ["scenarios", _] => Self::Scenarios(item.map(Into::into)),
            ["bindings"] | ["bindings", _] => Self::Bindings(item.map(Into::into)),
            ["templates"] | ["templates", _] => Self::Templates(item.map(Into::into)),
            ["oracles"] | ["oracles", _] => Self::Oracles(item.map(Into::into)),
            ["runs"] | ["runs", _] => Self::Runs(item.map(str::parse).transpose().ok()?),
            ["findings"] | ["findings", _] => Self::Findings(item.map(Into::into)),
            ["coverage"] => Self::Coverage,
            ["coverage", id] => Self::CoveredDocument(id.into()),
            _ => return None,
        };
        Some((segments[0].to_owned(), screen))
    }

    pub fn cases() -> Self {
        Self::Cases(CaseQuery::default())
    }

    /// What the query asks for besides the screen itself.
    pub fn filter(&self, query: &Fields) -> Filter {
        match (self, Filter::read(|name| query.get(name))) {
            (Self::Cases(_), _) => Filter::default(),
            (Self::Search(_) | Self::Glossary(_), filter) => filter.with("q", ""),
            (_, filter) => filter,
        }
    }

    pub fn filtered(&self, project: &str, filter: &Filter) -> String {
        with_query(self.href(project), filter.pairs())
    }

    pub fn of(topic: impl Into<Topic>) -> Self {
        match topic.into() {
            Topic::Item(Item::Requirement(id)) => Self::Requirement(id),
            Topic::Item(Item::Functionality(id)) => Self::Functionalities(Some(id)),
            Topic::Item(Item::Term(name)) => Self::Term(Some(name)),
            Topic::Item(Item::Rule(id)) => Self::Rules(Some(id)),
            Topic::Item(Item::Binding(id)) => Self::Bindings(Some(id)),
            Topic::Item(Item::Scenario(id)) => Self::Scenarios(Some(id)),
            Topic::Item(Item::Template(id)) => Self::Templates(Some(id)),
            Topic::Question(id) => Self::Questions(Some(id)),
            Topic::Finding(id) => Self::Findings(Some(id)),
        }
    }

    /// The reverse of `of`.
    pub fn topic(&self) -> Option<Topic> {
        Some(match self.clone() {
            Self::Requirement(id) => Item::Requirement(id).into(),
            Self::Functionalities(id) => Item::Functionality(id?).into(),
            Self::Term(name) => Item::Term(name?).into(),
            Self::Rules(id) => Item::Rule(id?).into(),
            Self::Bindings(id) => Item::Binding(id?).into(),
            Self::Scenarios(id) | Self::Oracles(id) => Item::Scenario(id?).into(),
            Self::Templates(id) => Item::Template(id?).into(),
            Self::Questions(id) => Topic::Question(id?),
            Self::Findings(id) => Topic::Finding(id?),
            _ => return None,
        })
    }

    /// A list with nothing selected opens on the item that most needs attention.
    pub fn or_first_item(self, snapshot: &Snapshot) -> Self {
        let knowledge = &snapshot.knowledge;
        match self {
            Self::Functionalities(None) => {
                Self::Functionalities(knowledge.functionalities.first().map(|it| it.id.clone()))
            }
            Self::Rules(None) => Self::Rules(knowledge.rules.first().map(|it| it.id.clone())),
            // One answer can settle several questions, so the next in line may have gone.
            Self::Questions(id) => {
                let answered = knowledge.answers.iter().map(|answer| &answer.question);
                let mut ids = snapshot.questions.iter().chain(answered).map(|question| &question.id);
                let first = ids.clone().next();
                Self::Questions(ids.find(|known| Some(*known) == id.as_ref()).or(first).cloned())
            }
            Self::Scenarios(None) => Self::Scenarios(knowledge.scenarios.first().map(|it| it.id.clone())),
            Self::Bindings(None) => Self::Bindings(knowledge.bindings.first().map(|it| it.id.clone())),
            Self::Templates(None) => Self::Templates(knowledge.templates.first().map(|it| it.id.clone())),
            Self::Oracles(None) => {
                let queue = snapshot.oracle_queue();
                let first = queue.iter().find(|entry| entry.is_waiting()).or(queue.first());
                Self::Oracles(first.map(|entry| entry.scenario.id.clone()))
            }
            Self::Runs(None) => Self::Runs(snapshot.runs.first().map(|run| run.number)),
            Self::Findings(None) => Self::Findings(snapshot.findings().next().map(|it| it.id.clone())),
            other => other,
        }
    }
}

pub fn with_query<'a>(href: String, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish() {
        query if query.is_empty() => href,
        query => format!("{href}{}{query}", if href.contains('?') { '&' } else { '?' }),
    }
}

pub(crate) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_back_to_its_screen_whatever_the_document_calls_a_requirement() {
        for screen in [
            Screen::Overview,
            Screen::Requirement("§ 4/b?#".into()),
            Screen::NewRule("FR-12".into()),
            Screen::Changes("a1".into(), 2),
            Screen::Term(Some("../储物柜 & co".into())),
            Screen::Runs(None),
            Screen::Search("50% & more".into()),
        ] {
            let href = screen.href("p");
            let (path, query) = href.split_once('?').unwrap_or((&href, ""));
            assert_eq!(Screen::parse(path, &Fields::parse(query.as_bytes())), Some(("p".into(), screen)));
        }
    }
}
