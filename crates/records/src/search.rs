//! Finding things in a standing, and naming them.

use std::ops::Range;

use proviso_domain::{Item, Question, QuestionId, Requirement, Term};

use crate::{Filter, Standing, Topic, Words};

impl Standing {
    /// Kind by kind.
    pub fn search(&self, query: &str) -> Vec<&Topic> {
        let words = Words::of(query);
        self.searched().iter().filter(|(_, text)| words.are_in(text)).map(|(topic, _)| topic).collect()
    }

    pub fn requirements_where(&self, filter: &Filter) -> Vec<&Requirement> {
        let words = Words::of(filter.get("q"));
        let found = self.knowledge.requirements.iter().zip(self.searched()).filter(|(_, (_, text))| words.are_in(text));
        let mut found = Vec::from_iter(found.map(|(requirement, _)| requirement));
        for (name, wanted) in filter.pairs() {
            found.retain(|it| self.has(it, name, wanted));
        }
        found
    }

    /// The same, without those that were set aside.
    pub fn counted_where(&self, filter: &Filter) -> Vec<&Requirement> {
        let mut found = self.requirements_where(filter);
        if self.coverage.len() < self.knowledge.requirements.len() {
            found.retain(|it| self.coverage_of(&it.id).is_some());
        }
        found
    }

    /// Those that stand in some passages of a document.
    pub fn requirements_in(&self, document: &str, passages: &Range<u32>) -> Vec<&Requirement> {
        let stands = |it: &&Requirement| it.place.spans.iter().any(|span| passages.contains(&span.passage));
        self.knowledge.requirements.iter().filter(stands).filter(|it| it.place.document == document).collect()
    }

    fn has(&self, it: &Requirement, name: &str, wanted: &str) -> bool {
        match name {
            "document" => it.place.document == wanted,
            "state" => it.review.label() == wanted,
            "author" => it.review.author.label() == wanted,
            "functionality" => self.functionality_of(&it.id).is_some_and(|home| home.id.as_str() == wanted),
            "status" => self.coverage_of(&it.id).is_some_and(|coverage| coverage.status.label() == wanted),
            "certainty" => {
                self.certainties.get(&Item::Requirement(it.id.clone())).is_some_and(|own| own.level.label() == wanted)
            }
            "only" => self.coverage_of(&it.id).and_then(|it| it.strength).is_some_and(|it| it.noticed == 0),
            _ => true,
        }
    }

    /// Open or answered.
    pub fn question(&self, id: &QuestionId) -> Option<&Question> {
        self.questions.iter().chain(self.knowledge.answers.iter().map(|it| &it.question)).find(|it| it.id == *id)
    }

    /// A line that names it, and one that says more. Nothing, once it has gone.
    pub fn describe(&self, topic: &Topic) -> Option<(String, String)> {
        match topic {
            Topic::Item(Item::Requirement(id)) => self.requirement(id).map(|it| (it.quote.clone(), it.origin())),
            Topic::Item(Item::Functionality(id)) => {
                self.functionality(id).map(|it| (it.name.clone(), it.intent.clone()))
            }
            Topic::Item(Item::Term(name)) => self.knowledge.term(name).map(|it| (it.name.clone(), it.meaning.clone())),
            Topic::Item(Item::Rule(id)) => self.rule(id).map(|_| (self.rule_name(id), id.to_string())),
            Topic::Item(Item::Binding(id)) => {
                self.binding(id).map(|it| (it.driver.function.to_string(), self.rule_name(&it.rule)))
            }
            Topic::Item(Item::Scenario(id)) => self.scenario(id).map(|it| (it.name.clone(), it.action.clone())),
            Topic::Item(Item::Template(id)) => {
                self.knowledge.template(id).map(|it| (it.test.name.clone(), it.function.to_string()))
            }
            Topic::Question(id) => self.question(id).map(|it| (it.text.clone(), it.example.clone())),
            Topic::Finding(id) => self.finding(id).map(|it| (it.title.clone(), it.case.inputs.clone())),
        }
    }

    /// The requirements come first, in their order.
    fn searched(&self) -> &[(Topic, String)] {
        self.index().searched.get_or_init(|| {
            let knowledge = &self.knowledge;
            let mut all = Vec::new();
            let mut add = |topic: Topic, texts: &[&str]| {
                let text = format!("{} {}", topic.parts().1, texts.join(" ")).to_lowercase();
                all.push((topic, text));
            };
            for it in &knowledge.requirements {
                add(Item::Requirement(it.id.clone()).into(), &[&it.quote, &it.origin()]);
            }
            for it in &knowledge.functionalities {
                add(Item::Functionality(it.id.clone()).into(), &[&it.name, &it.intent, &it.workflow.join(" ")]);
            }
            knowledge.rules.iter().for_each(|it| add(Item::Rule(it.id.clone()).into(), &[&it.text]));
            knowledge.glossary.iter().for_each(|it: &Term| add(Item::Term(it.name.clone()).into(), &[&it.words()]));
            let open = self.questions.iter().map(|it| (it, ""));
            for (it, answer) in open.chain(knowledge.answers.iter().map(|it| (&it.question, it.text.as_str()))) {
                add(Topic::Question(it.id.clone()), &[&it.text, &it.example, answer]);
            }
            for it in &knowledge.bindings {
                add(Item::Binding(it.id.clone()).into(), &[it.driver.function.as_str()]);
            }
            for it in &knowledge.scenarios {
                add(Item::Scenario(it.id.clone()).into(), &[&it.name, &it.action, &it.expected_outcome]);
            }
            self.findings().for_each(|it| add(Topic::Finding(it.id.clone()), &[&it.title, it.function.as_str()]));
            all
        })
    }
}
