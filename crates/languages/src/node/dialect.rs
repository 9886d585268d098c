//! Spells a call plan in TypeScript or JavaScript. A duration is a number of milliseconds.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Decimal, Symbol};
use proviso_plans::typed::{Each, Kind, LocalId, Loop, Operator, Value};

use super::package::Runner;
use super::testing;
use crate::common::{
    self, Check, Class, Closure, Dialect, Form, Holder, Making, Member, Routine, Setting, Spelled, Test, Writer,
    applied, grouped, literal_text, words_in,
};
use crate::text::{camel_case, in_largest_unit};

#[derive(Clone, Copy)]
pub struct NodeDialect {
    pub runner: Runner,
    pub is_typed: bool,
    /// It uses `import`, and not `require`.
    pub is_module: bool,
    /// What the repository's own imports of TypeScript files end with.
    pub extension: &'static str,
}

impl NodeDialect {
    /// A type that a test cannot name is `any`.
    fn type_name(&self, w: &mut Writer, ty: &CodeType) -> String {
        if let (CodeType::Named(symbol), false) =
            (ty, w.catalog.form(ty).is_plain() && !matches!(w.catalog.form(ty), Form::Enum(..) | Form::Texts(_)))
            && let Some(home) = w.catalog.homes.get(symbol)
        {
            return w.import(home, false);
        }
        match w.catalog.form(ty) {
            Form::Bool => "boolean".into(),
            Form::Whole("bigint") => "bigint".into(),
            Form::Whole(_) | Form::Real(_) | Form::Duration => "number".into(),
            Form::Text => "string".into(),
            Form::Instant => "Date".into(),
            Form::Texts(texts) => texts.iter().map(|it| literal_text(it)).join(" | "),
            Form::List(item, Holder::Set) => format!("Set<{}>", self.type_name(w, item)),
            Form::List(item, _) => format!("{}[]", grouped(&self.type_name(w, item))),
            Form::Map(_, item, Holder::Plain) => format!("Record<string, {}>", self.type_name(w, item)),
            Form::Optional(target) => format!("{} | undefined", self.type_name(w, target)),
            Form::Record(fields) => format!(
                "{{ {} }}",
                fields.iter().map(|it| format!("{}: {}", it.name, self.type_name(w, &it.ty))).join("; ")
            ),
            Form::Records(fields) => format!("{}[]", self.type_name(w, &CodeType::Record(fields.into()))),
            _ => "any".into(),
        }
    }

    fn typed(&self, w: &mut Writer, name: &str, ty: &CodeType) -> String {
        if self.is_typed { format!("{name}: {}", self.type_name(w, ty)) } else { name.into() }
    }

    /// A plan's texts are wider than the unions that the code has for them.
    fn loosened(&self, text: String, ty: &CodeType) -> String {
        if self.is_typed && *ty == CodeType::Text && !text.starts_with('"') {
            format!("{} as any", grouped(&text))
        } else {
            text
        }
    }

    /// Without the parameters at the end that it does not use, and with `_` before the others.
    fn head(&self, w: &mut Writer, closure: &Closure, name: &str) -> String {
        let used = words_in(&closure.body);
        let count = closure.signature.parameters.iter().rposition(|it| used.contains(&it.0)).map_or(0, |last| last + 1);
        let parameters = closure.signature.parameters[..count].iter().map(|(name, _)| match used.contains(name) {
            true => self.typed(w, name, &CodeType::Error),
            false => self.typed(w, &format!("_{name}"), &CodeType::Error),
        });
        format!("{}{name}({})", if closure.signature.is_async { "async " } else { "" }, { parameters }.join(", "))
    }

    /// Each turn as `[key, item]` if it has a key, and the pattern that takes that apart.
    fn sequence(&self, w: &mut Writer, Loop { key, item, over }: &Loop) -> (String, String) {
        let text = w.operand(over);
        let [key_name, item] = [key, item]
            .map(|id| id.filter(|id| w.locals[*id].1.is_read).map_or(String::new(), |id| w.locals[id].0.clone()));
        let (pair, lone) = (format!("[{key_name}, {item}]"), if item.is_empty() { "_".into() } else { item });
        match w.catalog.form(&over.ty) {
            Form::Map(.., holder) => {
                let entries =
                    if holder == Holder::Keyed { format!("[...{text}]") } else { format!("Object.entries({text})") };
                (format!("{entries}.sort(([a], [b]) => (a < b ? -1 : 1))"), pair)
            }
            Form::Whole(_) => (format!("[...Array({text}).keys()]"), lone),
            _ if key.is_some() => (format!("[...[...{text}].entries()]"), pair),
            Form::List(_, Holder::Set) => (format!("[...{text}]"), lone),
            _ => (text, lone),
        }
    }

    fn mapped(&self, w: &mut Writer, Each { turns, filter, item }: &Each) -> String {
        let (list, pattern) = self.sequence(w, turns);
        let filter = filter
            .as_ref()
            .map(|filter| format!(".filter(({pattern}) => {})", w.without_awaiting(filter)))
            .unwrap_or_default();
        match w.without_awaiting(item) {
            same if same == pattern => format!("{list}{filter}"),
            made => {
                let result = if self.is_typed && made.starts_with('{') {
                    format!(": {}", self.type_name(w, &item.ty))
                } else {
                    String::new()
                };
                format!(
                    "{list}{filter}.map(({pattern}){result} => {})",
                    if made.starts_with('{') { format!("({made})") } else { made }
                )
            }
        }
    }

    fn held(&self, w: &Writer, plain: String, ty: &CodeType) -> String {
        match w.catalog.form(ty) {
            Form::List(_, Holder::Set) => format!("new Set({plain})"),
            Form::Map(.., Holder::Keyed) => format!("new Map(Object.entries({plain}))"),
            _ => plain,
        }
    }

    fn object(&self, fields: impl Iterator<Item = (String, String)>) -> String {
        let is_name = |key: &str| key.starts_with('[') || key.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
        let fields = fields.map(|(key, text)| match () {
            () if key == text => key,
            () => format!("{}: {text}", if is_name(&key) { key } else { literal_text(&key) }),
        });
        Some(fields.collect_vec())
            .filter(|it| !it.is_empty())
            .map_or("{}".into(), |fields| applied(self, "{ ", &fields, " }"))
    }
}

impl Dialect for NodeDialect {
    fn indent(&self) -> &'static str {
        "  "
    }

    fn keywords(&self) -> &'static str {
        "arguments await break case catch class const continue debugger default delete do else enum eval export extends false \
         finally for function if implements import in instanceof interface let new null package private protected public return \
         static super switch this throw true try typeof undefined var void while with yield given probe module exports require \
         Date Error Map Set Math Number Object Array String JSON Promise a b"
    }

    fn helpers(&self) -> &'static str {
        include_str!("helpers.txt")
    }

    fn standard(&self) -> &'static [(&'static str, &'static str)] {
        self.runner.imports()
    }

    fn variable(&self, name: &str) -> String {
        camel_case(name)
    }

    fn awaits(&self) -> bool {
        true
    }

    fn null(&self, w: &mut Writer, ty: &CodeType) -> String {
        if self.is_typed && !matches!(w.catalog.form(ty), Form::Optional(_)) { "undefined as any" } else { "undefined" }
            .into()
    }

    fn literal(&self, w: &mut Writer, value: &CodeValue, ty: &CodeType) -> String {
        match value {
            CodeValue::Bool(value) => value.to_string(),
            CodeValue::Number(number) => format!(
                "{}{}",
                number.normalize(),
                if let Form::Whole("bigint") = w.catalog.form(ty) { "n" } else { "" }
            ),
            CodeValue::Text(text) | CodeValue::Member(text) => literal_text(text),
            CodeValue::Instant(instant) => format!("new Date(\"{instant}Z\")"),
            CodeValue::Seconds(seconds) if seconds.is_zero() => "0".into(),
            CodeValue::Seconds(seconds) => match in_largest_unit(*seconds) {
                (count, unit) if count == Decimal::ONE => unit.trim_end_matches('s').to_uppercase(),
                (count, unit) => format!("{count} * {}", unit.trim_end_matches('s').to_uppercase()),
            },
            CodeValue::Records(_) => w.cannot("give a list here"),
        }
    }

    fn list(&self, w: &mut Writer, items: Vec<String>, ty: &CodeType) -> String {
        self.held(w, applied(self, "[", &items, "]"), ty)
    }

    fn map(&self, w: &mut Writer, entries: Vec<(String, String)>, ty: &CodeType) -> String {
        self.held(w, self.object(entries.into_iter().map(|(key, item)| (format!("[{key}]"), item))), ty)
    }

    fn record(&self, _: &mut Writer, fields: Vec<(String, String)>, _: &CodeType) -> String {
        self.object(fields.into_iter())
    }

    fn construct(&self, w: &mut Writer, symbol: &Symbol, class: &Class, values: Vec<(&Member, String)>) -> String {
        let is_literal = class.kind == common::Kind::Object(Making::Literal);
        let (passed, set): (Vec<_>, Vec<_>) =
            values.into_iter().partition(|(it, _)| it.setting == Setting::Constructor && !is_literal);
        let is_union = |member: &Member| matches!(member.written, common::Written::Texts(_));
        let fields = set.iter().map(|(it, text)| {
            (it.name.clone(), if is_union(it) { self.loosened(text.clone(), &CodeType::Text) } else { text.clone() })
        });
        let fields = self.object(fields);
        if is_literal {
            return fields;
        }
        let parameters = class.members.iter().filter(|it| it.setting == Setting::Constructor);
        let arguments = parameters
            .map(|member| passed.iter().find(|(it, _)| it.name == member.name).map(|(_, text)| text.clone()))
            .collect();
        let callee = format!("new {}", w.global(symbol));
        let made = self.call(w, (&callee, &CodeType::Error), None, arguments);
        if set.is_empty() { made } else { format!("Object.assign({made}, {fields})") }
    }

    fn replaced(&self, _: &mut Writer, (owner, _): Spelled, name: &str, value: String) -> String {
        format!("{{ ...{owner}, {name}: {value} }}")
    }

    fn field(&self, w: &mut Writer, (owner, ty): Spelled, name: &str) -> String {
        format!(
            "{owner}{}.{name}",
            if self.is_typed && matches!(w.catalog.form(ty), Form::Optional(_)) { "!" } else { "" }
        )
    }

    fn convert(&self, w: &mut Writer, (text, from): Spelled, to: &CodeType) -> String {
        match (w.catalog.form(from), w.catalog.form(to)) {
            (Form::Whole("bigint"), Form::Whole("bigint")) => text.into(),
            (Form::Whole("bigint"), _) => format!("Number({text})"),
            (_, Form::Whole("bigint")) => format!("BigInt({text})"),
            (Form::Real(width), Form::Whole(_)) if width != "number" => format!("Math.trunc({text})"),
            (Form::Enum(a, _), Form::Enum(b, _)) if a == b => text.into(),
            (Form::Enum(symbol, _), _) => format!("nameIn({}, {text})", w.global(symbol)),
            (_, Form::Enum(symbol, _)) => format!(
                "{}[{}]",
                w.global(symbol),
                if self.is_typed { format!("{text} as never") } else { text.into() }
            ),
            (_, Form::Texts(_)) => self.loosened(text.into(), &CodeType::Text),
            (Form::List(_, Holder::Set), Form::List(_, Holder::Plain)) => format!("[...{}]", grouped(text)),
            (Form::Map(.., Holder::Keyed), Form::Map(.., Holder::Plain)) => format!("Object.fromEntries({text})"),
            _ => self.held(w, text.into(), to),
        }
    }

    fn binary(&self, w: &mut Writer, (left, a): Spelled, operator: Operator, (right, b): Spelled) -> String {
        let sign = match operator {
            Operator::And => "&&",
            Operator::Or => "||",
            Operator::Equal => "===",
            Operator::Unequal => "!==",
            other => other.sign(),
        };
        match (w.catalog.form(a), operator, w.catalog.form(b)) {
            (Form::Instant, _, Form::Instant) => format!("{left}.getTime() {sign} {right}.getTime()"),
            (Form::Instant, ..) => format!("new Date({left}.getTime() {sign} {right})"),
            (Form::Whole("bigint"), ..) => format!("{left} {sign} {right}"),
            (Form::Whole(_), Operator::Divide, Form::Whole(_)) | (Form::Duration, Operator::Divide, Form::Duration) => {
                format!("Math.trunc({left} / {right})")
            }
            _ => format!("{left} {sign} {right}"),
        }
    }

    fn is_null(&self, _: &mut Writer, (text, _): Spelled, is: bool) -> String {
        format!("{text} {} null", if is { "==" } else { "!=" })
    }

    fn expression(&self, w: &mut Writer, value: &Value) -> String {
        match &value.kind {
            Kind::Item(owner, key) => {
                let (form, text, key) = (w.catalog.form(&owner.ty), w.operand(owner), w.value(key));
                let item = if let Form::Map(.., Holder::Keyed) = form {
                    format!("{text}.get({key})")
                } else {
                    format!("{text}[{key}]")
                };
                match (form, w.catalog.form(&value.ty)) {
                    (Form::Map(..), own) if own.is_plain() || matches!(own, Form::List(..)) => {
                        format!("{item} ?? {}", w.filler(&value.ty))
                    }
                    _ => item,
                }
            }
            Kind::Collect(each) => {
                let list = self.mapped(w, each);
                self.held(w, list, &value.ty)
            }
            Kind::Sum(each) => format!("{}.reduce((a, b) => a + b, {})", self.mapped(w, each), w.filler(&value.ty)),
            Kind::Append(list, item) => {
                let list = format!("[...{}, {}]", w.operand(list), w.value(item));
                self.held(w, list, &value.ty)
            }
            Kind::Length(inner) => match w.catalog.form(&inner.ty) {
                Form::List(_, Holder::Set) | Form::Map(.., Holder::Keyed) => format!("{}.size", w.operand(inner)),
                Form::Map(..) => format!("Object.keys({}).length", w.value(inner)),
                _ => format!("{}.length", w.operand(inner)),
            },
            Kind::Has(map, key) if matches!(w.catalog.form(&map.ty), Form::Map(.., Holder::Keyed)) => {
                format!("{}.has({})", w.operand(map), w.value(key))
            }
            Kind::Has(map, key) => format!("{} in {}", w.operand(key), w.operand(map)),
            Kind::Target(inner) if self.is_typed => format!("{}!", w.operand(inner)),
            Kind::PointerTo(inner) | Kind::PointerToCopy(inner) | Kind::Target(inner) => w.value(inner),
            Kind::Spelled(inner) => format!("String({})", w.value(inner)),
            Kind::Error(message) => format!("new Error({})", w.value(message)),
            Kind::Not(inner) => format!("!{}", w.operand(inner)),
            Kind::Negative(inner) => format!("-{}", w.operand(inner)),
            Kind::Choose(parts) => {
                format!("{} ? {} : {}", w.operand(&parts[0]), w.operand(&parts[1]), w.operand(&parts[2]))
            }
            _ => w.cannot("say this"),
        }
    }

    fn call(
        &self,
        w: &mut Writer,
        (callee, ty): Spelled,
        routine: Option<&Routine>,
        mut arguments: Vec<Option<String>>,
    ) -> String {
        arguments.truncate(arguments.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        let call = applied(
            self,
            &format!("{callee}("),
            &arguments.into_iter().map(|it| it.unwrap_or("undefined".into())).collect_vec(),
            ")",
        );
        // Without types, nothing says whether a result is a promise.
        let may_promise = routine.map_or(*ty != CodeType::Error && !callee.starts_with("Math."), |it| {
            it.is_async || it.result == common::Written::Unknown
        });
        match routine {
            Some(routine) if routine.is_async && !w.can_await => {
                w.cannot(&format!("wait for {} inside a list or a method that is not async", routine.name))
            }
            _ if may_promise && w.can_await => format!("await {call}"),
            _ => call,
        }
    }

    fn spread(&self, _: &mut Writer, (list, _): Spelled) -> String {
        format!("...{list}")
    }

    fn guarded(&self, w: &mut Writer, helper: &str, call: &str, _: bool) -> String {
        if !w.can_await {
            return w.cannot("try a call inside a list or a method that is not async");
        }
        let call = call.strip_prefix("await ").unwrap_or(call);
        format!("await {helper}({}() => {call})", if words_in(call).contains("await") { "async " } else { "" })
    }

    fn fake(&self, w: &mut Writer, ty: &CodeType, methods: Vec<Closure>) -> String {
        let methods = methods.iter().map(|method| {
            let head = self.head(w, method, &method.name);
            w.block(&head, &method.body)
        });
        let text = Some(methods.collect_vec())
            .filter(|it| !it.is_empty())
            .map_or("{}".into(), |methods| applied(self, "{ ", &methods, " }"));
        if self.is_typed && !matches!(w.catalog.form(ty), Form::Interface(_)) { format!("{text} as any") } else { text }
    }

    fn function(&self, w: &mut Writer, closure: Closure) -> String {
        let head = self.head(w, &closure, "");
        w.block(&format!("{head} =>"), &closure.body)
    }

    fn declare(&self, w: &mut Writer, name: &str, ty: &CodeType, value: String, is_changed: bool) -> String {
        let is_evident = !is_changed && !value.starts_with(['{', '[', '"'])
            || matches!(w.catalog.form(ty), Form::Bool | Form::Unknown(_));
        format!(
            "{} {} = {value}",
            if is_changed { "let" } else { "const" },
            if is_evident { name.into() } else { self.typed(w, name, ty) }
        )
    }

    fn keep(&self, name: &str) -> Option<String> {
        Some(format!("void {name};"))
    }

    fn store(&self, w: &mut Writer, place: &Value, value: Option<String>) -> String {
        match (&place.kind, value) {
            (Kind::Item(owner, key), value) => match (w.catalog.form(&owner.ty), w.operand(owner), w.value(key), value)
            {
                (Form::Map(.., Holder::Keyed), map, key, Some(value)) => format!("{map}.set({key}, {value})"),
                (Form::Map(.., Holder::Keyed), map, key, None) => format!("{map}.delete({key})"),
                (_, owner, key, Some(value)) => format!("{owner}[{key}] = {value}"),
                (_, owner, key, None) => format!("delete {owner}[{key}]"),
            },
            // It may be `readonly`.
            (Kind::Field(owner, name), Some(value)) if self.is_typed => {
                format!("Object.assign({}, {})", w.value(owner), self.object([(name.clone(), value)].into_iter()))
            }
            (_, value) => format!("{} = {}", w.value(place), value.unwrap_or_default()),
        }
    }

    fn turns(&self, w: &mut Writer, turns: &Loop) -> (String, Vec<(LocalId, String)>) {
        let (list, pattern) = self.sequence(w, turns);
        let is_changed = turns.item.is_some_and(|id| w.locals[id].1.is_assigned);
        (format!("for ({} {pattern} of {list})", if is_changed { "let" } else { "const" }), Vec::new())
    }

    fn driver(&self, w: &mut Writer, Closure { name, signature, body }: Closure) -> String {
        let used = words_in(&body);
        let parameters = signature
            .parameters
            .iter()
            .map(|(name, ty)| self.typed(w, &format!("{}{name}", if used.contains(name) { "" } else { "_" }), ty));
        let head = applied(self, &format!("async function {name}("), &parameters.collect_vec(), ")");
        w.block(&head, &body)
    }

    fn parse(&self, w: &mut Writer, text: &str, ty: &CodeType) -> String {
        testing::parse(w, text, ty)
    }

    fn probe(&self, w: &mut Writer, driver: &str, call: &str, result: Option<&CodeType>) -> String {
        testing::probe(self, w, driver, call, result)
    }

    fn next_given(&self) -> &'static str {
        "given.shift()"
    }

    fn check(&self, w: &mut Writer, check: Check) -> String {
        testing::check(self.runner, w, check)
    }

    fn test_name(&self, title: &str, label: &str, copy: usize) -> String {
        testing::name(title, label, copy)
    }

    fn file(&self, w: &mut Writer, about: &str, suites: &[(String, String, Vec<Test>)]) -> String {
        testing::file(self, w, about, suites)
    }
}
