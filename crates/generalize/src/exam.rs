//! Sets the exam: each assertion of the initial test, beside wrong ones that build and then fail.

use itertools::Itertools;
use proviso_domain::Shape;
use proviso_languages::{Body, LanguageError};
use proviso_plans::script::{Form, Step, Term};
use proviso_plans::template::{Exam, Question};

use crate::{Lab, Origin};

const MAX_WRONG: usize = 10;
const MAX_QUESTIONS: usize = 5;
const OPPOSITES: [(&str, &str); 9] = [
    ("assertTrue", "assertFalse"),
    ("assertEquals", "assertNotEquals"),
    ("assertEqual(", "assertNotEqual("),
    ("assertNull", "assertNotNull"),
    ("assertThrows(", "assertDoesNotThrow("),
    (").to", ").not.to"),
    (" == ", " != "),
    (" is None", " is not None"),
    ("!errors.Is", "errors.Is"),
];

impl Lab<'_> {
    /// One for each test. A test with no assertion gets no question.
    pub fn set_exams(&mut self, origins: &[&Origin<'_>]) -> Result<Vec<Exam>, LanguageError> {
        let mut papers = Vec::new();
        for origin in origins {
            let steps = origin.test().script.iter().filter(|it| !it.is_shared).collect_vec();
            let lines = steps.iter().map(|it| origin.source.spelling().step(it)).collect_vec();
            let mut altered = |at: usize, text: &String| {
                let steps = [&lines[..at], std::slice::from_ref(text), &lines[at + 1..]].concat();
                (text.clone(), self.entry(origin, Body::Steps(steps)))
            };
            let asked = steps.iter().positions(|it| it.is_assertion()).take(MAX_QUESTIONS);
            let options =
                |at: usize| [lines[at].clone()].into_iter().chain(wrong_oracles(origin, steps[at])).collect_vec();
            let questions =
                asked.map(|at| (at, options(at).iter().map(|text| altered(at, text)).collect_vec())).collect_vec();
            papers.push((steps, lines, questions));
        }
        let entries = papers
            .iter()
            .flat_map(|(.., questions)| questions)
            .flat_map(|(_, options)| options)
            .map(|(_, it)| it.clone());
        let ran = self.run(&entries.collect_vec())?;
        let exams = papers.into_iter().map(|(steps, mut lines, questions)| {
            // No assertion is shown, since one can give another away.
            steps.iter().positions(|it| it.is_assertion()).for_each(|at| lines[at] = "«an assertion»".into());
            let mut exam = Exam::default();
            for (at, options) in questions {
                let verdicts = options.into_iter().map(|(text, it)| (ran.passed(&it.sketch.name), text)).collect_vec();
                let wrong = verdicts
                    .iter()
                    .filter(|(passed, _)| *passed == Some(false))
                    .map(|(_, text)| text.clone())
                    .take(MAX_WRONG);
                let mut options = wrong.collect_vec();
                if verdicts[0].0 == Some(true) && !options.is_empty() {
                    options.push(verdicts[0].1.clone());
                    options.sort_by_key(|text| proviso_domain::digest([text]));
                    let right = options.iter().position(|it| *it == verdicts[0].1).expect("it was added");
                    exam.questions.push(Question { options, right });
                    lines[at] = format!("«question {}»", exam.questions.len());
                }
            }
            Exam { test: lines.join("\n"), ..exam }
        });
        Ok(exams.collect())
    }
}

/// Each value's first alteration, then each one's second, and so on. Some will turn out to pass.
fn wrong_oracles(origin: &Origin<'_>, assertion: &Step) -> Vec<String> {
    let spelling = origin.source.spelling();
    let own = spelling.step(assertion);
    let opposites =
        OPPOSITES.iter().flat_map(|(a, b)| [own.replacen(a, b, 1), own.replacen(b, a, 1)]).filter(|it| *it != own);
    let altered = assertion.term.routes().into_iter().flat_map(|(route, term)| {
        let with = |(place, other): (usize, Term)| {
            let mut step = assertion.clone();
            *step.term.at_mut(&route) = other;
            (place, spelling.step(&step))
        };
        alterations(origin, term).into_iter().enumerate().map(with).collect_vec()
    });
    opposites
        .take(2)
        .chain(altered.sorted_by_key(|(place, _)| *place).map(|(_, text)| text))
        .unique()
        .take(2 * MAX_WRONG)
        .collect()
}

fn alterations(origin: &Origin<'_>, term: &Term) -> Vec<Term> {
    let numbers = |written: &str| crate::values::Landmarks::default().numbers(written).into_iter();
    let fellows = |member: &str| {
        let enumerations = origin
            .index
            .types
            .values()
            .filter_map(|it| if let Shape::Enum(members) = &it.shape { Some(members) } else { None });
        let own = enumerations.filter(|members| members.iter().any(|it| it == member));
        own.flatten().filter(|it| *it != member).take(4).cloned().collect_vec().into_iter()
    };
    match &term.form {
        Form::Bool(value) => vec![Form::Bool(!value).into()],
        Form::Number(written) => numbers(written).map(Term::number).collect(),
        // What has a `%` is the assertion's message.
        Form::Text(text) if text.contains('%') => Vec::new(),
        Form::Text(text) if text.parse::<f64>().is_ok() => numbers(text).map(Term::text).collect(),
        Form::Text(text) => {
            fellows(text).chain([text.to_uppercase(), String::new()]).filter(|it| it != text).map(Term::text).collect()
        }
        Form::Name(name) => fellows(name).map(Term::name).collect(),
        Form::Member(name) => fellows(name).map(|it| term.parts[0].clone().member(it)).collect(),
        Form::List(..) if !term.parts.is_empty() => vec![term.form.clone().of(term.parts[1..].to_vec())],
        _ => Vec::new(),
    }
}
