//! Carries a new name for an input or a member through every cell and every line that uses it.

use std::collections::HashMap;

use itertools::Itertools;
use proviso_records::{Cell, Grid, GridRow, Name, Owner, Spot, Variable, Verb};
use proviso_rules::{Clause, Derived, Expr, Given, Operator, Outcome, Over, STATE, Table, Type, Value};

use crate::context::Context;
use crate::{Mistakes, lines, outcomes};

#[derive(Default)]
pub struct Renames {
    inputs: HashMap<String, String>,
    members: Vec<MemberRename>,
    output: Option<String>,
}

struct MemberRename {
    /// The input's old name. The output has none, unless it is a machine's state.
    of: String,
    old: String,
    new: String,
    /// No other variable has a member of that name, so wherever it stands it is this one.
    is_unique: bool,
}

/// Accepts the names that were typed, if they can stand together. Returns the renames, and where something was added.
pub fn settle(grid: &mut Grid, before: &Context, mistakes: &mut Mistakes) -> (Renames, Option<Spot>) {
    let mut renames = Renames::default();
    let mut added = None;
    let all_members = grid.variables().flat_map(|(_, variable)| variable.choices()).counts();
    let in_lists = before.table.inputs.iter().flat_map(|input| input.ty.fields()).flat_map(|field| field.ty.choices());
    let in_lists = in_lists.collect_vec();
    let is_machine = grid.is_machine();

    grid.inputs.retain(|input| !is_blank(&input.name));
    let owners = grid.variables().map(|(owner, _)| owner).collect_vec();
    for &owner in &owners {
        let Some(variable) = grid.variable_mut(owner) else { continue };
        let of = if owner == Owner::Output && !is_machine { String::new() } else { variable.name.known.clone() };
        variable.members.retain(|member| !is_blank(member));
        let mut names = variable.members.iter_mut().collect_vec();
        let has_new = names.iter().any(|name| name.known.is_empty());
        match accept(&mut names, &[]) {
            Ok(changed) => renames.members.extend(changed.into_iter().map(|(old, new)| {
                let is_unique = all_members.get(&old) == Some(&1) && !in_lists.contains(&old.as_str());
                MemberRename { of: of.clone(), old, new, is_unique }
            })),
            Err((_, why)) => drop(mistakes.insert(Spot::Variable(owner), why)),
        }
        let wants_members = variable.name.known.is_empty() && variable.kind == proviso_records::Kind::Choice;
        added = added.or((has_new || wants_members).then_some(Spot::Members(owner)));
    }

    let has_new = grid.inputs.iter().any(|input| input.name.known.is_empty());
    added = added.or(has_new.then_some(Spot::Variable(Owner::Input(grid.inputs.len()))));
    let mut taken = before.table.derived.iter().map(|derived| derived.name.as_str()).collect_vec();
    taken.extend(is_machine.then_some(STATE));
    let mut names = grid.inputs.iter_mut().map(|Variable { name, .. }| name).collect_vec();
    match accept(&mut names, &taken) {
        Ok(changed) => renames.inputs.extend(changed),
        Err((at, why)) => drop(mistakes.insert(Spot::Variable(Owner::Input(at)), why)),
    }
    match accept(&mut [&mut grid.output.name], &[]) {
        Ok(changed) => renames.output = changed.into_iter().next().map(|(_, new)| new),
        Err((_, why)) => drop(mistakes.insert(Spot::Variable(Owner::Output), why)),
    }
    (renames, added)
}

/// The spare field at the end of a list.
fn is_blank(name: &Name) -> bool {
    name.known.is_empty() && name.typed.trim().is_empty()
}

/// Makes every typed name the known one, and returns those that changed; or changes none, and says which is wrong.
fn accept(names: &mut [&mut Name], taken: &[&str]) -> Result<Vec<(String, String)>, (usize, String)> {
    let tidy = |name: &Name| name.typed.split_whitespace().join(" ").replace('"', "'");
    let typed = names.iter().map(|name| tidy(name)).collect_vec();
    let counts = typed.iter().counts();
    for (at, (name, new)) in names.iter().zip(&typed).enumerate() {
        if new.is_empty() {
            return Err((at, "a name cannot be empty".into()));
        }
        if *new != name.known && (counts[new] > 1 || taken.contains(&new.as_str())) {
            return Err((at, format!("there is already a `{new}`")));
        }
    }
    let olds = names.iter_mut().zip(&typed).map(|(name, new)| std::mem::replace(*name, Name::new(new)).known);
    Ok(olds.zip(typed.iter().cloned()).filter(|(old, new)| !old.is_empty() && old != new).collect())
}

impl Renames {
    /// `before` knows the old names. A piece that it cannot read stays as it is, and shows its mistake later.
    pub fn apply(&self, grid: &mut Grid, before: &Context) {
        if self.inputs.is_empty() && self.members.is_empty() && self.output.is_none() {
            return;
        }
        let (old, new) = (&before.table, self.table(&before.table));
        grid.origin.text = reworded_preamble(&grid.origin.text, old, &new);
        grid.rows.iter_mut().for_each(|row| self.row(row, old, &new));
    }

    fn row(&self, row: &mut GridRow, old: &Table, new: &Table) {
        for (column, mut cell) in std::mem::take(&mut row.cells) {
            let of = old.input(&column).map(|_| column.as_str());
            match &mut cell {
                Cell::OneOf(members) | Cell::NoneOf(members) => *members = self.members(of, members),
                Cell::Compares(_) if old.input(&column).is_some_and(|input| input.ty == Type::Text) => {}
                Cell::Compares(held) => held.iter_mut().for_each(|(_, value)| self.formula(value, old)),
            }
            row.cells.insert(self.input(&column), cell);
        }
        if let Ok(also) = old.parse_condition(&row.also) {
            row.also = self.expr(&also).to_string();
        }
        match outcomes::read(old, row) {
            Ok(then) => {
                let clause = self.clause(&Clause { when: None, then, cites: Vec::new() }, old);
                (row.verb, row.object) = outcomes::split(new, &clause.then);
            }
            Err(_) if row.verb == Verb::Member => row.object = self.member(Some(output_key(old)), &row.object),
            Err(_) => {}
        }
        let reading = |line: &str| {
            let word = Some(lines::keyword(line)).filter(|word| ["formerly", "or"].contains(word))?;
            let clause = old.parse_clause(line.trim_start().strip_prefix(word)?).ok()?;
            let said = new.show_clause(&self.clause(&clause, old));
            (said != old.show_clause(&clause)).then(|| lines::reworded(line, &format!("{word} {said}")))
        };
        row.origin.text = row.origin.text.lines().map(|line| reading(line).unwrap_or_else(|| line.into())).join("\n");
    }

    /// The parser reads no formula alone, but any that it can compare with itself.
    fn formula(&self, text: &mut String, old: &Table) {
        if let Ok(Expr::Binary(Operator::Equal, formula, _)) = old.parse_condition(&format!("({text}) = ({text})"))
            && self.expr(&formula) != *formula
        {
            *text = self.expr(&formula).to_string();
        }
    }

    fn input(&self, name: &str) -> String {
        self.inputs.get(name).map_or(name, String::as_str).to_owned()
    }

    /// `of` is the variable that it belongs to, where its place tells.
    fn member(&self, of: Option<&str>, name: &str) -> String {
        let applies = |it: &&MemberRename| it.old == name && of.map_or(it.is_unique, |of| it.of == of);
        self.members.iter().find(applies).map_or(name, |it| &it.new).to_owned()
    }

    fn members(&self, of: Option<&str>, names: &[String]) -> Vec<String> {
        names.iter().map(|name| self.member(of, name)).collect()
    }

    fn value(&self, of: &str, value: &Value) -> Value {
        if let Value::Choice(member) = value { Value::Choice(self.member(Some(of), member)) } else { value.clone() }
    }

    fn expr(&self, expr: &Expr) -> Expr {
        let input = |expr: &Expr| if let Expr::Name(name) = expr { Some(name.clone()) } else { None };
        expr.rewritten(&|part| match part {
            Expr::Name(name) => Some(Expr::Name(self.input(name))),
            Expr::Member(name) => Some(Expr::Member(self.member(None, name))),
            Expr::Field { list, name } => Some(Expr::Field { list: self.input(list), name: name.clone() }),
            Expr::Is(subject, members) => {
                Some(Expr::Is(self.expr(subject).into(), self.members(input(subject).as_deref(), members)))
            }
            Expr::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right) => {
                let of = input(left).or_else(|| input(right));
                let [left, right] = [left, right].map(|side| self.value_of(of.as_deref(), side));
                Some(Expr::binary(*operator, left, right))
            }
            Expr::Over(over) => {
                let [each, filter] = [&over.each, &over.filter].map(|inner| inner.as_ref().map(|it| self.expr(it)));
                Some(Expr::Over(Over { list: self.input(&over.list), each, filter, ..Over::clone(over) }.into()))
            }
            _ => None,
        })
    }

    /// A formula that gives a value of the variable `of`.
    fn value_of(&self, of: Option<&str>, formula: &Expr) -> Expr {
        match formula {
            Expr::Member(name) => Expr::Member(self.member(of, name)),
            Expr::If(parts) => {
                Expr::If([self.expr(&parts[0]), self.value_of(of, &parts[1]), self.value_of(of, &parts[2])].into())
            }
            _ => self.expr(formula),
        }
    }

    fn clause(&self, clause: &Clause, old: &Table) -> Clause {
        let mut renamed = clause.rewritten(&|whole| Some(self.expr(whole)));
        match &mut renamed.then {
            Outcome::Is(formula) => {
                *formula = self.value_of(Some(output_key(old)), clause.formula().unwrap_or(formula));
            }
            Outcome::DiffersBy { input, value, .. } => (*value, *input) = (self.value(input, value), self.input(input)),
            Outcome::ChangesWith(input)
            | Outcome::UnchangedBy(input)
            | Outcome::SameInAnyOrder(input)
            | Outcome::SameInAnySplit { list: input, .. } => *input = self.input(input),
            _ => {}
        }
        renamed
    }

    /// Enough of the renamed table to print its lines with.
    fn table(&self, old: &Table) -> Table {
        let mut new = old.clone();
        new.inputs.iter_mut().for_each(|input| input.name = self.input(&input.name));
        new.output.name = self.output.clone().unwrap_or(new.output.name);
        for derived in &mut new.derived {
            *derived = Derived { formula: self.expr(&derived.formula), ..Derived::clone(derived) }.into();
        }
        for Given { condition, .. } in &mut new.givens {
            *condition = self.expr(condition);
        }
        for examples in &mut new.examples {
            examples.values = examples.values.iter().map(|value| self.value(&examples.input, value)).collect();
            examples.input = self.input(&examples.input);
        }
        new
    }
}

fn output_key(table: &Table) -> &'static str {
    if table.is_machine { STATE } else { "" }
}

/// Each `let`, `given` and `examples` line as `new` prints it, where that is not as `old` does.
fn reworded_preamble(preamble: &str, old: &Table, new: &Table) -> String {
    let (old, new) = (old.to_string(), new.to_string());
    let mut lines = preamble.lines().map(str::to_owned).collect_vec();
    for word in ["let", "given", "examples"] {
        let printed =
            |text: &str| text.lines().filter(|line| lines::keyword(line) == word).map(String::from).collect_vec();
        let (old, new) = (printed(&old), printed(&new));
        let own = lines.iter_mut().filter(|line| lines::keyword(line) == word).collect_vec();
        // With a line that could not be read, the rest cannot be matched up.
        if own.len() == old.len() {
            for ((line, _), new) in own.into_iter().zip(&old).zip(&new).filter(|((_, old), new)| old != new) {
                *line = lines::reworded(line, new);
            }
        }
    }
    lines.join("\n")
}
