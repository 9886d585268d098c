//! What the table's buttons do.

use proviso_records::{Grid, GridChange, GridRow, Origin, Spot};
use proviso_rules::written;

use crate::lines;

/// Returns where the person will want to go on.
pub fn apply(grid: &mut Grid, change: GridChange) -> Option<Spot> {
    match change {
        GridChange::AddRow => {
            let cites = grid.rows.last().map(|row| row.cites.iter().take(1).cloned().collect()).unwrap_or_default();
            grid.rows.push(GridRow { label: fresh_label(grid), cites, ..GridRow::default() });
            Some(Spot::Row(grid.rows.len() - 1))
        }
        GridChange::CopyRow(at) => {
            let copy = GridRow { label: fresh_label(grid), origin: Origin::default(), ..grid.rows.get(at)?.clone() };
            grid.rows.insert(at + 1, copy);
            Some(Spot::Row(at + 1))
        }
        GridChange::RemoveRow(at) => {
            let gone = grid.rows.get(at)?.clone();
            grid.rows.remove(at);
            for row in grid.rows.iter_mut().filter(|row| row.overrides.contains(&gone.label)) {
                // Winning carries through, so a row that won over it still wins over what it beat.
                row.overrides.retain(|label| *label != gone.label && !gone.overrides.contains(label));
                row.overrides.extend(gone.overrides.iter().cloned());
            }
            Some(Spot::Row(at.min(grid.rows.len().checked_sub(1)?)))
        }
        GridChange::RemoveInput(at) => {
            let name = grid.inputs.get(at)?.name.known.clone();
            grid.inputs.remove(at);
            // A state machine's list of events can go while its arrows stay.
            if !(grid.is_machine() && name == proviso_rules::EVENT) {
                grid.rows.iter_mut().for_each(|row| drop(row.cells.remove(&name)));
                let kept = grid.origin.text.lines().filter(|line| !gives_examples(line, &name));
                grid.origin.text = kept.collect::<Vec<_>>().join("\n");
            }
            None
        }
        GridChange::RemoveMember(owner, at) => {
            let members = &mut grid.variable_mut(owner)?.members;
            (at < members.len()).then(|| members.remove(at)).map(|_| Spot::Members(owner))
        }
    }
}

fn gives_examples(line: &str, input: &str) -> bool {
    let rest = line.trim_start().trim_start_matches("examples").trim_start().strip_prefix(&*written(input));
    lines::keyword(line) == "examples" && rest.is_some_and(|rest| rest.trim_start().starts_with(['=', '.']))
}

/// `a` to `z`, then `a2` and so on.
fn fresh_label(grid: &Grid) -> String {
    let suffix = |round: usize| if round == 1 { String::new() } else { round.to_string() };
    let mut labels = (1..).flat_map(|round| ('a'..='z').map(move |letter| format!("{letter}{}", suffix(round))));
    labels.find(|label| grid.rows.iter().all(|row| row.label != *label)).unwrap_or_default()
}
