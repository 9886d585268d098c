//! A binding and its driver, from their texts.

use proviso_domain::{Binding, BindingId, Code, CodeIndex, Driver, Function, OutputBinding, Parameter, Review, Rule};
use proviso_plans::{Names, default_for, read_driver};
use proviso_rules::Table;

use crate::EditError;
use crate::basis::binding_basis;

/// The binding as the texts have it. A driver is checked against the code, so only it needs `code`.
pub(crate) fn edited(
    before: &Binding,
    table: &Table,
    text: &str,
    driver: Option<&str>,
    code: Option<&Code>,
) -> Result<Binding, EditError> {
    let found = code.and_then(|code| code.function(&before.driver.function));
    let mut binding = before.clone();
    if let Some(driver) = driver {
        code.ok_or_else(|| EditError::Invalid("a driver cannot be changed without the repository".into()))?;
        let (index, function) =
            found.ok_or_else(|| EditError::Missing(format!("the function {}", before.driver.function)))?;
        binding.driver = read_driver(driver, Names::new(index, function), Some(&before.driver))?;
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
    let (inputs, reasons) = Default::default();
    let (rule, output, review) = (rule.id.clone(), OutputBinding::Opaque, Review::default());
    let function = index.functions.get(&driver.function);
    with_lines(&Binding { id, rule, inputs, defaults, output, reasons, driver, review }, table, text, function)
}

/// A parameter that the driver loses or changes takes its old `default` line with it.
fn without_lost_defaults(text: &str, before: &Binding, after: &Binding) -> String {
    let (old, new) = (proviso_bind::binding_text(before), proviso_bind::binding_text(after));
    let has = |text: &str, line: &str| text.lines().any(|own| own == line.trim());
    let is_lost = |line: &str| line.trim_start().starts_with("default ") && has(&old, line) && !has(&new, line);
    text.lines().flat_map(|line| [if is_lost(line) { "" } else { line }, "\n"]).collect()
}
