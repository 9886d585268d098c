//! Assembles provisions into rules, after Algorithm 1 of LLM4Fin (Xue et al., ISSTA 2024).
//!
//! Everything that is said of one action joins one rule. It is divided where its provisions cannot share a table: they
//! are about different objects or ways of acting, they give one name two types, or they need too many inputs.

mod rows;

use std::fmt::Write;

use itertools::Itertools;
use proviso_rules::{OTHER, Table, Type};
use proviso_words::{capitalised, is_chinese, stems};

use self::rows::{beats, results, verdicts};
use super::draft::label;
use super::elements::{Consequence, Fact, Kind, Provision, quoted};

/// More than a reviewer takes in at once, and than pairwise cases stay few for.
const MAX_INPUTS: usize = 10;
const MAX_PROVISIONS: usize = 24;
/// The provisions on one action that are compared with each other. It keeps long documents linear.
const MAX_JOINED: usize = 200;

/// What a document says of all its rules.
#[derive(Default)]
pub struct Setting {
    /// What it is about. Each becomes an input with one member.
    pub context: Vec<Kind>,
    /// The keys whose members are all known. Any other also has `other`.
    pub families: Vec<Kind>,
    /// The verbs that it uses. A rule about one names it among its inputs, under this key.
    pub actions: Option<Kind>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Output {
    Verdict,
    Completeness,
    Effect,
    Value,
}

pub fn assemble(provisions: &[Provision], setting: &Setting) -> Vec<Table> {
    let key = |provision: &Provision| (output(provision), stems(&provision.action));
    let by_action = provisions.iter().into_group_map_by(|provision| key(provision));
    let mut tables = Vec::new();
    for action in provisions.iter().map(key).unique() {
        for related in by_action[&action].chunks(MAX_JOINED) {
            let narrowest = related.iter().filter(|own| !related.iter().any(|it| covers(own, it) && !covers(it, own)));
            for subject in narrowest.unique_by(|own| (own.object.as_deref().map(stems), &own.scope)) {
                let parts = divide(related.iter().copied().filter(|provision| covers(provision, subject)));
                // The kinds that are told apart anywhere in an action are tried in each of its rules.
                let varied = setting.families.iter().filter(|family| {
                    let mut conditions = related.iter().flat_map(|provision| &provision.when).flat_map(Fact::uses);
                    action.0 == Output::Verdict && conditions.any(|used| used.input == family.key)
                });
                let varied = varied.take(2).collect_vec();
                let texts = parts
                    .iter()
                    .zip(1..)
                    .filter_map(|(part, number)| write(&name(subject, number), subject, part, &varied, setting));
                tables.extend(texts.filter_map(|text| text.parse::<Table>().ok()));
            }
        }
    }
    tables
}

fn output(provision: &Provision) -> Output {
    match provision.result {
        Consequence::Includes(_) => Output::Completeness,
        Consequence::Effect(_) => Output::Effect,
        Consequence::Value(_) => Output::Value,
        _ => Output::Verdict,
    }
}

/// Whether what one provision says also holds for the object and the scope of another.
fn covers(wide: &Provision, narrow: &Provision) -> bool {
    let same_object = |object: &str| narrow.object.as_deref().is_some_and(|own| stems(own) == stems(object));
    wide.object.as_deref().is_none_or(same_object) && wide.scope.iter().all(|kind| narrow.scope.contains(kind))
}

fn divide<'a>(provisions: impl Iterator<Item = &'a Provision>) -> Vec<Vec<&'a Provision>> {
    let mut parts: Vec<Vec<&Provision>> = Vec::new();
    for provision in provisions {
        let fits = |part: &&mut Vec<&Provision>| {
            let atoms = part.iter().chain([&provision]).flat_map(|provision| provision.atoms()).collect_vec();
            let same_output = match (&part[0].result, &provision.result) {
                (Consequence::Value(a), Consequence::Value(b)) => a.unit.goes_with(&b.unit),
                (Consequence::Includes(_), _) => false,
                _ => true,
            };
            same_output && part.len() < MAX_PROVISIONS && inputs(&atoms).is_some_and(|all| all.len() <= MAX_INPUTS)
        };
        match parts.iter_mut().find(fits) {
            Some(part) => part.push(provision),
            None => parts.push(vec![provision]),
        }
    }
    parts
}

/// Each input with its type, or `None` if the facts disagree on one.
fn inputs(atoms: &[Fact]) -> Option<Vec<(&str, Type)>> {
    let uses = atoms.iter().flat_map(Fact::uses).collect_vec();
    let settled = |input: &str| uses.iter().find(|used| used.input == input && used.like.is_none());
    let typed = uses.iter().map(|used| {
        let known = used.like.and_then(|like| settled(like).or_else(|| settled(used.input)));
        (used.input, known.unwrap_or(used).ty.clone())
    });
    let mut inputs: Vec<(&str, Type)> = Vec::new();
    for (input, ty) in typed {
        match (inputs.iter().find(|(known, _)| *known == input), &ty) {
            (None, _) => inputs.push((input, ty)),
            (Some((_, Type::Amount(a))), Type::Amount(b)) if a.goes_with(b) => {}
            (Some((_, known)), _) if *known == ty => {}
            _ => return None,
        }
    }
    Some(inputs)
}

fn name(subject: &Provision, number: usize) -> String {
    let gap = if is_chinese(&subject.action) { "" } else { " " };
    let mut words = [&subject.action].into_iter().chain(&subject.object);
    let action = if subject.action.ends_with("ed") { words.rev().join(gap) } else { words.join(gap) };
    let way = subject.scope.last().map(|kind| &kind.members[0]).filter(|way| !action.contains(*way));
    let name = capitalised(&way.into_iter().chain([&action]).join(": "));
    if number > 1 { format!("{name} ({number})") } else { name }
}

fn write(name: &str, subject: &Provision, part: &[&Provision], varied: &[&Kind], setting: &Setting) -> Option<String> {
    let (output, lines) = match &part[0].result {
        Consequence::Effect(_) => (format!("{}: yes/no", quoted(&subject.action)), results(part)),
        Consequence::Value(value) => {
            (format!("{}: {}", quoted(&subject.action), Type::Amount(value.unit.clone())), results(part))
        }
        _ => ("outcome: verdict".into(), verdicts(part)),
    };
    // "Members may book" has nothing to vary and nothing to break.
    if lines.is_empty() || self::output(subject) != Output::Value && lines.iter().all(|line| line.when.is_empty()) {
        return None;
    }
    let varied = varied.iter().map(|family| Fact::Kind((*family).clone()));
    let atoms = varied.chain(part.iter().flat_map(|provision| provision.atoms())).collect_vec();
    let own = inputs(&atoms)?;
    let action = setting.actions.as_ref().filter(|known| known.members.contains(&subject.action));
    let action =
        action.filter(|_| self::output(subject) == Output::Verdict).map(|known| Kind::one(&known.key, &subject.action));
    let fixed = setting.context.iter().chain(&subject.scope).chain(&action);
    let fixed = fixed.unique_by(|kind| &kind.key).filter(|kind| own.iter().all(|(input, _)| *input != kind.key));
    let fixed = fixed.map(|kind| format!("{}: one of {}", quoted(&kind.key), quoted(&kind.members[0])));
    let declared = own.iter().map(|(input, ty)| match ty {
        Type::Enumeration(_) => format!("{}: {}", quoted(input), enumeration(input, &atoms, part, setting)),
        _ => format!("{}: {ty}", quoted(input)),
    });

    let mut text = format!("rule {}\n", name.replace(['#', '"'], " "));
    for inputs in [fixed.collect_vec(), declared.collect_vec()].iter().filter(|inputs| !inputs.is_empty()) {
        writeln!(text, "inputs {}", inputs.join(", ")).ok()?;
    }
    writeln!(text, "output {output}").ok()?;
    let periods = part.iter().flat_map(|provision| provision.atoms().into_iter().map(|atom| (atom, &provision.cite)));
    for (period, cite) in periods.unique_by(|(atom, _)| atom.to_string()) {
        if let Fact::During { input, name: Some(name), spans } = period {
            writeln!(text, "let {} = {} # {cite}", quoted(&name), Fact::During { input, name: None, spans }).ok()?;
        }
    }
    for (index, line) in lines.iter().enumerate() {
        let when = Fact::all(line.when.clone()).map_or("otherwise".into(), |fact| format!("when {fact} then"));
        let beaten = lines.iter().positions(|other| beats(line, other)).map(label).join(", ");
        let overrides = if beaten.is_empty() { beaten } else { format!(", overrides {beaten}") };
        let cites = line.cites.iter().unique().join(", ");
        writeln!(text, "{}: {when} {}{overrides} # {cites}", label(index), line.then).ok()?;
        if let Some(then) = line.or_else {
            writeln!(text, "or {when} {then} # {cites}").ok()?;
        }
    }
    Some(text)
}

fn enumeration(key: &str, atoms: &[Fact], part: &[&Provision], setting: &Setting) -> String {
    let kinds = atoms.iter().filter_map(|atom| match atom {
        Fact::Kind(kind) if kind.key == key => Some(kind),
        _ => None,
    });
    let family = setting.families.iter().find(|family| family.key == key);
    let mut members = family.into_iter().chain(kinds).flat_map(|kind| &kind.members).unique().cloned().collect_vec();
    let listed = part.iter().any(|provision| {
        matches!(&provision.result, Consequence::Offers(kind) | Consequence::Includes(kind) if kind.key == key)
    });
    // An actor whom every provision names is the only one that the rule speaks of.
    let shared = part.iter().all(|provision| provision.actor.as_ref().is_some_and(|actor| actor.key == key));
    if family.is_none() && !listed && !shared {
        members.push(OTHER.into());
    }
    let one = if members.len() == 1 { "one of " } else { "" };
    format!("{one}{}", members.iter().map(|member| quoted(member)).join(" | "))
}
