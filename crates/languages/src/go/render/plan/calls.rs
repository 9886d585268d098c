//! A plan's calls. Go has no expression for one that can be refused, so that becomes statements.

use itertools::Itertools;
use proviso_domain::CodeType;
use proviso_plans::typed::{Call, Callee, Kind, LocalId, Refusal, Step, Value};

use super::values::{Code, Level};
use super::{Guard, Writer, Written, type_name};
use crate::go::render::literal::Place;

impl Writer<'_> {
    /// The call, if the step only hands on just what it returns.
    pub(super) fn whole_result<'s>(&self, step: &'s Step) -> Option<&'s Call> {
        let call = match step {
            Step::Call(call, kept) if kept.is_empty() && call.gives().is_empty() => call,
            Step::Return(values) => match &values[..] {
                [Value { kind: Kind::Call(call), .. }] => &**call,
                _ => return None,
            },
            _ => return None,
        };
        let is_handed_on = !call.can_refuse() || call.refusal == Refusal::Ends;
        (call.results == self.results && is_handed_on && !self.stands_apart(call)).then_some(call)
    }

    /// Whether the lock keeps the call from being part of a larger statement.
    fn stands_apart(&self, call: &Call) -> bool {
        self.guard == Guard::Wanted || self.guard == Guard::Held && call.reenters
    }

    pub(super) fn needs_statements(&self, call: &Call) -> bool {
        self.stands_apart(call) || call.results.len() != 1 || call.can_refuse() && call.refusal != Refusal::Kept
    }

    pub(super) fn invocation(&mut self, call: &Call) -> Written {
        let callee = match &call.callee {
            Callee::Function(function) => self.code(function, Place::Untyped)?.at_least(Level::Primary),
            Callee::Method(owner, name) => {
                format!("{}.{name}", self.receiver(owner, type_name(&owner.ty).unwrap_or("receiver"))?)
            }
        };
        let arguments = self.arguments(call.arguments.iter().zip(call.parameters.iter().map(Some)))?.join(", ");
        Ok(format!("{callee}({arguments}{})", if call.spreads { "..." } else { "" }))
    }

    pub(super) fn call_value(&mut self, call: &Call) -> Written<Code> {
        let text = self.invocation(call)?;
        if !self.needs_statements(call) {
            let is_kept = call.refusal == Refusal::Kept;
            return Ok(if is_kept { Code::new(Level::Comparison, format!("{text} == nil")) } else { text.into() });
        }
        let name = self.fresh(if call.refusal == Refusal::Kept { "accepted" } else { "result" });
        self.keep(call, &text, vec![Some(name.clone())]);
        Ok(name.into())
    }

    pub(super) fn call_step(&mut self, call: &Call, kept: &[Option<LocalId>]) -> Written<()> {
        let text = self.invocation(call)?;
        let names = kept.iter().map(|id| self.name(*id)).collect();
        self.keep(call, &text, names);
        Ok(())
    }

    /// Makes the call, and gives these names to what it gives.
    fn keep(&mut self, call: &Call, text: &str, names: Vec<Option<String>>) {
        let mut names = names.into_iter();
        let accepted = if call.refusal == Refusal::Kept { names.next().flatten() } else { None };
        let error = match (call.refusal, &accepted) {
            (Refusal::Kept, None) => "_".into(),
            (Refusal::Kept, Some(accepted)) if call.results.len() == 1 => {
                return self.push(self.released(call, format!("{accepted} := {text} == nil")));
            }
            (Refusal::Kept, Some(_)) => self.fresh("refusal"),
            _ if call.can_refuse() && self.guard == Guard::Held && call.reenters => self.fresh("refusal"),
            _ => "err".into(),
        };
        let error_at = call.results.iter().rposition(|ty| *ty == CodeType::Error);
        let target = |(at, ty): (usize, &CodeType)| match ty {
            CodeType::Error => (error_at == Some(at)).then(|| error.clone()),
            _ => names.next().flatten(),
        };
        let targets = call.results.iter().enumerate().map(target).map(|it| it.unwrap_or("_".into())).collect_vec();
        let assignment = match targets.join(", ") {
            _ if targets.is_empty() => text.to_owned(),
            blanks if targets.iter().all(|target| target == "_") => format!("{blanks} = {text}"),
            targets => format!("{targets} := {text}"),
        };
        let assignment = self.released(call, assignment);
        let refusal = match call.refusal {
            Refusal::Ends => self.returning(Vec::new(), Some(&error)),
            _ => format!("panic({error})"),
        };
        self.push(match (error_at, call.refusal, accepted) {
            (_, _, Some(accepted)) => format!("{assignment}\n{accepted} := {error} == nil"),
            (None, ..) | (_, Refusal::Kept, _) => assignment,
            _ if targets.iter().all(|target| target == "_" || target == "err") => {
                format!("if {assignment}; err != nil {{\n\t{refusal}\n}}")
            }
            _ => format!("{assignment}\nif {error} != nil {{\n\t{refusal}\n}}"),
        });
    }

    fn released(&self, call: &Call, statement: String) -> String {
        if call.reenters { self.unlocked(statement) } else { statement }
    }

    /// A statement for which a fake lets go of the lock.
    pub(super) fn unlocked(&self, statement: String) -> String {
        if self.guard == Guard::Held { format!("{0}.Unlock()\n{statement}\n{0}.Lock()", self.lock) } else { statement }
    }
}
