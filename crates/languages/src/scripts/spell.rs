//! Writes a script's terms as source text.

use itertools::Itertools;
use proviso_plans::script::{Form, Step, Term, words_of};

const WIDTH: usize = 90;

/// The little in which the languages differ.
pub struct Spelling {
    pub(crate) null: &'static str,
    pub(crate) bools: [&'static str; 2],
    pub(crate) new: &'static str,
    pub(crate) indent: &'static str,
    pub(crate) comment: &'static str,
    /// Ends a statement that is a value.
    pub(crate) end: &'static str,
    /// Whether a list of arguments may end with a comma.
    pub(crate) has_last_comma: bool,
    /// Whether arguments can be given by name. An object is then made by a call, too.
    pub has_named_arguments: bool,
    /// Whether a record may leave out fields.
    pub has_records: bool,
}

pub fn indented(text: &str, margin: &str) -> String {
    text.lines().map(|line| if line.is_empty() { String::new() } else { format!("{margin}{line}") }).join("\n")
}

impl Spelling {
    /// On one line, unless verbatim text has more.
    pub fn flat(&self, term: &Term) -> String {
        self.spell(term, false)
    }

    /// With each argument on a line of its own where they are too long for one.
    pub fn term(&self, term: &Term) -> String {
        self.spell(term, true)
    }

    pub fn step(&self, step: &Step) -> String {
        let end = if step.is_statement || step.term.form == Form::Assertion { "" } else { self.end };
        format!("{}{}{end}", step.head, self.term(&step.term))
    }

    fn spell(&self, term: &Term, may_wrap: bool) -> String {
        let part = |at: usize| self.spell(&term.parts[at], may_wrap);
        let group = |open: &str, items: &[Term], close: &str| self.group(open, items, close, may_wrap);
        let is_named = |it: &Term| matches!(it.form, Form::Named(_));
        match &term.form {
            Form::Null => self.null.into(),
            Form::Bool(value) => self.bools[usize::from(*value)].into(),
            Form::Number(text) | Form::Name(text) => text.clone(),
            Form::Text(text) => crate::common::literal_text(text),
            Form::Member(name) if is_identifier(name) => format!("{}.{name}", self.operand(&term.parts[0], may_wrap)),
            Form::Member(place) => format!("{}[{place}]", self.operand(&term.parts[0], may_wrap)),
            Form::Call => group(&format!("{}(", self.operand(&term.parts[0], may_wrap)), &term.parts[1..], ")"),
            Form::New => group(&format!("{}{}(", self.new, part(0)), &term.parts[1..], ")"),
            Form::Named(name) if self.has_named_arguments => format!("{name}={}", part(0)),
            Form::Named(name) if !is_identifier(name) => format!("{}: {}", crate::common::literal_text(name), part(0)),
            Form::Named(name) if self.end == ";" && term.parts[0] == Term::name(name) => name.clone(),
            Form::Named(name) => format!("{name}: {}", part(0)),
            Form::Entry => format!("{}: {}", part(0), part(1)),
            Form::List(open, _) if open == "(" && term.parts.len() == 1 => format!("({},)", part(0)),
            Form::List(open, close) => group(open, &term.parts, close),
            Form::Record(_) if self.has_named_arguments && term.parts.iter().any(is_named) => {
                group("SimpleNamespace(", &term.parts, ")")
            }
            Form::Record(_) if self.end == ";" && !term.parts.is_empty() => group("{ ", &term.parts, " }"),
            Form::Record(ty) => group(&format!("{ty}{{"), &term.parts, "}"),
            Form::Callback(_) if self.has_named_arguments => format!("lambda *_, **__: {}", part(0)),
            Form::Callback(count) => {
                let parameters = ('a'..='h').take(*count).map(|letter| format!("_{letter}")).join(", ");
                format!("({parameters}) => {}", self.operand_if(term.parts[0].form == Form::record(), part(0)))
            }
            Form::Alias(_) | Form::Rows | Form::Assertion => part(0),
            Form::Verbatim(pieces) => {
                let mut text = pieces[0].clone();
                for (at, piece) in pieces[1..].iter().enumerate() {
                    let line = text.rsplit('\n').next().unwrap_or_default();
                    let margin = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
                    // A nested statement's own lines are indented already.
                    let is_nested = term.parts[at].form == Form::Assertion;
                    text += &if is_nested { part(at) } else { part(at).replace('\n', &margin) };
                    text += piece;
                }
                text
            }
        }
    }

    /// In brackets, if a dot or a call could not follow it.
    fn operand(&self, term: &Term, may_wrap: bool) -> String {
        let text = self.spell(term, may_wrap);
        let is_loose = matches!(term.form, Form::Number(_) | Form::Callback(_)) || text.starts_with(['&', '{']);
        self.operand_if(is_loose, text)
    }

    fn operand_if(&self, is_loose: bool, text: String) -> String {
        if is_loose { format!("({text})") } else { text }
    }

    fn group(&self, open: &str, items: &[Term], close: &str, may_wrap: bool) -> String {
        let items = items.iter().map(|item| self.spell(item, may_wrap)).collect_vec();
        let flat = format!("{open}{}{close}", items.join(", "));
        // A marker often stands for nothing, or for less than its name.
        let markers: usize = flat.split('«').skip(1).filter_map(|it| it.find('»')).map(|length| length + 2).sum();
        let width = flat.len() - open.rfind('\n').unwrap_or(0) - markers.min(flat.len() - open.len());
        // A last argument that is an object or a function keeps its own lines.
        let hugs = items.split_last().is_some_and(|(last, rest)| {
            last.contains('\n') && last.ends_with('}') && rest.iter().all(|it| !it.contains('\n')) && close == ")"
        });
        if !may_wrap || items.is_empty() || hugs || width <= WIDTH && items.iter().all(|it| !it.contains('\n')) {
            return flat;
        }
        let lines = indented(&items.join(",\n"), self.indent);
        format!("{}\n{lines}{}\n{}", open.trim_end(), if self.has_last_comma { "," } else { "" }, close.trim_start())
    }
}

fn is_identifier(name: &str) -> bool {
    words_of(name).eq([name.trim_start_matches('#')]) && !name.starts_with(char::is_numeric)
}
