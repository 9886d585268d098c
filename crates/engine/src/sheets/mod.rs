//! Sheets: rules and bindings as plain text, which go through the same edits as those of the web app.

mod read;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use proviso_bind::binding_text;
use proviso_domain::{
    Author, Binding, BindingId, Code, Document, Driver, DriverBody, Edit, Function, Item, Knowledge, OutputBinding,
    Review, ReviewState, Rule, RuleId,
};
use proviso_plans::{Names, driver_text, with_setups};
use proviso_review::{EditError, apply_with_code};
use proviso_rules::Table;

use crate::trial::{drafted, find_function};
use crate::{EngineError, Repositories, analyse, index_code};
use read::{Block, Kind, blocks};

pub struct Sheet {
    /// What a mistake is reported under.
    pub name: String,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{sheet}:{line}: {message}")]
pub struct SheetMistake {
    pub sheet: String,
    pub line: usize,
    pub message: String,
}

type Done<T = ()> = Result<T, SheetMistake>;

struct Writer<'a> {
    knowledge: Knowledge,
    documents: &'a [Document],
    code: Option<Code>,
    /// By their names.
    rules: HashMap<String, RuleId>,
    /// The rules and bindings that these sheets have written.
    written: HashSet<String>,
    /// The names of the rules that had a mistake. Their bindings would only repeat it.
    failed: HashSet<String>,
    /// The steps of each, by its name.
    setups: HashMap<String, String>,
    notes: Vec<String>,
}

/// The knowledge after all the sheets, with a line about each block, or else every mistake in them.
pub fn write_sheets(
    knowledge: &Knowledge,
    documents: &[Document],
    sheets: &[Sheet],
    repositories: Option<&Repositories>,
) -> Result<(Knowledge, Vec<String>), EngineError> {
    let (blocks, mut mistakes): (Vec<_>, Vec<_>) = sheets.iter().map(blocks).partition_result();
    let blocks = blocks.into_iter().flatten().sorted_by_key(|block| block.kind).collect_vec();
    let code =
        repositories.filter(|_| blocks.iter().any(|block| block.kind == Kind::Bind)).map(index_code).transpose()?;
    let (written, failed, setups, notes) = Default::default();
    let mut writer = Writer {
        rules: by_name(knowledge),
        knowledge: knowledge.clone(),
        documents,
        code,
        written,
        failed,
        setups,
        notes,
    };
    mistakes.extend(blocks.iter().filter_map(|block| writer.block(block).err()));
    if !mistakes.is_empty() {
        mistakes.sort_by(|a, b| (&a.sheet, a.line).cmp(&(&b.sheet, b.line)));
        return Err(EngineError::Sheets(mistakes));
    }
    Ok((analyse(documents, &writer.knowledge)?, writer.notes))
}

/// The bind block for a rule and a function: the binding that they have, or else a draft.
pub fn bind_block(
    knowledge: &Knowledge,
    rule: &str,
    function: &str,
    repositories: &Repositories,
) -> Result<String, EngineError> {
    let id = rule_named(knowledge, rule)?;
    let code = index_code(repositories)?;
    let (index, function) = find_function(&code, function)?;
    let binding = match binding_of(knowledge, &id, function) {
        Some(binding) => binding.clone(),
        None => drafted(knowledge, &id, function, index)?,
    };
    let body = format!("{}\n\n{}", binding_text(&binding), driver_text(&binding.driver));
    let lines = body.lines().map(|line| format!("  {line}").trim_end().to_owned());
    Ok(format!("bind {rule} to {}\n{}", function.id, { lines }.join("\n")))
}

pub fn rule_named(knowledge: &Knowledge, name: &str) -> Result<RuleId, EngineError> {
    look_up(&by_name(knowledge), name).map_err(EngineError::Invalid)
}

pub fn rule_name(rule: &Rule) -> String {
    rule.text.parse::<Table>().map(|table| table.name).unwrap_or_default()
}

/// Where two rules share a name, a person's counts before the engine's, and one in force before a rejected one.
fn by_name(knowledge: &Knowledge) -> HashMap<String, RuleId> {
    let rules =
        knowledge.rules.iter().rev().sorted_by_key(|it| {
            (it.review.author == Author::Person, !it.review.is_rejected(), it.review.is_by_model())
        });
    rules.map(|rule| (rule_name(rule), rule.id.clone())).collect()
}

fn look_up(rules: &HashMap<String, RuleId>, name: &str) -> Result<RuleId, String> {
    rules.get(name).or_else(|| rules.get(name.trim_matches('"'))).cloned().ok_or_else(|| {
        let wanted = proviso_words::stems(name);
        let shared = |other: &&String| proviso_words::stems(other).iter().filter(|word| wanted.contains(word)).count();
        let near =
            rules.keys().filter(|other| shared(other) > 0).sorted_by_key(|other| (usize::MAX - shared(other), *other));
        let near = near.take(5).map(|other| format!("`{other}`")).join(", ");
        format!("no rule is called `{name}`{}", if near.is_empty() { near } else { format!("; did you mean {near}?") })
    })
}

fn binding_of<'k>(knowledge: &'k Knowledge, rule: &RuleId, function: &Function) -> Option<&'k Binding> {
    knowledge.bindings.iter().find(|binding| binding.rule == *rule && binding.driver.function == function.id)
}

impl Writer<'_> {
    fn block(&mut self, block: &Block) -> Done {
        match block.kind {
            Kind::Conventions => {
                self.claim(block, "the list of conventions".into())?;
                let conventions = block.lines[1..].iter().map(|line| line.to_string()).collect();
                self.edit(Edit::WriteConventions { conventions }).map_err(|error| block.mistake(error))
            }
            Kind::Requirement => self.requirement(block),
            Kind::Rule => self.rule(block).inspect_err(|_| _ = self.failed.insert(block.subject().into())),
            Kind::Setup => {
                self.setups.insert(block.subject().into(), block.lines[1..].join("\n"));
                self.claim(block, format!("the set-up {}", block.subject()))
            }
            Kind::Bind => self.bind(block),
            Kind::Reject => self.reject(block),
        }
    }

    fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        apply_with_code(&mut self.knowledge, self.documents, self.code.as_ref(), edit)
    }

    fn decide(&mut self, block: &Block, item: Item, state: ReviewState) -> Done {
        self.edit(Edit::Decide { item, state }).map_err(|error| block.mistake(error))
    }

    /// Two blocks for one thing are a slip, and the second would silently undo the first.
    fn claim(&mut self, block: &Block, what: String) -> Done {
        if self.written.insert(what.clone()) { Ok(()) } else { Err(block.mistake(format!("{what} is written twice"))) }
    }

    fn requirement(&mut self, block: &Block) -> Done {
        let document = block.subject().strip_prefix("in ").map(str::trim);
        let document = document.ok_or_else(|| block.mistake("write `requirement in DOCUMENT`, and its words below"))?;
        let words = |text: &str| text.split_whitespace().join(" ");
        let quote = words(&block.lines[1..].join(" "));
        let known: HashSet<_> = self.knowledge.requirements.iter().map(|item| item.id.clone()).collect();
        let same =
            self.knowledge.requirements.iter().find(|it| it.place.document == document && words(&it.quote) == quote);
        let id = match same.map(|item| item.id.clone()) {
            Some(id) => Some(id),
            None => {
                let edit = Edit::AddRequirement { document: document.into(), quote: quote.clone() };
                self.edit(edit).map_err(|error| block.mistake(error))?;
                self.rules = by_name(&self.knowledge);
                self.knowledge.requirements.iter().map(|item| item.id.clone()).find(|id| !known.contains(id))
            }
        };
        self.notes.extend(id.map(|id| format!("requirement {id}: {quote}")));
        Ok(())
    }

    fn rule(&mut self, block: &Block) -> Done {
        let text = block.text();
        let name = text.parse::<Table>().map_err(|mistake| block.mistake(mistake))?.name;
        self.claim(block, format!("rule {name}"))?;
        let old = self.rules.get(&name).cloned();
        self.edit(Edit::WriteRule { id: old.clone(), text }).map_err(|error| block.mistake(error))?;
        let Some(rule) = old.and_then(|id| self.knowledge.rule(&id)).or(self.knowledge.rules.last()) else {
            return Ok(());
        };
        let (id, is_rejected) = (rule.id.clone(), rule.review.is_rejected());
        self.notes.push(format!("rule {name}"));
        self.rules.insert(name, id.clone());
        if is_rejected { self.decide(block, Item::Rule(id), ReviewState::Proposed) } else { Ok(()) }
    }

    fn bind(&mut self, block: &Block) -> Done {
        let (name, function) =
            block.subject().rsplit_once(" to ").ok_or_else(|| block.mistake("write `bind RULE to FUNCTION`"))?;
        if self.failed.contains(name.trim()) {
            return Ok(());
        }
        let rule = look_up(&self.rules, name.trim()).map_err(|message| block.mistake(message))?;
        let code = self
            .code
            .as_ref()
            .ok_or_else(|| block.mistake("a binding is checked against the code; give the repository"))?;
        let (index, function) = find_function(code, function).map_err(|error| block.mistake(error))?;
        let (text, driver) = block.binding_and_driver();
        let setups = self.setups.iter().map(|(name, steps)| (name.as_str(), steps.as_str())).collect();
        let written_out = |(start, text): (usize, String)| {
            with_setups(&text, &setups, Names::new(index, function))
                .map_err(|mistake| block.mistake_after(start, mistake))
        };
        let driver = driver.map(written_out).transpose()?;
        let mut binding = match (binding_of(&self.knowledge, &rule, function), &driver) {
            (Some(binding), _) => binding.clone(),
            (None, Some(_)) => blank(&rule, function),
            (None, None) => drafted(&self.knowledge, &rule, function, index).map_err(|error| block.mistake(error))?,
        };
        if driver.is_some() {
            // The block is the whole binding, so nothing that an earlier one set lingers.
            binding.defaults.clear();
        }
        if binding.review.is_rejected() {
            binding.review.state = ReviewState::Proposed;
        }
        let (id, what) = (binding.id.clone(), format!("binding of {} to {}", name.trim(), function.id));
        self.claim(block, format!("the {what}"))?;
        match self.knowledge.bindings.iter_mut().find(|old| old.id == id) {
            Some(old) => *old = binding,
            None => self.knowledge.bindings.push(binding),
        }
        self.edit(Edit::EditBinding { id, text, driver }).map_err(|error| block.mistake_after(1, error))?;
        self.notes.push(what);
        Ok(())
    }

    fn reject(&mut self, block: &Block) -> Done {
        let subject = block.subject();
        let rule = |name: &str| look_up(&self.rules, name.trim()).map_err(|message| block.mistake(message));
        let binding = subject.strip_prefix("binding of ").and_then(|rest| rest.rsplit_once(" to "));
        let items = match (subject, subject.strip_prefix("rule "), binding) {
            _ if block.lines[1..].iter().any(|line| !line.is_empty()) => {
                return Err(block.mistake("`reject` takes one line"));
            }
            ("engine rules", ..) => {
                let rules = self.knowledge.rules.iter().filter(|rule| rule.review.author == Author::Engine);
                rules.map(|rule| Item::Rule(rule.id.clone())).collect()
            }
            _ if let Some(ids) = subject.strip_prefix("requirement ") => {
                ids.split([',', ' ']).filter(|id| !id.is_empty()).map(|id| Item::Requirement(id.into())).collect()
            }
            (_, Some(name), _) => vec![Item::Rule(rule(name)?)],
            (.., Some((name, function))) => {
                let (rule, end) = (rule(name)?, format!(".{}", function.trim()));
                let is_it = |it: &&Binding| it.rule == rule && format!(".{}", it.driver.function).ends_with(&end);
                let binding = self.knowledge.bindings.iter().find(is_it);
                vec![Item::Binding(binding.ok_or_else(|| block.mistake("there is no such binding"))?.id.clone())]
            }
            _ => {
                let forms = "after `reject` comes `engine rules`, `rule NAME`, `requirement ID` or `binding of RULE to FUNCTION`";
                return Err(block.mistake(forms));
            }
        };
        self.notes.push(format!("rejected {subject}"));
        items.into_iter().try_for_each(|item| self.decide(block, item, ReviewState::Rejected))
    }
}

/// What an edit that gives a whole driver starts from.
fn blank(rule: &RuleId, function: &Function) -> Binding {
    let body = DriverBody::Plan(String::new());
    Binding {
        id: BindingId::derive([rule.as_str(), function.id.as_str()]),
        rule: rule.clone(),
        inputs: Default::default(),
        defaults: Default::default(),
        output: OutputBinding::Opaque,
        reasons: Default::default(),
        driver: Driver {
            function: function.id.clone(),
            parameters: Vec::new(),
            returns: None,
            can_refuse: false,
            body,
        },
        fingerprint: String::new(),
        review: Review::default(),
    }
}
