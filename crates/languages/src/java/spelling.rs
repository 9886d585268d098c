//! Java's types, its literals, and the conversions between its kinds of number and time.

use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Decimal, Parameter, digest};
use proviso_plans::typed::Operator;
use proviso_words::capitalised;
use regex::Regex;

use crate::common::{Form, Holder, Spelled, Writer, grouped, literal_text};
use crate::text::in_largest_unit;

static CLASS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"((?:[a-z]\w*\.)*)(\b[A-Z]\w*)((?:\.[A-Z]\w*)*)").expect("a valid pattern"));

/// `var` where it is not known.
pub fn type_name(w: &mut Writer, ty: &CodeType) -> String {
    match w.catalog.form(ty) {
        Form::Bool => "boolean".into(),
        Form::Whole("int" | "int32") => "int".into(),
        Form::Whole("int16") => "short".into(),
        Form::Whole(_) => "long".into(),
        Form::Real("float32") => "float".into(),
        Form::Real(_) => "double".into(),
        Form::Text | Form::Texts(_) => "String".into(),
        Form::Instant => "Instant".into(),
        Form::Duration => "Duration".into(),
        Form::Special(name, _) | Form::Unknown(name @ ("Attempt" | "TwoThreads")) => name.into(),
        Form::Enum(symbol, _) | Form::Object(symbol, _) | Form::Interface(symbol) => w.global(symbol),
        Form::List(item, Holder::Array) => format!("{}[]", type_name(w, item).replace("var", "Object")),
        Form::List(item, holder) => {
            format!("{}<{}>", if holder == Holder::Set { "Set" } else { "List" }, boxed(w, item))
        }
        Form::Map(key, item, _) => format!("Map<{}, {}>", boxed(w, key), boxed(w, item)),
        Form::Optional(target) => format!("Optional<{}>", boxed(w, target)),
        Form::Record(fields) => record_class(w, fields),
        Form::Records(fields) => format!("List<{}>", record_class(w, fields)),
        Form::Error => "RuntimeException".into(),
        Form::Function(_) | Form::Unknown(_) => "var".into(),
    }
}

pub fn boxed(w: &mut Writer, ty: &CodeType) -> String {
    match type_name(w, ty).as_str() {
        "int" => "Integer".into(),
        "var" => "Object".into(),
        name @ ("boolean" | "short" | "long" | "float" | "double") => capitalised(name),
        name => name.into(),
    }
}

/// A type as the code spells it, with its classes imported.
pub fn respelled(w: &mut Writer, spelled: &str) -> String {
    let catalog = w.catalog;
    let respell = |found: &regex::Captures| {
        let (package, name) = (found[1].trim_end_matches('.').replace('.', "/"), &found[2]);
        let is_standard =
            w.dialect.standard().iter().any(|(own, from)| *own == name && *from == found[1].trim_end_matches('.'));
        match catalog.importable_in(name, &package).filter(|home| package.is_empty() || home.package == package) {
            _ if is_standard => format!("{name}{}", &found[3]),
            Some(home) => w.import(home, true) + &found[3],
            None => found[0].to_owned(),
        }
    };
    CLASS.replace_all(spelled, respell).into_owned()
}

pub fn field_name(w: &Writer, name: &str) -> String {
    if w.dialect.keywords().split_whitespace().any(|word| word == name) { format!("{name}Value") } else { name.into() }
}

/// One small class for each kind of record. `record` would need Java 16.
fn record_class(w: &mut Writer, fields: &[Parameter]) -> String {
    let parts = fields.iter().map(|it| (type_name(w, &it.ty), field_name(w, &it.name))).collect_vec();
    let key = format!("final class Item{}", digest(parts.iter().flat_map(|(ty, name)| [ty, name])));
    if let Some(name) = w.declarations.get(&key).and_then(|text| text.split(' ').nth(3)) {
        return name.into();
    }
    let name = w.top.claim("Given");
    let declared = parts.iter().map(|(ty, name)| format!("final {ty} {name};")).join("\n");
    let head = format!("{name}({})", parts.iter().map(|(ty, name)| format!("{ty} {name}")).join(", "));
    let constructor = w.block(&head, &parts.iter().map(|(_, name)| format!("this.{name} = {name};")).join("\n"));
    let text = w.block(&format!("static final class {name}"), &format!("{declared}\n\n{constructor}"));
    w.declarations.insert(key, text);
    name
}

pub fn literal(w: &mut Writer, value: &CodeValue, ty: &CodeType) -> String {
    match (value, w.catalog.form(ty)) {
        (CodeValue::Bool(value), _) => value.to_string(),
        (CodeValue::Number(number), form) => match (number.normalize(), form) {
            (number, Form::Special(..)) => format!("new BigDecimal(\"{number}\")"),
            (number, Form::Whole("int16")) => format!("(short) {number}"),
            (number, Form::Whole(width)) if width != "int" => format!("{number}L"),
            (number, Form::Real("float32")) => format!("{number}f"),
            (number, Form::Real(_)) if number.is_integer() => format!("{number}.0"),
            (number, _) => number.to_string(),
        },
        (CodeValue::Text(text) | CodeValue::Member(text), _) => literal_text(text),
        (CodeValue::Instant(at), Form::Special("LocalDate", _)) => format!("LocalDate.parse(\"{}\")", at.date()),
        (CodeValue::Instant(at), Form::Special("LocalDateTime", _)) => format!("LocalDateTime.parse(\"{at}\")"),
        (CodeValue::Instant(at), _) => convert(w, (&format!("Instant.parse(\"{at}Z\")"), &CodeType::Instant), ty),
        (CodeValue::Seconds(seconds), Form::Special(..)) => {
            format!("LocalTime.ofSecondOfDay({})", seconds.trunc().normalize())
        }
        (CodeValue::Seconds(seconds), _) if !seconds.is_integer() => {
            format!("Duration.ofMillis({})", (seconds * Decimal::ONE_THOUSAND).trunc().normalize())
        }
        (CodeValue::Seconds(seconds), _) => {
            let (count, unit) = in_largest_unit(*seconds);
            format!("Duration.of{}({count})", capitalised(unit))
        }
        (CodeValue::Records(_), _) => w.cannot("give a list here"),
    }
}

/// A list in the collection that the type wants.
pub fn held(w: &mut Writer, list: String, ty: &CodeType) -> String {
    match w.catalog.form(ty) {
        Form::List(_, Holder::Set) => format!("new LinkedHashSet<>({list})"),
        Form::List(item, Holder::Array) => array(w, &list, item),
        _ => list,
    }
}

pub fn array(w: &mut Writer, list: &str, item: &CodeType) -> String {
    match type_name(w, item).as_str() {
        name @ ("int" | "long" | "double") => format!("{list}.stream().mapTo{}(it -> it).toArray()", capitalised(name)),
        _ => format!("{list}.toArray(new {}[0])", boxed(w, item)),
    }
}

pub fn as_list(w: &mut Writer, (text, ty): Spelled) -> String {
    match w.catalog.form(ty) {
        Form::List(_, Holder::Set) => format!("new ArrayList<>({text})"),
        Form::List(_, Holder::Array) => format!("Arrays.stream({text}).map(it -> it).collect(Collectors.toList())"),
        _ => grouped(text),
    }
}

pub fn convert(w: &mut Writer, (text, from): Spelled, to: &CodeType) -> String {
    let own = grouped(text);
    match (w.catalog.form(from), w.catalog.form(to)) {
        (Form::Special(a, _), Form::Special(b, _)) if a == b => text.into(),
        (Form::Special(_, CodeType::Instant), Form::Special(..)) => {
            let instant = convert(w, (text, from), &CodeType::Instant);
            convert(w, (&instant, &CodeType::Instant), to)
        }
        (_, Form::Special("BigDecimal", _)) => format!("BigDecimal.valueOf({text})"),
        (Form::Special("BigDecimal", _), _) => format!("{own}.{}Value()", type_name(w, to)),
        (Form::Special("LocalDate", _), _) => format!("{own}.atStartOfDay(ZoneOffset.UTC).toInstant()"),
        (Form::Special("LocalDateTime", _), _) => format!("{own}.toInstant(ZoneOffset.UTC)"),
        (Form::Special("LocalTime", _), _) => format!("Duration.ofNanos({own}.toNanoOfDay())"),
        (Form::Special("Clock", _), _) => format!("{own}.instant()"),
        (Form::Special(..), _) => format!("{own}.toInstant()"),
        (_, Form::Special("LocalTime", _)) => format!("LocalTime.MIDNIGHT.plus({text})"),
        (_, Form::Special("Clock", _)) => format!("clockAt(() -> {text})"),
        (_, Form::Special("ZonedDateTime", _)) => format!("{own}.atZone(ZoneOffset.UTC)"),
        (_, Form::Special(name, _)) => format!("{own}.atZone(ZoneOffset.UTC).to{name}()"),
        (Form::Whole(_) | Form::Real(_), Form::Whole(_) | Form::Real(_)) => format!("({}) {own}", type_name(w, to)),
        (Form::Enum(a, _), Form::Enum(b, _)) if a == b => text.into(),
        (Form::Enum(..), Form::Enum(symbol, _)) => format!("{}.valueOf({own}.name())", w.global(symbol)),
        (Form::Enum(..), _) => format!("{own}.name()"),
        (Form::Text, Form::Enum(symbol, _)) => format!("{}.valueOf({text})", w.global(symbol)),
        (Form::List(..), _) => {
            let list = as_list(w, (text, from));
            held(w, list, to)
        }
        _ => text.into(),
    }
}

pub fn binary(w: &mut Writer, (left, a): Spelled, operator: Operator, (right, b): Spelled) -> String {
    use Form::{Bool, Duration, Enum, Instant, Real, Special, Text, Unknown, Whole};
    use Operator::{Add, And, Divide, Equal, Multiply, Or, Remainder, Subtract, Unequal};
    let (sign, verb) = (operator.sign(), if operator == Add { "plus" } else { "minus" });
    match (w.catalog.form(a), operator, w.catalog.form(b)) {
        (_, And | Or, _) => format!("{left} {} {right}", if operator == And { "&&" } else { "||" }),
        (Whole(_), Multiply, Duration) => format!("{right}.multipliedBy({left})"),
        (Bool | Whole(_) | Real(_), ..) | (Text, Add, _) | (Enum(..), Equal | Unequal, _) => {
            format!("{left} {sign} {right}")
        }
        (Special(..), ..) if operator.compares() => format!("{left}.compareTo({right}) {sign} 0"),
        (_, Equal | Unequal, _) => {
            format!("{}Objects.equals({left}, {right})", if operator == Equal { "" } else { "!" })
        }
        (Unknown(_), ..) => format!("{left} {sign} {right}"),
        _ if operator.compares() => format!("{left}.compareTo({right}) {sign} 0"),
        (Special("BigDecimal", _), Divide, _) => format!("{left}.divide({right}, MathContext.DECIMAL128)"),
        (Special("BigDecimal", _), ..) => {
            let method =
                [(Add, "add"), (Subtract, "subtract"), (Multiply, "multiply")].into_iter().find(|it| it.0 == operator);
            format!("{left}.{}({right})", method.map_or("remainder", |it| it.1))
        }
        (Special("LocalDate", _), _, Duration) => format!("{left}.{verb}Days({right}.toDays())"),
        (Special("LocalDate", _), ..) => format!("Duration.between({right}.atStartOfDay(), {left}.atStartOfDay())"),
        (Instant | Special(..), _, Instant | Special(..)) => format!("Duration.between({right}, {left})"),
        (Duration, Divide, Duration) => format!("{left}.toNanos() / {right}.toNanos()"),
        (Duration, Remainder, _) => format!("Duration.ofNanos({left}.toNanos() % {right}.toNanos())"),
        (Duration, Multiply | Divide, _) => {
            format!("{left}.{}By({right})", if operator == Multiply { "multiplied" } else { "divided" })
        }
        _ => format!("{left}.{verb}({right})"),
    }
}
