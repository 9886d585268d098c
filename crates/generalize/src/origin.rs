//! An existing test as the start of a template: its focal call, the steps round it, and what its assertions look at.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::rc::Rc;

use itertools::Itertools;
use proviso_domain::{CodeIndex, Function, Skipped, TemplateId, TestName};
use proviso_languages::{ExistingTest, TestSource};
use proviso_plans::script::{Form, Step, Term, words_of};
use proviso_plans::template::{self, Role, Template};
use proviso_words::{akin, stems};

/// How many calls deep a focal function's behaviour is taken to lie.
pub(crate) const DEPTH: usize = 3;

pub struct Origin<'c> {
    pub index: &'c CodeIndex,
    pub source: Rc<TestSource>,
    /// The test's place in its file.
    pub at: usize,
    pub function: &'c Function,
    /// Without assertions, and with the focal call in a step of its own.
    pub steps: Vec<(Role, Step)>,
    pub watched: Vec<String>,
    /// Every function of the repository that the test may call itself.
    pub calls: Vec<&'c Function>,
}

pub(crate) type ByName<'c> = HashMap<&'c str, Vec<&'c Function>>;

pub(crate) fn by_name(index: &CodeIndex) -> ByName<'_> {
    index.functions.values().into_group_map_by(|function| function.name())
}

/// One for each test that calls the repository's code, and the others with the reason.
pub fn origins(index: &CodeIndex) -> (Vec<Origin<'_>>, Vec<Skipped>) {
    let (functions, holders) =
        (by_name(index), index.functions.values().map(|it| &it.listing.file).collect::<HashSet<_>>());
    let files = index.files.iter().filter(|file| !holders.contains(file));
    let sources = files.filter_map(|file| TestSource::read(file, &fs::read_to_string(index.path_of(file)).ok()?));
    let tests = sources.map(Rc::new).flat_map(|source| (0..source.tests.len()).map(move |at| (source.clone(), at)));
    let read = |(source, at): (Rc<TestSource>, usize)| {
        let test = TestName { file: source.path.clone(), name: source.tests[at].name.clone() };
        Origin::read(index, &functions, source, at).map_err(|reason| Skipped { test, reason: reason.into() })
    };
    tests.map(read).partition_result()
}

impl<'c> Origin<'c> {
    pub fn test(&self) -> &ExistingTest {
        &self.source.tests[self.at]
    }

    pub fn name(&self) -> TestName {
        TestName { file: self.source.path.clone(), name: self.test().name.clone() }
    }

    /// Tests of one name in one file are told apart by their order.
    pub fn id(&self) -> TemplateId {
        let namesakes = self.source.tests[..self.at].iter().filter(|it| it.name == self.test().name).count();
        TemplateId::derive([&self.source.path, &self.test().name, &namesakes.to_string()])
    }

    /// By its name, or as `FILE::NAME` with as much of the end of the path as is needed.
    pub fn is_called(test: &TestName, wanted: &str) -> bool {
        test.name == wanted
            || format!("/{}::{}", test.file, test.name).ends_with(&format!("/{wanted}")) && wanted.contains("::")
    }

    /// With no variation point.
    pub fn plain_template(&self) -> Template {
        self.template_of(self.steps.iter().map(|(_, step)| step.clone()))
    }

    pub(crate) fn template_of(&self, steps: impl Iterator<Item = Step>) -> Template {
        let step = |((role, _), step): (&(Role, Step), Step)| template::Step {
            role: *role,
            action: if *role == Role::Call { format!("Call {}", self.function.name()) } else { String::new() },
            source: self.source.spelling().step(&step),
        };
        Template {
            steps: self.steps.iter().zip(steps).map(step).collect(),
            watched: self.watched.clone(),
            ..Template::default()
        }
    }

    fn read(
        index: &'c CodeIndex,
        functions: &ByName<'c>,
        source: Rc<TestSource>,
        at: usize,
    ) -> Result<Self, &'static str> {
        let test = &source.tests[at];
        let resolve = |call: &Term| resolve(functions, &source, &test.script, call);
        let own = test.script.iter().enumerate().filter(|(_, step)| !step.is_shared);
        let calls = own.flat_map(|(at, step)| step.term.all().filter_map(move |call| Some((at, call, resolve(call)?))));
        let through_helper = |(at, step): (usize, &Step)| {
            let opened = step.term.all().map(Term::opened).find(|it| resolve(it).is_some())?;
            Some((at, step.term.all().find(|it| it.opened() == opened)?.clone(), resolve(&opened)?))
        };
        let direct = calls.map(|(at, call, function)| (at, call.clone(), function)).collect_vec();
        let wrapped = test.script.iter().enumerate().filter(|(_, step)| !step.is_shared).filter_map(through_helper);
        let candidates = wrapped.filter(|(_, call, _)| matches!(call.form, Form::Alias(_))).chain(direct).collect_vec();
        // Of several calls of one function, the last is the one that the others lead up to.
        let weight = |(at, _, function): &&(usize, Term, &Function)| (weight(index, &source, test, function), *at);
        let (place, call, function) =
            candidates.iter().max_by_key(weight).ok_or("it calls no function of the repository")?;

        let terms = test.script.iter().flat_map(|step| step.term.all()).flat_map(|it| [it.clone(), it.opened()]);
        let calls = terms.filter_map(|it| resolve(&it)).chain([*function]).unique_by(|it| &it.id).collect();
        let mut origin =
            Self { index, source: source.clone(), at, function, steps: Vec::new(), watched: Vec::new(), calls };
        origin.arrange(*place, call, &resolve)?;
        Ok(origin)
    }

    fn arrange(
        &mut self,
        place: usize,
        call: &Term,
        resolve: &dyn Fn(&Term) -> Option<&'c Function>,
    ) -> Result<(), &'static str> {
        let source = self.source.clone();
        let script = &source.tests[self.at].script;
        for step in &script[..place] {
            let role = if step.is_shared { Role::Shared } else { Role::SetUp };
            let kept = if step.is_assertion() { self.effects_of(step, resolve) } else { vec![step.clone()] };
            self.steps.extend(kept.into_iter().map(|step| (role, step)));
        }
        let holder = &script[place];
        let is_nested =
            |it: &Term| matches!(&it.form, Form::Verbatim(pieces) if pieces.iter().any(|it| it.contains('\n')));
        if !holder.is_assertion() && holder.is_statement && is_nested(&holder.term) {
            return Err("its focal call stands inside a statement that cannot be taken apart");
        }
        // In `Maker.standard().work(input)` nothing could vary, and nothing be seen, without the rest of the chain.
        let leads_to = |outer: &&Term| std::iter::successors(Some(*outer), |it| it.parts.first()).any(|it| it == call);
        let is_maker = call.parts.len() == 1 && self.function.receiver.is_none();
        let chain = holder.term.all().filter(leads_to).find_map(|it| Some((it, resolve(it)?))).filter(|_| is_maker);
        let (call, last) = chain.unwrap_or((call, self.function));
        let (focal, results) = self.focal_step(holder, call, last);
        let mut rest = holder.clone();
        rest.term.rewrite(&mut |it| {
            if let (true, Some(result)) = (it == call, results.first()) {
                *it = Term::name(result);
            }
        });
        let is_whole = holder.term.unawaited() == call
            && (holder.names.iter().all(|it| it == "_" || it == "err")
                || focal.names.iter().any(|it| holder.names.contains(it)));
        self.steps.push((Role::Call, focal));
        let later = [rest].into_iter().filter(|_| !is_whole).chain(script[place + 1..].iter().cloned()).collect_vec();
        self.steps.extend(later.iter().filter(|step| !step.is_assertion()).map(|step| (Role::Then, step.clone())));

        let looked_at =
            later.iter().filter(|step| step.is_assertion()).flat_map(|step| self.subjects(&step.term)).collect_vec();
        // A function that returns nothing shows in what it is called on, and with.
        let touched = call.names().filter(|name| looked_at.is_empty() && self.declares(name)).map(String::from);
        self.watched = results.into_iter().chain(touched).chain(looked_at.clone()).unique().collect();
        Ok(())
    }

    /// With the names of its results. Those that the test gives them are kept where it gives them all.
    fn focal_step(&self, holder: &Step, call: &Term, function: &Function) -> (Step, Vec<String>) {
        let text = self.source.spelling().flat(&holder.term);
        let is_awaited = ["await ", ".rejects", ".resolves"].iter().any(|it| text.contains(it))
            || function.signature.contains("async ");
        let term = if is_awaited { call.clone().between("await ", "") } else { call.clone() };
        let taken: HashSet<_> = words_of(&self.test().source)
            .chain(self.steps.iter().flat_map(|(_, it)| &it.names).map(String::as_str))
            .collect();
        let is_direct = holder.term.unawaited() == call && !holder.is_statement;
        let own = holder
            .names
            .first()
            .filter(|name| is_direct && *name != "_" && *name != "err" && !holder.head.contains(['{', '[']));
        let free = ["result", "actual", "outcome", "returned"]
            .into_iter()
            .find(|name| !taken.contains(name))
            .unwrap_or("grown");
        let (head, names) = self.source.holding(own.map_or(free, String::as_str), function);
        match holder.names.len() {
            1 if own.is_some() && !head.contains(',') => (Step { term, ..holder.clone() }, holder.names.clone()),
            count if own.is_some() && count > 1 && !holder.names.contains(&"_".into()) => {
                let names = holder.names.iter().filter(|name| *name != "err").cloned().collect();
                (Step { term, ..holder.clone() }, names)
            }
            _ => (Step { head, names: names.clone(), ..Step::value(None, term) }, names),
        }
    }

    /// An earlier assertion expects what a variation may change, so only its calls stay, if they can change anything.
    fn effects_of(&self, assertion: &Step, resolve: &dyn Fn(&Term) -> Option<&'c Function>) -> Vec<Step> {
        let text = self.source.spelling().flat(&assertion.term);
        let expects_refusal = ["Throw", "throws", "rejects", "Raises"].iter().any(|word| text.contains(word));
        let changes = |call: &&Term| {
            let is_reading = |function: &Function| {
                let verb = proviso_words::words(function.name()).into_iter().next().unwrap_or_default();
                ["get", "is", "has", "to", "size"].contains(&verb.as_str())
                    || function.listing.source.lines().count() <= 3
            };
            resolve(call).is_some_and(|it| it.receiver.is_some() && !is_reading(it))
                && call.root().is_some_and(|it| self.declares(it))
        };
        let call = assertion.term.all().find(changes).filter(|_| !expects_refusal).cloned();
        let call = call.map(|call| if text.contains("await ") { call.between("await ", "") } else { call });
        Vec::from_iter(call.map(|call| Step { is_shared: assertion.is_shared, ..Step::value(None, call) }))
    }

    fn declares(&self, name: &str) -> bool {
        name == "self" || self.steps.iter().any(|(_, step)| step.names.iter().any(|own| own == name)) && name != "err"
    }

    /// The longest chains of members, and of calls that take nothing, that start from one of the test's variables.
    fn subjects(&self, term: &Term) -> Vec<String> {
        fn is_chain(term: &Term) -> bool {
            matches!(term.form, Form::Name(_))
                || matches!(term.form, Form::Member(_) | Form::Call)
                    && term.parts.len() == 1
                    && is_chain(&term.parts[0])
        }
        match &term.form {
            _ if is_chain(term) => {
                let is_own = term.root().is_some_and(|it| self.declares(it) && *term != Term::name("self"));
                let is_constant = self.steps.iter().any(|(_, it)| {
                    it.term.parts.is_empty()
                        && matches!(it.term.form, Form::Number(_) | Form::Text(_))
                        && it.names.iter().any(|it| *term == Term::name(it))
                }) && !self.steps.iter().any(|(_, it)| it.is_statement);
                Vec::from_iter((is_own && !is_constant).then(|| self.source.spelling().flat(term)))
            }
            Form::Call if matches!(term.parts[0].form, Form::Member(_)) => {
                term.parts[0].parts.iter().chain(&term.parts[1..]).flat_map(|it| self.subjects(it)).collect()
            }
            Form::Alias(_) | Form::Rows => self.subjects(&term.parts[0]),
            _ => term.parts.iter().flat_map(|it| self.subjects(it)).collect(),
        }
    }
}

/// Of the functions that have the call's name, the one whose class or package the test names nearest to it.
pub(crate) fn resolve<'c>(
    functions: &ByName<'c>,
    source: &TestSource,
    script: &[Step],
    call: &Term,
) -> Option<&'c Function> {
    let callee = call.parts.first().filter(|_| call.form == Form::Call)?;
    let root = callee.root().filter(|_| !matches!(callee.form, Form::Name(_)));
    let maker = script.iter().rfind(|step| step.names.iter().any(|name| Some(name.as_str()) == root));
    let near = format!(
        "{} {}",
        source.spelling().flat(callee),
        maker.map(|it| source.spelling().step(it)).unwrap_or_default()
    );
    let folder = |path: &str| path.rsplit_once('/').map_or(String::new(), |(folder, _)| folder.into());
    let fit = |function: &&'c Function| {
        let owner = words_of(function.id.owner_and_name().0).last().unwrap_or_default();
        let given = call.parts.len() - 1;
        let takes = function.variadic
            || (function.parameters.len() - function.optional..=function.parameters.len()).contains(&given);
        let is_here = folder(&function.listing.file) == folder(&source.path);
        let is_named = words_of(&near).any(|word| word.eq_ignore_ascii_case(owner));
        let is_member = matches!(callee.form, Form::Member(_));
        // `Other.name(…)` is no call of it, whatever the name.
        let is_foreign = is_member
            && matches!(callee.parts[0].form, Form::Name(_))
            && maker.is_none()
            && !is_named
            && function.receiver.is_none();
        let is_known = is_named
            || is_here
            || !is_member
            || root.is_some_and(|it| maker.is_some() || !it.starts_with(char::is_uppercase));
        let is_possible = takes && !is_foreign && is_known && (is_member || function.receiver.is_none());
        is_possible.then_some((
            is_named,
            is_here,
            words_of(source.text()).contains(&owner),
            source.path.contains(owner),
        ))
    };
    let namesakes = functions.get(callee.last_name()?)?.iter().rev();
    namesakes
        .filter_map(|function| Some((fit(function)?, *function)))
        .max_by_key(|(fit, _)| *fit)
        .map(|(_, function)| function)
}

/// How likely a function is to be the one under test: by the test's name, by its file's, and by how much it does.
fn weight(index: &CodeIndex, source: &TestSource, test: &ExistingTest, function: &Function) -> usize {
    let (title, own) = (stems(&test.name), stems(function.name()));
    let shared = own.iter().filter(|stem| title.iter().any(|it| akin(it, stem))).count();
    let lines: usize = index.reach(function, 1).iter().map(|it| it.listing.source.lines().count()).sum();
    let stem_of = |path: &str| stems(path.rsplit('/').next().unwrap_or(path).split('.').next().unwrap_or(path));
    let is_tested_here = stem_of(&function.listing.file).iter().all(|it| stem_of(&source.path).contains(it));
    let is_trivial = lines <= 3;
    (if is_trivial { 2 } else { 8 }) * shared * 2 / own.len().max(1) + lines.min(12) + 3 * usize::from(is_tested_here)
}
