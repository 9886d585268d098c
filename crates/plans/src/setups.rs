//! Steps that several drivers share. Each driver gets its own copy, so that it can be read and edited by itself.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::check::UNUSED;
use crate::mistake::{Mistake, Place, listed};
use crate::{Names, read_driver};

const MAX_UNUSED: usize = 50;
const FIXTURE: &str = "fixture";
const USE_FIXTURE: &str = "use fixture";
const FIXTURE_BEGINS: &str = "# the package's fixture";
const FIXTURE_ENDS: &str = "# end of the fixture";

pub fn uses_fixture(driver: &str) -> bool {
    driver.lines().any(|line| line.trim() == USE_FIXTURE)
}

/// The driver's text with its fixture written out, between comments by which `without_fixture` finds it again.
pub fn with_fixture(driver: &str, steps: &str, names: Names<'_>) -> Result<String, Mistake> {
    let setups = BTreeMap::from([(FIXTURE, steps)]);
    // First as it was typed, so that a mistake has the line that its author sees.
    with_setups(driver, &setups, names)?;
    let marked = driver.lines().flat_map(|line| match line.trim() == USE_FIXTURE {
        true => [FIXTURE_BEGINS, USE_FIXTURE, FIXTURE_ENDS].map(|own| line.replace(USE_FIXTURE, own)).into(),
        false => vec![line.to_owned()],
    });
    with_setups(&{ marked }.join("\n"), &setups, names)
}

pub fn without_fixture(driver: &str) -> String {
    let Some((before, rest)) = driver.split_once(FIXTURE_BEGINS) else { return driver.into() };
    match rest.split_once(FIXTURE_ENDS) {
        Some((_, after)) => format!("{before}{USE_FIXTURE}{}", without_fixture(after)),
        None => driver.into(),
    }
}

/// The driver's text with each line `use NAME` written out. A mistake inside a set-up is placed at that line.
pub fn with_setups(driver: &str, setups: &BTreeMap<&str, &str>, names: Names<'_>) -> Result<String, Mistake> {
    // Each with the number of the line that it stands for.
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut used = Vec::new();
    for (number, line) in (1..).zip(textwrap::dedent(driver).lines()) {
        let Some(name) = line.trim().strip_prefix("use ").map(str::trim) else {
            lines.push((number, line.into()));
            continue;
        };
        let unknown = || format!("there is no set-up `{name}`; there is {}", listed(setups.keys()));
        let steps =
            setups.get(name).ok_or_else(|| Place { line: number, column: 1 }.mistake(unknown()).quoting(driver))?;
        let indent = &line[..line.len() - line.trim_start().len()];
        lines.extend(textwrap::dedent(steps).trim().lines().map(|step| (number, format!("{indent}{step}"))));
        used.push(number);
    }
    let mut earlier = None;
    for _ in 0..=MAX_UNUSED {
        let text = lines.iter().map(|(_, line)| line).join("\n");
        let Err(mistake) = read_driver(&text, names, None) else { return Ok(text) };
        let line = lines.get(mistake.line - 1).map_or(mistake.line, |(number, _)| *number);
        // A set-up keeps more than any one driver looks at.
        let unused =
            mistake.message.strip_prefix(UNUSED).map(|name| format!("let _ = {}", name.trim_matches([' ', '`'])));
        let end = lines.iter().rposition(|(number, _)| *number == line && used.contains(number));
        let is_ours = mistake.text.starts_with("let _ = ");
        let mistake = Mistake { line, ..mistake };
        match unused.zip(end) {
            Some((reading, end)) => lines.insert(end + 1, (line, reading)),
            None => return Err(earlier.filter(|_| is_ours).unwrap_or(mistake)),
        }
        earlier = Some(mistake);
    }
    Err(earlier.expect("the loop ran"))
}
