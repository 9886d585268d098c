//! A whole driver as text: its header, and then a call plan or source text.

use itertools::Itertools;
use jiff::civil::{DateTime, datetime};
use proviso_domain::{CodeIndex, CodeType, CodeValue, Decimal, Driver, DriverBody, Parameter, Shape};

use crate::check::check;
use crate::members::Sort;
use crate::mistake::{Checked, Mistake, Place};
use crate::names::{Names, short_name, spell};
use crate::parse::Parser;
use crate::syntax::{Header, Name, Type};
use crate::typed::Plan;

/// A Wednesday morning in the middle of a month, far from every calendar's edges.
pub const PLAIN_INSTANT: DateTime = datetime(2025, 1, 15, 10, 0, 0, 0);
const MAX_BYTES: usize = 64 * 1024;
const SOURCE: &str = "source";
const START: Place = Place { line: 1, column: 1 };

/// The text that a person edits. It needs no index, so a type in the header is always written with its package.
pub fn driver_text(driver: &Driver) -> String {
    let parameters = driver.parameters.iter().map(|it| (it.name.as_str().into(), written(&it.ty))).collect();
    let header = Header { parameters, observes: driver.returns.as_ref().map(written), can_refuse: driver.can_refuse };
    match &driver.body {
        DriverBody::Plan(steps) => format!("{header}\n{steps}"),
        DriverBody::Source(source) => format!("{header}\n{SOURCE}\n{source}"),
    }
}

fn written(ty: &CodeType) -> Type {
    spell(ty, &|symbol| Some(short_name(&symbol.package).to_owned()).filter(|name| !name.is_empty()))
        .unwrap_or(Type::Named(None, "any".into()))
}

/// Reads a driver and checks it against the code. `before` is the driver whose text was edited, if there is one.
pub fn read_driver(text: &str, names: Names<'_>, before: Option<&Driver>) -> Result<Driver, Mistake> {
    let text = text.trim_start_matches('\u{feff}');
    Reader { names, before }.driver(text).map_err(|mistake| mistake.quoting(text))
}

/// The driver's call plan as the code now stands, or `None` for source text. Lines count as in `driver_text`.
pub fn plan_of(index: &CodeIndex, driver: &Driver) -> Result<Option<Plan>, String> {
    let DriverBody::Plan(steps) = &driver.body else { return Ok(None) };
    let focal = index.functions.get(&driver.function);
    let focal = focal.ok_or_else(|| format!("the repository has no function {}", driver.function))?;
    let steps = within_limit(steps).and_then(|()| Parser::new((2..).zip(steps.lines()))?.steps());
    let plan = steps.and_then(|steps| check(Names::new(index, focal), driver, &steps));
    plan.map(Some).map_err(|mistake| mistake.quoting(&driver_text(driver)).to_string())
}

/// An ordinary value for a new parameter. A list holds one record.
pub fn default_for(index: &CodeIndex, Parameter { name, ty }: &Parameter) -> CodeValue {
    if let CodeType::Records(fields) = ty {
        let record = fields.iter().map(|field| (field.name.clone(), default_for(index, field))).collect();
        return CodeValue::Records(vec![record]);
    }
    let is_real = |member: &&String| {
        !["unknown", "unspecified", "invalid", "undefined"].iter().any(|blank| member.to_lowercase().contains(blank))
    };
    if let Some(Shape::Enum(members)) = index.shape(index.underlying(ty))
        && let Some(member) = members.iter().find_or_first(is_real)
    {
        return CodeValue::Member(member.clone());
    }
    match Sort::of(index, ty) {
        Some(Sort::Bool) => CodeValue::Bool(false),
        Some(Sort::Text) => CodeValue::Text(name.clone()),
        Some(Sort::Instant) => CodeValue::Instant(PLAIN_INSTANT),
        Some(Sort::Duration) => CodeValue::Seconds(Decimal::ZERO),
        _ => CodeValue::Number(Decimal::ONE),
    }
}

fn within_limit(text: &str) -> Checked<()> {
    if text.len() > MAX_BYTES {
        return START.refuse(format!("a driver can be {} KB long at most", MAX_BYTES / 1024));
    }
    Ok(())
}

struct Reader<'a> {
    names: Names<'a>,
    before: Option<&'a Driver>,
}

impl Reader<'_> {
    fn driver(&self, text: &str) -> Checked<Driver> {
        within_limit(text)?;
        let lines = text.lines().map(str::trim_end).collect_vec();
        let marker = lines.iter().position(|line| line.trim() == SOURCE);
        let planned = &lines[..marker.unwrap_or(lines.len())];
        let mut parser = Parser::new((1..).zip(planned.iter().copied()))?;
        let (header, [first, last]) = parser.header()?;
        let steps = parser.steps()?;
        let tidy = |lines: &[&str]| textwrap::dedent(&lines.join("\n")).trim_matches('\n').to_owned();
        // Comments above the header stay, below it.
        let below = tidy(&[&planned[..first - 1], &planned[last..]].concat());
        let body = match (marker, steps.first()) {
            (None, _) => DriverBody::Plan(below),
            (Some(_), Some(step)) => return step.at.refuse("a driver has either steps or source text"),
            (Some(marker), None) => match tidy(&lines[marker + 1..]) {
                source if source.is_empty() => {
                    return Place { line: marker + 1, column: 1 }.refuse("the source text must follow this line");
                }
                source => DriverBody::Source(source),
            },
        };
        let driver = Driver {
            function: self.names.focal.id.clone(),
            parameters: self.parameters(&header.parameters, true)?,
            returns: header.observes.as_ref().map(|ty| self.plain(ty)).transpose()?,
            can_refuse: header.can_refuse,
            body,
        };
        if marker.is_none() {
            check(self.names, &driver, &steps)?;
        }
        Ok(driver)
    }

    fn parameters(&self, written: &[(Name, Type)], may_be_lists: bool) -> Checked<Vec<Parameter>> {
        let folded = |name: &&Name| name.text.to_lowercase().replace('_', "");
        if let Some(name) = written.iter().map(|(name, _)| name).duplicates_by(folded).next() {
            return name.at.refuse(format!("there is already one called {name}"));
        }
        let parameter = |(name, ty): &(Name, Type)| {
            let ty = match ty {
                Type::Records(fields) if may_be_lists => CodeType::Records(self.parameters(fields, false)?),
                ty => self.plain(ty)?,
            };
            Ok(Parameter { name: name.text.clone(), ty })
        };
        written.iter().map(parameter).collect()
    }

    fn plain(&self, ty: &Type) -> Checked<CodeType> {
        // Two packages can share a name, and an unedited header must go on meaning what it did.
        let earlier = self.before.iter().flat_map(|it| it.parameters.iter().map(|it| &it.ty).chain(&it.returns));
        let resolved = self.names.resolve(ty);
        let resolved =
            resolved.or_else(|mistake| { earlier }.find(|old| written(old) == *ty).cloned().ok_or(mistake))?;
        if Sort::of(self.names.index, &resolved).is_none() {
            return ty.place().refuse(format!(
                "{ty} is not a plain value; a header holds bool, numbers, text, instant, duration, named types of \
                 those, and as a parameter `list of (name: type, …)`. Build the rest in the steps"
            ));
        }
        Ok(resolved)
    }
}
