//! Spells a call plan in Java. It keeps to Java 8, but for `var` where a library's type is not known.

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Symbol};
use proviso_plans::typed::{Each, Kind, LocalId, Loop, Operator, Value};

use super::spelling::{self, as_list, boxed, field_name, held, respelled, type_name};
use super::testing::{self, JUnit};
use crate::common::{
    self, Check, Class, Closure, Dialect, Form, Holder, Making, Member, Routine, Setting, Spelled, Test, Writer,
    applied,
};
use crate::text::{camel_case, case_words};

pub struct JavaDialect(pub JUnit);

impl JavaDialect {
    /// A stream of the loop's turns, the name of one, and what each of the loop's variables is in terms of that.
    fn stream(&self, w: &mut Writer, Loop { key, item, over }: &Loop) -> (String, String, Vec<(LocalId, String)>) {
        let text = w.value(over);
        let name = |w: &mut Writer, id: &Option<LocalId>| {
            id.map(|id| w.locals[id].0.clone()).unwrap_or_else(|| w.fresh("turn"))
        };
        let defined = |parts: Vec<(&Option<LocalId>, String)>| {
            parts.into_iter().filter_map(|(id, text)| Some(((*id)?, text))).collect()
        };
        match w.catalog.form(&over.ty) {
            Form::Map(..) => {
                let entry = w.fresh("entry");
                let parts = defined(vec![(key, format!("{entry}.getKey()")), (item, format!("{entry}.getValue()"))]);
                (format!("new TreeMap<>({text}).entrySet()"), entry, parts)
            }
            Form::Whole(_) => (format!("upTo({text})"), name(w, item), Vec::new()),
            _ if key.is_some() => {
                let (list, index) = (as_list(w, (&text, &over.ty)), name(w, key));
                (format!("upTo({list}.size())"), index.clone(), defined(vec![(item, format!("{list}.get({index})"))]))
            }
            _ => (as_list(w, (&text, &over.ty)), name(w, item), Vec::new()),
        }
    }

    fn mapped(&self, w: &mut Writer, Each { turns, filter, item }: &Each) -> String {
        let (all, name, parts) = self.stream(w, turns);
        // A lambda of one expression has no room to declare them.
        parts.into_iter().for_each(|(id, text)| w.locals[id].0 = text);
        let filter =
            filter.as_ref().map(|filter| format!(".filter({name} -> {})", w.value(filter))).unwrap_or_default();
        match (w.value(item), w.catalog.form(&item.ty)) {
            (same, _) if same == name => format!("{all}.stream(){filter}"),
            (made, Form::Interface(_)) => {
                format!("{all}.stream(){filter}.<{}>map({name} -> {made})", boxed(w, &item.ty))
            }
            (made, _) => format!("{all}.stream(){filter}.map({name} -> {made})"),
        }
    }

    fn set(&self, owner: &str, member: Option<&Member>, name: &str, value: &str) -> String {
        match member.map(|it| &it.setting) {
            Some(Setting::Setter(setter)) => format!("{owner}.{setter}({value})"),
            Some(Setting::Constructor) if member.is_some_and(|it| it.getter.is_some()) => {
                format!("{owner}.set{}({value})", proviso_words::capitalised(name))
            }
            _ => format!("{owner}.{name} = {value}"),
        }
    }
}

impl Dialect for JavaDialect {
    fn indent(&self) -> &'static str {
        "    "
    }

    fn keywords(&self) -> &'static str {
        "abstract assert boolean break byte case catch char class const continue default do double else enum extends false final \
         finally float for goto if implements import instanceof int interface long native new null package private protected \
         public return short static strictfp super switch synchronized this throw throws transient true try var void volatile \
         while yield given it probe"
    }

    fn helpers(&self) -> &'static str {
        include_str!("helpers.txt")
    }

    fn standard(&self) -> &'static [(&'static str, &'static str)] {
        testing::STANDARD
    }

    fn variable(&self, name: &str) -> String {
        camel_case(name)
    }

    fn boxes(&self) -> bool {
        true
    }

    fn null(&self, w: &mut Writer, ty: &CodeType) -> String {
        match w.catalog.form(ty) {
            Form::Optional(_) => "Optional.empty()",
            Form::Unknown("char") => "'a'",
            Form::Unknown("byte") => "(byte) 0",
            _ => "null",
        }
        .into()
    }

    fn literal(&self, w: &mut Writer, value: &CodeValue, ty: &CodeType) -> String {
        spelling::literal(w, value, ty)
    }

    fn list(&self, w: &mut Writer, items: Vec<String>, ty: &CodeType) -> String {
        match w.catalog.form(ty) {
            Form::List(item, Holder::Array) => {
                let own = if let Form::Unknown(name @ ("byte" | "char")) = w.catalog.form(item) {
                    format!("{name}[]")
                } else {
                    type_name(w, ty)
                };
                applied(self, &format!("new {own} {{"), &items, "}")
            }
            _ => held(w, applied(self, "listOf(", &items, ")"), ty),
        }
    }

    fn map(&self, w: &mut Writer, entries: Vec<(String, String)>, _: &CodeType) -> String {
        let empty = format!("new {}HashMap<>()", if w.has_threads { "Concurrent" } else { "Linked" });
        let puts = entries.iter().map(|(key, item)| format!("it.put({key}, {item});")).join("\n");
        if entries.is_empty() { empty } else { format!("{})", w.block(&format!("having({empty}, it ->"), &puts)) }
    }

    fn record(&self, w: &mut Writer, fields: Vec<(String, String)>, ty: &CodeType) -> String {
        match w.catalog.form(ty) {
            Form::Record(_) => applied(
                self,
                &format!("new {}(", type_name(w, ty)),
                &fields.into_iter().map(|it| it.1).collect_vec(),
                ")",
            ),
            _ => w.cannot("build a library's class from its fields"),
        }
    }

    /// Null often means something, such as that a thing has not happened yet.
    fn is_nullable(&self, form: Form) -> bool {
        match form {
            Form::Special(name, _) => !["BigDecimal", "Clock"].contains(&name),
            _ => matches!(form, Form::Text | Form::Instant | Form::Object(..) | Form::Enum(..)),
        }
    }

    fn omitted(&self, w: &mut Writer, member: &Member, ty: &CodeType) -> Option<String> {
        (!member.has_default && member.setting == Setting::Constructor).then(|| match w.catalog.form(ty) {
            form if self.is_nullable(form) && !member.is_checked => "null".into(),
            Form::Text | Form::List(..) if member.is_checked => w.plausible(&member.name, ty),
            _ => w.filler(ty),
        })
    }

    fn construct(&self, w: &mut Writer, symbol: &Symbol, class: &Class, values: Vec<(&Member, String)>) -> String {
        let (passed, later): (Vec<_>, Vec<_>) =
            values.into_iter().partition(|(member, _)| member.setting == Setting::Constructor);
        let (name, texts) = (w.global(symbol), passed.iter().map(|it| it.1.clone()).collect_vec());
        let made = match &class.kind {
            common::Kind::Object(Making::Builder) => format!(
                "{name}.builder(){}.build()",
                passed.iter().map(|(it, text)| format!(".{}({text})", it.name)).join("")
            ),
            common::Kind::Object(Making::Factory(factory)) => applied(self, &format!("{name}.{factory}("), &texts, ")"),
            common::Kind::Object(Making::Constant(only)) => format!("{name}.{only}"),
            _ => applied(self, &format!("new {name}("), &texts, ")"),
        };
        if later.is_empty() {
            return made;
        }
        let own = w.fresh(&symbol.name);
        let settings =
            later.iter().map(|(member, text)| self.set(&own, Some(member), &member.name, text) + ";").join("\n");
        format!("{})", w.block(&format!("having({made}, {own} ->"), &settings))
    }

    fn replaced(&self, w: &mut Writer, (owner, ty): Spelled, name: &str, value: String) -> String {
        let Form::Object(symbol, class) = w.catalog.form(ty) else { return w.cannot("change what an Optional holds") };
        let values = class
            .members
            .iter()
            .map(|it| (it, if it.name == name { value.clone() } else { self.field(w, (owner, ty), &it.name) }))
            .collect();
        self.construct(w, symbol, class, values)
    }

    fn field(&self, w: &mut Writer, (owner, ty): Spelled, name: &str) -> String {
        let owner = if let Form::Optional(_) = w.catalog.form(ty) { format!("{owner}.get()") } else { owner.into() };
        match w.catalog.form_within(ty) {
            Form::Object(_, class) if let Some(getter) = class.member(name).and_then(|it| it.getter.as_ref()) => {
                format!("{owner}.{getter}()")
            }
            _ => format!("{owner}.{}", field_name(w, name)),
        }
    }

    fn convert(&self, w: &mut Writer, value: Spelled, to: &CodeType) -> String {
        spelling::convert(w, value, to)
    }

    fn binary(&self, w: &mut Writer, left: Spelled, operator: Operator, right: Spelled) -> String {
        spelling::binary(w, left, operator, right)
    }

    fn is_null(&self, w: &mut Writer, (text, ty): Spelled, is: bool) -> String {
        match w.catalog.form(ty) {
            Form::Optional(_) => format!("{}{text}.isPresent()", if is { "!" } else { "" }),
            _ => format!("{text} {} null", if is { "==" } else { "!=" }),
        }
    }

    fn expression(&self, w: &mut Writer, value: &Value) -> String {
        match &value.kind {
            Kind::Item(owner, key) => {
                match (w.catalog.form(&owner.ty), w.catalog.form(&value.ty), w.operand(owner), w.value(key)) {
                    (Form::Map(..), own, map, key) if own.is_plain() || matches!(own, Form::List(..)) => {
                        format!("{map}.getOrDefault({key}, {})", w.filler(&value.ty))
                    }
                    (Form::Map(..), _, map, key) => format!("{map}.get({key})"),
                    (Form::List(_, Holder::Array), _, array, at) => format!("{array}[{at}]"),
                    (.., list, at) => format!("{}.get({at})", as_list(w, (&list, &owner.ty))),
                }
            }
            Kind::Collect(each) => {
                let list = format!("{}.collect(Collectors.toList())", self.mapped(w, each));
                held(w, list, &value.ty)
            }
            Kind::Sum(each) => {
                let [sum, next] = ["sum", "next"].map(|name| w.fresh(name));
                let added = self.binary(w, (&sum, &value.ty), Operator::Add, (&next, &value.ty));
                format!("{}.reduce({}, ({sum}, {next}) -> {added})", self.mapped(w, each), w.filler(&value.ty))
            }
            Kind::Append(list, item) => {
                let list = format!("appended({}, {})", w.value(list), w.value(item));
                held(w, list, &value.ty)
            }
            Kind::Length(inner) => match w.catalog.form(&inner.ty) {
                Form::Text => format!("{}.length()", w.operand(inner)),
                Form::List(_, Holder::Array) => format!("{}.length", w.operand(inner)),
                _ => format!("{}.size()", w.operand(inner)),
            },
            Kind::Has(map, key) => format!("{}.containsKey({})", w.operand(map), w.value(key)),
            Kind::PointerTo(inner) | Kind::PointerToCopy(inner) => format!("Optional.ofNullable({})", w.value(inner)),
            Kind::Target(inner) => format!("{}.get()", w.operand(inner)),
            Kind::Spelled(inner) => format!("String.valueOf({})", w.value(inner)),
            Kind::Error(message) => format!("new IllegalStateException({})", w.value(message)),
            Kind::Not(inner) => format!("!{}", w.operand(inner)),
            Kind::Negative(inner) => match w.catalog.form(&inner.ty) {
                Form::Special(..) => format!("{}.negate()", w.operand(inner)),
                Form::Duration => format!("{}.negated()", w.operand(inner)),
                _ => format!("-{}", w.operand(inner)),
            },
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
        _: Option<&Routine>,
        arguments: Vec<Option<String>>,
    ) -> String {
        if let Form::Function(_) = w.catalog.form(ty) {
            return w.cannot("call a lambda");
        }
        applied(self, &format!("{callee}("), &arguments.into_iter().flatten().collect_vec(), ")")
    }

    fn spread(&self, w: &mut Writer, (list, ty): Spelled) -> String {
        let Form::List(item, _) = w.catalog.form(ty) else { return list.into() };
        spelling::array(w, list, item)
    }

    fn guarded(&self, _: &mut Writer, helper: &str, call: &str, has_result: bool) -> String {
        match (helper, has_result) {
            ("must", false) => format!("mustRun(() -> {call})"),
            ("attempt", false) => format!("attempt(() -> {{ {call}; return null; }})"),
            _ => format!("{helper}(() -> {call})"),
        }
    }

    fn attempted(&self, name: &str) -> [String; 2] {
        [format!("{name}.isAccepted"), format!("{name}.result()")]
    }

    fn fake(&self, w: &mut Writer, ty: &CodeType, methods: Vec<Closure>) -> String {
        let catalog = w.catalog;
        let methods = methods.iter().filter_map(|method| {
            let declared = catalog.method(ty, &method.name)?;
            let parameters = declared
                .parameters
                .iter()
                .zip(&method.signature.parameters)
                .map(|(it, (name, _))| format!("{} {name}", respelled(w, &it.spelled)));
            let parameters = parameters.collect_vec();
            let open = format!("@Override\npublic {} {}(", respelled(w, &declared.spelled_result), declared.name);
            Some(w.block(&applied(self, &open, &parameters, ")"), &method.body))
        });
        let (methods, name) = ({ methods }.join("\n\n"), type_name(w, ty));
        // Those of an abstract class's constructor.
        let members = catalog.lineage(ty).first().and_then(|it| catalog.classes.get(*it)).map(|it| &it.members);
        let passed = members.into_iter().flatten().filter(|it| it.setting == Setting::Constructor).map(|it| {
            let plain = [("String", "\"\""), ("boolean", "false"), ("int", "1"), ("long", "1"), ("double", "1")];
            plain.iter().find(|(name, _)| *name == it.spelled).map_or("null", |(_, value)| value)
        });
        w.block(&format!("new {name}({})", { passed }.join(", ")), &methods)
    }

    fn function(&self, w: &mut Writer, closure: Closure) -> String {
        w.block(&format!("({}) ->", closure.signature.parameters.iter().map(|it| &it.0).join(", ")), &closure.body)
    }

    fn declare(&self, w: &mut Writer, name: &str, ty: &CodeType, value: String, is_changed: bool) -> String {
        if is_changed {
            format!("AtomicReference<{}> {name} = new AtomicReference<>({value})", boxed(w, ty))
        } else {
            format!("{} {name} = {value}", type_name(w, ty))
        }
    }

    fn store(&self, w: &mut Writer, place: &Value, value: Option<String>) -> String {
        match (&place.kind, value) {
            (Kind::Item(owner, key), value) => match (w.catalog.form(&owner.ty), w.operand(owner), w.value(key), value)
            {
                (_, map, key, None) => format!("{map}.remove({key})"),
                (Form::Map(..), map, key, Some(value)) => format!("{map}.put({key}, {value})"),
                (Form::List(_, Holder::Array), array, at, Some(value)) => format!("{array}[{at}] = {value}"),
                (_, list, at, Some(value)) => format!("{list}.set({at}, {value})"),
            },
            (Kind::Field(owner, name), Some(value)) => {
                let member =
                    if let Form::Object(_, class) = w.catalog.form(&owner.ty) { class.member(name) } else { None };
                self.set(&w.operand(owner), member, name, &value)
            }
            _ => w.cannot("change this"),
        }
    }

    fn turns(&self, w: &mut Writer, turns: &Loop) -> (String, Vec<(LocalId, String)>) {
        let (all, name, parts) = self.stream(w, turns);
        let ty = match w.catalog.form(&turns.over.ty) {
            Form::Map(key, item, _) => format!("Map.Entry<{}, {}>", boxed(w, key), boxed(w, item)),
            Form::List(item, _) if turns.key.is_none() => type_name(w, item),
            Form::Records(fields) if turns.key.is_none() => type_name(w, &CodeType::Record(fields.into())),
            _ => "int".into(),
        };
        (format!("for ({ty} {name} : {all})"), parts)
    }

    fn driver(&self, w: &mut Writer, Closure { name, signature, body }: Closure) -> String {
        let parameters =
            signature.parameters.iter().map(|(name, ty)| format!("{} {name}", type_name(w, ty))).collect_vec();
        let result = signature.result.map_or("void".into(), |ty| type_name(w, &ty));
        w.block(&applied(self, &format!("private static {result} {name}("), &parameters, ") throws Exception"), &body)
    }

    fn parse(&self, w: &mut Writer, text: &str, ty: &CodeType) -> String {
        testing::parse(w, text, ty)
    }

    fn probe(&self, w: &mut Writer, driver: &str, call: &str, result: Option<&CodeType>) -> String {
        testing::probe(w, driver, call, result)
    }

    fn next_given(&self) -> &'static str {
        "given.next()"
    }

    fn check(&self, w: &mut Writer, check: Check) -> String {
        testing::check(w, check)
    }

    fn test_name(&self, title: &str, label: &str, copy: usize) -> String {
        let name = case_words(title, label, copy).join("_");
        if name.starts_with(char::is_alphabetic) && name.contains('_') { name } else { format!("case_{name}") }
    }

    fn file(&self, w: &mut Writer, about: &str, suites: &[(String, String, Vec<Test>)]) -> String {
        testing::file(self.0, w, about, suites)
    }
}
