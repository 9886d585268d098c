//! A binding and its driver, from their texts.

use proviso_domain::{
    Binding, BindingId, Code, CodeIndex, Driver, Fixture, Function, Knowledge, OutputBinding, Parameter, Review, Rule,
};
use proviso_plans::{Names, default_for, driver_text, read_driver, uses_fixture, with_fixture, without_fixture};
use proviso_rules::Table;

use crate::EditError;
use crate::basis::binding_basis;
use crate::edits::{Edited, invalid};
use crate::renames::fingerprint;

/// A driver as a person edits it, with one line for its package's fixture.
pub fn editable_driver(driver: &Driver) -> String {
    without_fixture(&driver_text(driver))
}

/// Every driver that uses the fixture takes the new steps, or none does.
pub(crate) fn write_fixture(knowledge: &mut Knowledge, package: String, steps: &str, code: Option<&Code>) -> Edited {
    let fixture = Fixture { package, steps: steps.replace("\r\n", "\n").trim_end().trim_start_matches('\n').into() };
    proviso_plans::parse_steps(&fixture.steps).map_err(|it| invalid(&format!("the fixture has a mistake at {it}")))?;
    let code = code.ok_or_else(|| invalid("a fixture cannot be changed without the repository"))?;
    if code.functions().all(|(_, function)| function.id.package() != fixture.package) {
        return Err(invalid(&format!("the code has no package {}", fixture.package)));
    }
    let (mut bindings, standing) = (knowledge.bindings.clone(), Some(&fixture).filter(|it| !it.steps.is_empty()));
    for Binding { driver, .. } in bindings.iter_mut().filter(|it| it.driver.function.package() == fixture.package) {
        let text = editable_driver(driver);
        let Some((index, function)) = code.function(&driver.function).filter(|_| uses_fixture(&text)) else { continue };
        *driver = checked_driver(&text, standing, Names::new(index, function), driver)
            .map_err(|cause| invalid(&format!("{} would break, because {cause}", function.id)))?;
    }
    knowledge.bindings = bindings;
    knowledge.fixtures.retain(|other| other.package != fixture.package);
    knowledge.fixtures.extend(standing.cloned());
    Ok(())
}

fn checked_driver(text: &str, fixture: Option<&Fixture>, names: Names<'_>, before: &Driver) -> Edited<Driver> {
    let text = match (uses_fixture(text), fixture) {
        (false, _) => text.to_owned(),
        (true, Some(fixture)) => with_fixture(text, &fixture.steps, names)?,
        (true, None) => return Err(invalid("its driver says `use fixture`, and its package has none")),
    };
    Ok(read_driver(&text, names, Some(before))?)
}

/// The binding as the texts have it. A driver is checked against the code, so only it needs `code`.
pub(crate) fn edited(
    before: &Binding,
    table: &Table,
    text: &str,
    driver: Option<&str>,
    fixture: Option<&Fixture>,
    code: Option<&Code>,
) -> Result<Binding, EditError> {
    let found = code.and_then(|code| code.function(&before.driver.function));
    let mut binding = before.clone();
    if let Some(driver) = driver {
        code.ok_or_else(|| EditError::Invalid("a driver cannot be changed without the repository".into()))?;
        let (index, function) =
            found.ok_or_else(|| EditError::Missing(format!("the function {}", before.driver.function)))?;
        binding.driver = checked_driver(driver, fixture, Names::new(index, function), &before.driver)?;
        let default = |parameter: &Parameter| {
            let kept = before.driver.parameters.iter().find(|old| *old == parameter);
            let kept = kept.and_then(|old| before.defaults.get(&old.name)).cloned();
            (parameter.name.clone(), kept.unwrap_or_else(|| default_for(index, parameter)))
        };
        binding.defaults = binding.driver.parameters.iter().map(default).collect();
    }
    let text = without_lost_defaults(text, before, &binding);
    with_lines(&binding, table, &text, found.map(|(_, function)| function))
}

fn with_lines(binding: &Binding, table: &Table, text: &str, function: Option<&Function>) -> Result<Binding, EditError> {
    let mut binding = proviso_bind::parse_binding(text, table, binding).map_err(EditError::Invalid)?;
    // Without the code, the next run records the signature that it now rests on.
    binding.review.basis = function.map(|function| binding_basis(table, &function.signature)).unwrap_or_default();
    binding.fingerprint = function.map_or(binding.fingerprint, fingerprint);
    Ok(binding)
}

/// A new binding, from its lines and a driver that has been read.
pub fn written_binding(
    id: BindingId,
    rule: &Rule,
    table: &Table,
    driver: Driver,
    text: &str,
    index: &CodeIndex,
) -> Result<Binding, EditError> {
    let defaults =
        driver.parameters.iter().map(|parameter| (parameter.name.clone(), default_for(index, parameter))).collect();
    let (inputs, reasons, fingerprint) = Default::default();
    let (rule, output, review) = (rule.id.clone(), OutputBinding::Opaque, Review::default());
    let function = index.functions.get(&driver.function);
    with_lines(
        &Binding { id, rule, inputs, defaults, output, reasons, driver, fingerprint, review },
        table,
        text,
        function,
    )
}

/// A parameter that the driver loses or changes takes its old `default` line with it.
fn without_lost_defaults(text: &str, before: &Binding, after: &Binding) -> String {
    let (old, new) = (proviso_bind::binding_text(before), proviso_bind::binding_text(after));
    let has = |text: &str, line: &str| text.lines().any(|own| own == line.trim());
    let is_lost = |line: &str| line.trim_start().starts_with("default ") && has(&old, line) && !has(&new, line);
    text.lines().flat_map(|line| [if is_lost(line) { "" } else { line }, "\n"]).collect()
}
