//! How one language spells the parts of a test. The [`Writer`] decides which parts there are, and in what order.

use proviso_domain::{CodeType, CodeValue, Symbol};
use proviso_plans::typed::{LocalId, Loop, Operator, Value};

use super::{Check, Class, Form, Member, Routine, Setting, Test, Writer};

/// A value that is already spelled, with its type.
pub type Spelled<'s> = (&'s str, &'s CodeType);

#[derive(Default)]
pub struct Signature {
    pub parameters: Vec<(String, CodeType)>,
    pub result: Option<CodeType>,
    pub is_async: bool,
}

/// A driver, a fake's method or a thread.
pub struct Closure {
    pub name: String,
    pub signature: Signature,
    pub body: String,
}

pub trait Dialect {
    /// Blocks are in braces, and statements end with a semicolon.
    fn has_braces(&self) -> bool {
        true
    }

    fn indent(&self) -> &'static str;

    /// Words that no variable or import may take.
    fn keywords(&self) -> &'static str;

    /// What tests share, each after a line `## name`. A file gets those that it names.
    fn helpers(&self) -> &'static str;

    /// Standard names, each with its module. A file imports those that it names.
    fn standard(&self) -> &'static [(&'static str, &'static str)];

    fn variable(&self, name: &str) -> String;

    /// Whether drivers and threads are coroutines.
    fn awaits(&self) -> bool {
        false
    }

    /// Whether `empty` is null for a type that does not say it is optional.
    fn is_nullable(&self, _: Form) -> bool {
        false
    }

    fn null(&self, w: &mut Writer, ty: &CodeType) -> String;

    fn literal(&self, w: &mut Writer, value: &CodeValue, ty: &CodeType) -> String;

    fn list(&self, w: &mut Writer, items: Vec<String>, ty: &CodeType) -> String;

    fn map(&self, w: &mut Writer, entries: Vec<(String, String)>, ty: &CodeType) -> String;

    fn record(&self, w: &mut Writer, fields: Vec<(String, String)>, ty: &CodeType) -> String;

    /// The value of a member that a plan leaves out, if it must be given one.
    fn omitted(&self, w: &mut Writer, member: &Member, ty: &CodeType) -> Option<String> {
        let is_needed = !member.has_default && member.setting == Setting::Constructor;
        is_needed.then(|| if member.is_checked { w.plausible(&member.name, ty) } else { w.filler(ty) })
    }

    fn construct(&self, w: &mut Writer, symbol: &Symbol, class: &Class, values: Vec<(&Member, String)>) -> String;

    /// A copy of an object that cannot be changed, with another value for one member.
    fn replaced(&self, w: &mut Writer, owner: Spelled, name: &str, value: String) -> String;

    fn field(&self, w: &mut Writer, owner: Spelled, name: &str) -> String;

    fn convert(&self, w: &mut Writer, value: Spelled, to: &CodeType) -> String;

    fn binary(&self, w: &mut Writer, left: Spelled, operator: Operator, right: Spelled) -> String;

    fn is_null(&self, w: &mut Writer, value: Spelled, is: bool) -> String;

    /// Items, comprehensions, lengths, optional values, errors, negation and choices.
    fn expression(&self, w: &mut Writer, value: &Value) -> String;

    /// An argument that is `None` is left to its default.
    fn call(
        &self,
        w: &mut Writer,
        callee: Spelled,
        routine: Option<&Routine>,
        arguments: Vec<Option<String>>,
    ) -> String;

    /// A list as any number of arguments.
    fn spread(&self, w: &mut Writer, list: Spelled) -> String;

    /// Hands a call, unmade, to one of the helpers `must`, `attempt` and `refusal`.
    fn guarded(&self, w: &mut Writer, helper: &str, call: &str, has_result: bool) -> String;

    /// Of what `attempt` gave: whether the call was accepted, and its result.
    fn attempted(&self, name: &str) -> [String; 2] {
        [0, 1].map(|at| format!("{name}[{at}]"))
    }

    fn fake(&self, w: &mut Writer, ty: &CodeType, methods: Vec<Closure>) -> String;

    fn function(&self, w: &mut Writer, closure: Closure) -> String;

    /// What opens a closure that changes these variables from outside it.
    fn capture(&self, _: &[String]) -> Option<String> {
        None
    }

    fn declare(&self, w: &mut Writer, name: &str, ty: &CodeType, value: String, is_changed: bool) -> String;

    /// What keeps a compiler or a linter from refusing a variable that nothing reads.
    fn keep(&self, _name: &str) -> Option<String> {
        None
    }

    /// Whether a variable that closures see can only be changed through a box, with `get` and `set`.
    fn boxes(&self) -> bool {
        false
    }

    /// A statement that gives a field or an item a value, or with none deletes it.
    fn store(&self, w: &mut Writer, place: &Value, value: Option<String>) -> String;

    /// The loop's head, and the variables that its body must declare first.
    fn turns(&self, w: &mut Writer, turns: &Loop) -> (String, Vec<(LocalId, String)>);

    fn throw(&self, error: &str) -> String {
        format!("throw {error}")
    }

    fn driver(&self, w: &mut Writer, driver: Closure) -> String;

    /// Reads a value of the type from `text`, as a probe is sent it.
    fn parse(&self, w: &mut Writer, text: &str, ty: &CodeType) -> String;

    /// A module that lets the worker call the driver. Its arguments come from `given`.
    fn probe(&self, w: &mut Writer, driver: &str, call: &str, result: Option<&CodeType>) -> String;

    /// The next of the texts in `given`.
    fn next_given(&self) -> &'static str;

    fn check(&self, w: &mut Writer, check: Check) -> String;

    /// A test's name as its runner prints it. `copy` counts from 1, and tells namesakes apart.
    fn test_name(&self, title: &str, label: &str, copy: usize) -> String;

    /// Each suite has its title, its driver and its tests.
    fn file(&self, w: &mut Writer, about: &str, suites: &[(String, String, Vec<Test>)]) -> String;
}
