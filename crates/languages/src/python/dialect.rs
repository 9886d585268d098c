//! Spells a call plan in Python.

use itertools::Itertools;
use jiff::civil::Time;
use proviso_domain::{CodeType, CodeValue, Decimal, Symbol};
use proviso_plans::typed::{Each, Kind, LocalId, Loop, Operator, Value};

use super::testing::{self, Runner};
use crate::common::{
    Check, Class, Closure, Dialect, Form, Holder, Making, Member, Routine, Setting, Spelled, Test, Writer, applied,
    grouped, literal_text,
};
use crate::text::{pascal_case, snake_case};

#[derive(Clone, Copy)]
pub struct PythonDialect {
    pub runner: Runner,
    /// The code's datetimes have a time zone, and cannot be compared with ones that have none.
    pub is_aware: bool,
}

impl PythonDialect {
    pub fn zone(&self) -> &'static str {
        if self.is_aware { ", tzinfo=timezone.utc" } else { "" }
    }

    pub fn define(&self, w: &Writer, name: &str, first: &[&str], closure: &Closure) -> String {
        let parameters =
            first.iter().map(|it| it.to_string()).chain(closure.signature.parameters.iter().map(|it| it.0.clone()));
        let open = format!("{}def {name}(", if closure.signature.is_async { "async " } else { "" });
        w.block(&applied(self, &open, &parameters.collect_vec(), ")"), &closure.body)
    }

    fn comprehension(&self, w: &mut Writer, Each { turns, filter, item }: &Each) -> String {
        let (head, _) = self.turns(w, turns);
        let filter = filter.as_ref().map(|filter| format!(" if {}", w.value(filter))).unwrap_or_default();
        format!("{} {head}{filter}", w.operand(item))
    }

    fn held(&self, w: &Writer, list: String, ty: &CodeType) -> String {
        match w.catalog.form(ty) {
            Form::List(_, Holder::Tuple) => format!("tuple({list})"),
            Form::List(_, Holder::Set) => format!("set({list})"),
            Form::List(_, Holder::FrozenSet) => format!("frozenset({list})"),
            _ => list,
        }
    }
}

impl Dialect for PythonDialect {
    fn has_braces(&self) -> bool {
        false
    }

    fn indent(&self) -> &'static str {
        "    "
    }

    fn keywords(&self) -> &'static str {
        "and as assert async await break class continue def del elif else except finally for from global if import in is \
         lambda nonlocal not or pass raise return try while with yield None True False self given int float str len sum range \
         sorted enumerate list tuple set frozenset next"
    }

    fn helpers(&self) -> &'static str {
        include_str!("helpers.txt")
    }

    fn standard(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("asyncio", ""),
            ("math", ""),
            ("threading", ""),
            ("unittest", ""),
            ("uuid", ""),
            ("ThreadPoolExecutor", "concurrent.futures"),
            ("replace", "dataclasses"),
            ("date", "datetime"),
            ("datetime", "datetime"),
            ("time", "datetime"),
            ("timedelta", "datetime"),
            ("timezone", "datetime"),
            ("Decimal", "decimal"),
            ("SimpleNamespace", "types"),
            ("pytest", ""),
        ]
    }

    fn variable(&self, name: &str) -> String {
        snake_case(name)
    }

    fn null(&self, _: &mut Writer, _: &CodeType) -> String {
        "None".into()
    }

    fn literal(&self, w: &mut Writer, value: &CodeValue, ty: &CodeType) -> String {
        match (value, w.catalog.form(ty)) {
            (CodeValue::Bool(value), _) => if *value { "True" } else { "False" }.into(),
            (CodeValue::Number(number), Form::Special(..)) => format!("Decimal(\"{}\")", number.normalize()),
            (CodeValue::Number(number), _) => number.normalize().to_string(),
            (CodeValue::Text(text) | CodeValue::Member(text), _) => literal_text(text),
            (CodeValue::Instant(at), Form::Special(..)) => format!("date({}, {}, {})", at.year(), at.month(), at.day()),
            (CodeValue::Instant(at), _) => {
                let clock = [at.hour(), at.minute(), at.second()];
                let clock = &clock[..if at.time() == Time::midnight() { 0 } else { 2 + usize::from(at.second() != 0) }];
                format!(
                    "datetime({}, {}, {}{}{})",
                    at.year(),
                    at.month(),
                    at.day(),
                    clock.iter().map(|it| format!(", {it}")).join(""),
                    self.zone()
                )
            }
            (CodeValue::Seconds(seconds), Form::Special(..)) => {
                let [hour, minute] = [seconds / Decimal::from(3600), seconds % Decimal::from(3600) / Decimal::from(60)]
                    .map(|it| it.trunc().normalize());
                format!("time({hour}, {minute}, {})", (seconds % Decimal::from(60)).trunc().normalize())
            }
            (CodeValue::Seconds(seconds), _) => {
                let (count, unit) = crate::text::in_largest_unit(*seconds);
                format!("timedelta({unit}={count})")
            }
            (CodeValue::Records(_), _) => w.cannot("give a list here"),
        }
    }

    fn list(&self, w: &mut Writer, items: Vec<String>, ty: &CodeType) -> String {
        match (w.catalog.form(ty), &items[..]) {
            (Form::List(_, Holder::Tuple), [only]) => format!("({only},)"),
            (Form::List(_, Holder::Tuple), _) => applied(self, "(", &items, ")"),
            (Form::List(_, Holder::Set | Holder::FrozenSet), []) => self.held(w, String::new(), ty),
            _ => self.held(w, applied(self, "[", &items, "]"), ty),
        }
    }

    fn map(&self, _: &mut Writer, entries: Vec<(String, String)>, _: &CodeType) -> String {
        applied(self, "{", &entries.iter().map(|(key, item)| format!("{key}: {item}")).collect_vec(), "}")
    }

    fn record(&self, _: &mut Writer, fields: Vec<(String, String)>, _: &CodeType) -> String {
        applied(
            self,
            "SimpleNamespace(",
            &fields.iter().map(|(name, text)| format!("{}={text}", attribute(name))).collect_vec(),
            ")",
        )
    }

    fn construct(&self, w: &mut Writer, symbol: &Symbol, class: &Class, values: Vec<(&Member, String)>) -> String {
        let named = values.iter().map(|(member, text)| (member.name.clone(), text.clone()));
        match class.kind {
            crate::common::Kind::Object(Making::Literal) => {
                self.map(w, named.map(|(name, text)| (literal_text(&name), text)).collect(), &CodeType::Error)
            }
            crate::common::Kind::Object(Making::Loose) => self.record(w, named.collect(), &CodeType::Error),
            _ => {
                let passed = |(member, text): &(&Member, String)| {
                    if member.name.is_empty() { text.clone() } else { format!("{}={text}", member.name) }
                };
                let (given, later): (Vec<_>, Vec<_>) =
                    values.into_iter().partition(|(member, _)| member.setting == Setting::Constructor);
                let made =
                    applied(self, &format!("{}(", w.global(symbol)), &given.iter().map(passed).collect_vec(), ")");
                if later.is_empty() {
                    made
                } else {
                    applied(self, "having(", &[made].into_iter().chain(later.iter().map(passed)).collect_vec(), ")")
                }
            }
        }
    }

    fn replaced(&self, w: &mut Writer, (owner, ty): Spelled, name: &str, value: String) -> String {
        let is_tuple = |class: &Class| {
            class
                .bases
                .iter()
                .any(|it| matches!(it, crate::common::Written::Name(base) if base.ends_with("NamedTuple")))
        };
        match w.catalog.form_within(ty) {
            Form::Object(_, class) if is_tuple(class) => format!("{owner}._replace({name}={value})"),
            _ => format!("replace({owner}, {name}={value})"),
        }
    }

    fn field(&self, w: &mut Writer, (owner, ty): Spelled, name: &str) -> String {
        match w.catalog.form_within(ty) {
            Form::Object(_, class) if class.kind == crate::common::Kind::Object(Making::Literal) => {
                format!("{owner}[{}]", literal_text(name))
            }
            _ => format!("{owner}.{}", attribute(name)),
        }
    }

    fn convert(&self, w: &mut Writer, (text, from): Spelled, to: &CodeType) -> String {
        match (w.catalog.form(from), w.catalog.form(to)) {
            (Form::Special(a, _), Form::Special(b, _)) if a == b => text.into(),
            (Form::Whole(_), Form::Special("Decimal", _)) => format!("Decimal({text})"),
            (_, Form::Special("Decimal", _)) => format!("Decimal(str({text}))"),
            (Form::Instant, Form::Special("date", _)) => format!("{}.date()", grouped(text)),
            (Form::Special("date", _), Form::Instant) => format!("datetime.combine({text}, time(){})", self.zone()),
            (Form::Duration, Form::Special("time", _)) => format!("(datetime.min + {}).time()", grouped(text)),
            (Form::Special("time", _), Form::Duration) => format!("datetime.combine(date.min, {text}) - datetime.min"),
            (Form::Real(_) | Form::Special(..), Form::Whole(_)) => format!("int({text})"),
            (Form::Special(..), Form::Real(_)) => format!("float({text})"),
            (Form::Enum(a, _), Form::Enum(b, _)) if a == b => text.into(),
            (Form::Enum(..), Form::Enum(symbol, _)) => format!("{}[{}.name]", w.global(symbol), grouped(text)),
            (Form::Enum(..), _) => format!("{}.name", grouped(text)),
            (Form::Text | Form::Texts(_), Form::Enum(symbol, _)) => format!("{}[{text}]", w.global(symbol)),
            (Form::List(_, a), Form::List(_, Holder::Plain)) if a != Holder::Plain => format!("list({text})"),
            _ => self.held(w, text.into(), to),
        }
    }

    fn binary(&self, w: &mut Writer, (left, a): Spelled, operator: Operator, (right, b): Spelled) -> String {
        match (operator, w.catalog.form(a), w.catalog.form(b)) {
            (Operator::Divide, Form::Whole(_), Form::Whole(_)) | (Operator::Divide, Form::Duration, Form::Duration) => {
                format!("{left} // {right}")
            }
            _ => format!("{left} {} {right}", operator.sign()),
        }
    }

    fn is_null(&self, _: &mut Writer, (text, _): Spelled, is: bool) -> String {
        format!("{text} is {}None", if is { "" } else { "not " })
    }

    fn expression(&self, w: &mut Writer, value: &Value) -> String {
        match &value.kind {
            Kind::Item(owner, key) => match (w.catalog.form(&owner.ty), w.catalog.form(&value.ty)) {
                (Form::Map(..), Form::Object(..) | Form::Interface(_) | Form::Optional(_) | Form::Unknown(_)) => {
                    format!("{}.get({})", w.operand(owner), w.value(key))
                }
                (Form::Map(..), _) => format!("{}.get({}, {})", w.operand(owner), w.value(key), w.filler(&value.ty)),
                _ => format!("{}[{}]", w.operand(owner), w.value(key)),
            },
            Kind::Collect(each) => {
                let list = format!("[{}]", self.comprehension(w, each));
                self.held(w, list, &value.ty)
            }
            Kind::Sum(each) => format!("sum(({}), {})", self.comprehension(w, each), w.filler(&value.ty)),
            Kind::Append(list, item) => {
                let list = format!("[*{}, {}]", w.operand(list), w.value(item));
                self.held(w, list, &value.ty)
            }
            Kind::Length(inner) => format!("len({})", w.value(inner)),
            Kind::Has(map, key) => format!("{} in {}", w.operand(key), w.operand(map)),
            Kind::PointerTo(inner) | Kind::PointerToCopy(inner) | Kind::Target(inner) => w.value(inner),
            Kind::Spelled(inner) => format!("str({})", w.value(inner)),
            Kind::Error(message) => format!("RuntimeError({})", w.value(message)),
            Kind::Not(inner) => format!("not {}", w.operand(inner)),
            Kind::Negative(inner) => format!("-{}", w.operand(inner)),
            Kind::Choose(parts) => {
                format!("{} if {} else {}", w.operand(&parts[1]), w.operand(&parts[0]), w.operand(&parts[2]))
            }
            _ => w.cannot("say this"),
        }
    }

    fn call(
        &self,
        _: &mut Writer,
        (callee, _): Spelled,
        routine: Option<&Routine>,
        arguments: Vec<Option<String>>,
    ) -> String {
        let mut has_skipped = false;
        let passed = arguments.into_iter().enumerate().filter_map(|(at, text)| {
            has_skipped |= text.is_none();
            let name = routine.and_then(|it| it.parameters.get(at)).filter(|it| it.is_named || has_skipped);
            Some(name.map_or(String::new(), |it| format!("{}=", it.name)) + &text?)
        });
        let call = applied(self, &format!("{callee}("), &passed.collect_vec(), ")");
        if routine.is_some_and(|it| it.is_async) { format!("asyncio.run({call})") } else { call }
    }

    fn spread(&self, _: &mut Writer, (list, _): Spelled) -> String {
        format!("*{list}")
    }

    fn guarded(&self, _: &mut Writer, helper: &str, call: &str, _: bool) -> String {
        format!("{helper}(lambda: {call})")
    }

    /// A class is a statement, so it goes above the one that uses it.
    fn fake(&self, w: &mut Writer, ty: &CodeType, methods: Vec<Closure>) -> String {
        let own = w.catalog.lineage(ty).first().map(|symbol| pascal_case(&symbol.name)).unwrap_or_default();
        let name = w.names.claim(&format!("Fake{own}"));
        let define = |method: &Closure| {
            let is_property = w.catalog.method(ty, &method.name).is_some_and(|it| it.is_property);
            // The code may pass them by name, and may leave some out.
            let declared = w.catalog.method(ty, &method.name).map_or(&[][..], |it| &it.parameters);
            let pairs = method.signature.parameters.iter().enumerate().map(|(at, (own, _))| (own, declared.get(at)));
            let renamed =
                pairs.clone().filter_map(|(own, it)| it.filter(|it| it.name != *own).map(|it| (own, &it.name)));
            let used = crate::common::words_in(&method.body);
            let hides =
                |name: &String| used.contains(name) && method.signature.parameters.iter().all(|(own, _)| own != name);
            let keeps_names = !renamed.clone().any(|(_, name)| hides(name));
            let mut parameters = pairs
                .map(|(own, it)| {
                    let name = it.filter(|_| keeps_names).map_or(own, |it| &it.name);
                    format!("{name}{}", if it.is_some_and(|it| it.has_default) { "=None" } else { "" })
                })
                .collect_vec();
            parameters.extend(w.catalog.method(ty, &method.name).is_none().then(|| "*_, **__".into()));
            let aliases = renamed
                .filter(|(own, _)| keeps_names && used.contains(*own))
                .map(|(own, name)| format!("{own} = {name}\n"))
                .join("");
            let open = format!(
                "{}{}def {}(",
                if is_property { "@property\n" } else { "" },
                if method.signature.is_async { "async " } else { "" },
                method.name
            );
            w.block(
                &applied(self, &open, &[vec!["self".into()], parameters].concat(), ")"),
                &format!("{aliases}{}", method.body),
            )
        };
        let text = w.block(&format!("class {name}"), &methods.iter().map(define).join("\n\n"));
        w.line(format!("\n{text}\n"));
        format!("{name}()")
    }

    fn function(&self, w: &mut Writer, closure: Closure) -> String {
        match closure.body.strip_prefix("return ").filter(|value| !value.contains('\n')) {
            Some(value) => format!(
                "{}: {value}",
                format!("lambda {}", closure.signature.parameters.iter().map(|it| &it.0).join(", ")).trim_end()
            ),
            None => {
                let name = w.fresh(&closure.name);
                w.line(format!("\n{}\n", self.define(w, &name, &[], &closure)));
                name
            }
        }
    }

    fn capture(&self, outer: &[String]) -> Option<String> {
        (!outer.is_empty()).then(|| format!("nonlocal {}", outer.join(", ")))
    }

    fn declare(&self, _: &mut Writer, name: &str, _: &CodeType, value: String, _: bool) -> String {
        format!("{name} = {value}")
    }

    fn keep(&self, name: &str) -> Option<String> {
        Some(format!("_ = {name}"))
    }

    fn store(&self, w: &mut Writer, place: &Value, value: Option<String>) -> String {
        match (&place.kind, value) {
            (Kind::Item(owner, key), Some(value)) => format!("{}[{}] = {value}", w.operand(owner), w.value(key)),
            (Kind::Item(owner, key), None) => format!("{}.pop({}, None)", w.operand(owner), w.value(key)),
            (_, value) => format!("{} = {}", w.value(place), value.unwrap_or_default()),
        }
    }

    fn turns(&self, w: &mut Writer, Loop { key, item, over }: &Loop) -> (String, Vec<(LocalId, String)>) {
        let text = w.operand(over);
        let [key_name, item] = [key, item].map(|id| id.map_or("_", |id| &w.locals[id].0));
        let head = match w.catalog.form(&over.ty) {
            Form::Map(key, ..) if !matches!(w.catalog.form(key), Form::Enum(..)) => {
                format!("for {key_name}, {item} in sorted({text}.items())")
            }
            Form::Map(..) => {
                format!("for {key_name}, {item} in sorted({text}.items(), key=lambda entry: entry[0].name)")
            }
            Form::Whole(_) => format!("for {item} in range({text})"),
            _ if key.is_some() => format!("for {key_name}, {item} in enumerate({text})"),
            _ => format!("for {item} in {text}"),
        };
        (head, Vec::new())
    }

    fn throw(&self, error: &str) -> String {
        format!("raise {error}")
    }

    fn driver(&self, w: &mut Writer, driver: Closure) -> String {
        self.define(w, &driver.name, &[], &driver)
    }

    fn parse(&self, w: &mut Writer, text: &str, ty: &CodeType) -> String {
        testing::parse(self, w, text, ty)
    }

    fn probe(&self, w: &mut Writer, driver: &str, call: &str, _: Option<&CodeType>) -> String {
        testing::probe(w, driver, call)
    }

    fn next_given(&self) -> &'static str {
        "next(given)"
    }

    fn check(&self, w: &mut Writer, check: Check) -> String {
        testing::check(self.runner, w, check)
    }

    fn test_name(&self, title: &str, label: &str, copy: usize) -> String {
        format!("test_{}", crate::text::case_words(title, label, copy).join("_"))
    }

    fn file(&self, w: &mut Writer, about: &str, suites: &[(String, String, Vec<Test>)]) -> String {
        testing::file(self.runner, w, about, suites)
    }
}

/// A record's field may have a keyword's name.
fn attribute(name: &str) -> String {
    let keywords = "and as class def del else from global if import in is lambda not or pass return try with yield";
    if keywords.split(' ').any(|keyword| keyword == name) { format!("{name}_") } else { name.into() }
}
