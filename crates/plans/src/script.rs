//! A call plan that is read from a test, or bred by search. Tests use helpers, fakes and libraries that the index does
//! not hold, so nothing here has a type: the language's own compiler or runtime is the judge.

use std::collections::HashMap;

pub type Script = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The variables that it sets.
    pub names: Vec<String>,
    /// What stood before the value, such as `const total = `.
    pub head: String,
    pub term: Term,
    /// The term is a whole statement, and not a value.
    pub is_statement: bool,
    /// It comes from a hook, a fixture or a field, which the runner carries out before the test.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub form: Form,
    pub parts: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Null,
    Bool(bool),
    /// As it is written.
    Number(String),
    Text(String),
    Name(String),
    /// Of its one part.
    Member(String),
    /// The callee, and then the arguments.
    Call,
    /// The same for a constructor.
    New,
    /// An argument or a field that is given by its name.
    Named(String),
    /// A key and its value.
    Entry,
    /// With its brackets as they are written.
    List(String, String),
    /// With its type as it is written, if the language writes one.
    Record(String),
    /// A function of this many parameters that returns its part.
    Callback(usize),
    /// The use of a helper or a constant, and what that stands for in terms of these parameters.
    Alias(Vec<String>),
    /// The same place in each row of a table. The first is the one in use.
    Rows,
    /// Round a statement that checks something.
    Assertion,
    /// Source text that is not modelled, with a part between each two pieces.
    Verbatim(Vec<String>),
}

/// The way from a term to one inside it.
pub type Route = Vec<usize>;

impl Step {
    pub fn value(name: Option<String>, term: Term) -> Self {
        Self { names: Vec::from_iter(name), head: String::new(), term, is_statement: false, is_shared: false }
    }

    pub fn statement(term: Term) -> Self {
        Self { is_statement: true, ..Self::value(None, term) }
    }

    pub fn is_assertion(&self) -> bool {
        self.term.form == Form::Assertion
    }
}

impl From<Form> for Term {
    fn from(form: Form) -> Self {
        Self { form, parts: Vec::new() }
    }
}

impl Form {
    pub fn of(self, parts: impl IntoIterator<Item = Term>) -> Term {
        Term { form: self, parts: Vec::from_iter(parts) }
    }

    pub fn list() -> Self {
        Self::List("[".into(), "]".into())
    }

    pub fn record() -> Self {
        Self::Record(String::new())
    }
}

impl Term {
    pub fn name(name: impl Into<String>) -> Self {
        Form::Name(name.into()).into()
    }

    pub fn text(text: impl Into<String>) -> Self {
        Form::Text(text.into()).into()
    }

    pub fn number(number: impl ToString) -> Self {
        Form::Number(number.to_string()).into()
    }

    pub fn source(text: impl Into<String>) -> Self {
        Form::Verbatim(vec![text.into()]).into()
    }

    pub fn member(self, name: impl Into<String>) -> Self {
        Form::Member(name.into()).of([self])
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Form::Named(name.into()).of([self])
    }

    pub fn call(self, arguments: impl IntoIterator<Item = Self>) -> Self {
        Form::Call.of([self].into_iter().chain(arguments))
    }

    pub fn between(self, before: &str, after: &str) -> Self {
        Form::Verbatim(vec![before.into(), after.into()]).of([self])
    }

    pub fn is_call(&self) -> bool {
        matches!(self.form, Form::Call | Form::New)
    }

    /// The last word of a name or a member, or of what a call calls.
    pub fn last_name(&self) -> Option<&str> {
        match &self.form {
            Form::Name(name) | Form::Member(name) => Some(name.rsplit('.').next().unwrap_or(name)),
            Form::Call | Form::New | Form::Alias(_) => self.parts[0].last_name(),
            _ => None,
        }
    }

    /// The name that a chain of members and calls starts from.
    pub fn root(&self) -> Option<&str> {
        match &self.form {
            Form::Name(name) => Some(name),
            Form::Member(_) | Form::Call | Form::New | Form::Alias(_) => self.parts[0].root(),
            _ => None,
        }
    }

    /// What is awaited, or else itself.
    pub fn unawaited(&self) -> &Self {
        match &self.form {
            Form::Verbatim(pieces) if pieces.len() == 2 && pieces[0].trim() == "await" => &self.parts[0],
            _ => self,
        }
    }

    /// It and everything in it that is in use, outermost first.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|term| pending.extend(term.live_parts().iter().rev())))
    }

    /// The same, each with the way to it.
    pub fn routes(&self) -> Vec<(Route, &Self)> {
        let (mut found, mut pending) = (Vec::new(), vec![(Route::new(), self)]);
        while let Some((route, term)) = pending.pop() {
            let parts = term.live_parts().iter().enumerate().rev();
            pending.extend(parts.map(|(at, part)| ([&route[..], &[at]].concat(), part)));
            found.push((route, term));
        }
        found
    }

    fn live_parts(&self) -> &[Self] {
        if matches!(self.form, Form::Alias(_) | Form::Rows) { &self.parts[..1] } else { &self.parts }
    }

    pub fn at(&self, route: &[usize]) -> &Self {
        route.iter().fold(self, |term, at| &term.parts[*at])
    }

    pub fn at_mut(&mut self, route: &[usize]) -> &mut Self {
        route.iter().fold(self, |term, at| &mut term.parts[*at])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all().filter_map(|term| if let Form::Name(name) = &term.form { Some(name.as_str()) } else { None })
    }

    /// Changes the innermost first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.parts.iter_mut().for_each(|part| part.rewrite(change));
        change(self);
    }

    pub fn substitute(&mut self, values: &HashMap<String, Self>) {
        self.rewrite(&mut |term| {
            if let Form::Name(name) = &term.form
                && let Some(value) = values.get(name)
            {
                *term = value.clone();
            }
        });
    }

    /// What an alias stands for, with its arguments in place.
    pub fn opened(&self) -> Self {
        let (Form::Alias(parameters), [written, body]) = (&self.form, &self.parts[..]) else { return self.clone() };
        let arguments = written.parts.iter().skip(1).map(|it| it.unnamed().clone());
        let mut body = body.clone();
        body.substitute(&parameters.iter().cloned().zip(arguments).collect());
        body
    }

    pub fn unnamed(&self) -> &Self {
        if let Form::Named(_) = self.form { &self.parts[0] } else { self }
    }

    /// The value of a record's field, or of a call's named argument.
    pub fn field(&self, name: &str) -> Option<&Self> {
        self.parts.iter().find(|part| matches!(&part.form, Form::Named(own) if own == name)).map(Self::unnamed)
    }

    pub fn as_number(&self) -> Option<f64> {
        let Form::Number(written) = &self.form else { return None };
        written.replace('_', "").trim_end_matches(['L', 'l', 'f', 'F', 'd', 'D']).parse().ok()
    }
}

/// The identifiers in source text.
pub fn words_of(source: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    source.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty())
}
