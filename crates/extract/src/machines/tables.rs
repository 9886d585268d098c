//! Tables of moves: a row for each move, or a grid with a row for each state.

use itertools::Itertools;
use proviso_domain::Guard;

use super::{ABOUT_STATES, Lifecycle, Step, named, spoken};
use crate::outline::{Statement, pattern};

pattern!(
    FROM,
    r"(?i)^((from|current|source|old|start|initial)( (state|status))?|state|status|(当前|起始|初始|原|源|前置)?状态)$"
);
pattern!(
    TO,
    r"(?i)^(to|(to|next|new|target|end|resulting|allowed next) (states?|status(es)?)|next|(can|may) (move|go) to|becomes|"
    r"(目标|下一|新|后续|后置|结果)状态)$"
);
pattern!(EVENT, r"(?i)^(event|action|trigger|on|via|operation|(触发)?(事件|操作|动作))$");
pattern!(GUARD, r"(?i)^(guard|conditions?|only if|if|(前置|触发)?条件)$");
pattern!(ALLOWED, r"(?i)^(allowed|permitted|valid|是否允许)\??$");
pattern!(GRID, r"(?i)^(?:from|state|status|状态)\s*[\\/]\s*(?:(to)|event|action|事件|操作)$");
pattern!(REFUSED, r"(?i)^(no|n|✗|✘|❌|not allowed|refused|invalid|error|否|不允许)$");
pattern!(NOTHING, r"(?i)^([-–—]*|n/?a|\(?none\)?|\(?(final|terminal)\)?|无)$");
pattern!(NOWHERE, r"(?i)^(\[\*\]|\((start|new)\))$");
pattern!(ANY, r"(?i)^(\*|any( state| status)?|任意(状态)?)$");
pattern!(SEPARATOR, r"(?i)\s*(?:,? or |,|/|、|，|或)\s*");

pub fn read(rows: &[Statement<'_>]) -> Option<Lifecycle> {
    let header = rows[0].header?;
    let grid = GRID.captures(&header.first()?.text);
    let mut machine = match grid {
        Some(found) => {
            Lifecycle::of(String::new(), rows.iter().flat_map(|row| grid_row(row, found.get(1).is_some())).collect())
        }
        None => listed(rows)?,
    };
    let is_state = |name: &String| name.starts_with(char::is_alphabetic) && name.split(' ').count() <= 4;
    machine.name = named("", &rows[0]);
    machine.closed_by = Some(rows[0].place());
    (machine.steps.iter().filter(|step| step.to.is_some()).count() >= 2 && machine.states.iter().all(is_state))
        .then_some(machine)
}

fn listed(rows: &[Statement<'_>]) -> Option<Lifecycle> {
    let header = rows[0].header?;
    let column = |wanted: &regex::Regex| header.iter().position(|cell| wanted.is_match(&cell.text));
    let (from, to, event, guard, allowed) =
        (column(&FROM)?, column(&TO)?, column(&EVENT), column(&GUARD), column(&ALLOWED));
    let cell = |row: &Statement<'_>, column: Option<usize>| {
        column.and_then(|at| row.cells().nth(at)).filter(|text| !NOTHING.is_match(text)).unwrap_or_default().to_owned()
    };
    let (mut steps, mut ends, mut first) = (Vec::new(), Vec::new(), None);
    for row in rows {
        let (sources, targets) = (states(&cell(row, Some(from))), states(&cell(row, Some(to))));
        if sources.is_empty() {
            first = first.or(targets.first().map(|state| (state.clone(), row.place())));
            continue;
        }
        ends.extend(sources.iter().filter(|_| targets.is_empty()).map(|state| (state.clone(), row.place())));
        for target in targets {
            let mut step = Step::new(sources.clone(), target, &cell(row, event), vec![row.place()]);
            step.guards.extend(
                Some(cell(row, guard)).filter(|text| !text.is_empty()).map(|text| Guard { text, ..Guard::default() }),
            );
            step.to = step.to.filter(|_| !REFUSED.is_match(&cell(row, allowed)));
            steps.push(step);
        }
    }
    // Fares between places have the same two columns, and figures in a third.
    let says_so = event.is_some()
        || ABOUT_STATES.is_match(&[&*header[from].text, &header[to].text, &rows[0].section.title()].join(" "));
    let has_figures = rows.iter().any(|row| crate::figures::has_figure(&row.text()));
    let is_chained =
        steps.iter().any(|step| steps.iter().any(|next| step.to.as_ref().is_some_and(|to| next.from.contains(to))));
    if !(says_so || is_chained && !has_figures) {
        return None;
    }
    // "Any" is every state that has a move of its own.
    let live =
        steps.iter().flat_map(|step| &step.from).filter(|state| !ANY.is_match(state)).unique().cloned().collect_vec();
    for step in steps.iter_mut().filter(|step| step.from.iter().any(|state| ANY.is_match(state))) {
        step.from = live.iter().filter(|state| step.to.as_ref() != Some(state)).cloned().collect();
    }
    steps.retain(|step| !step.from.is_empty());
    let mut machine = Lifecycle::of(String::new(), steps);
    let (initial, start) = first.unzip();
    machine.states =
        initial.into_iter().chain(machine.states).chain(ends.iter().map(|(state, _)| state.clone())).unique().collect();
    Some(Lifecycle { ends, start, ..machine })
}

/// The columns are either states, with a mark where the move is allowed, or events, with the state that follows.
fn grid_row(row: &Statement<'_>, columns_are_states: bool) -> Vec<Step> {
    let from = states(row.cells().next().unwrap_or_default());
    let cells = row.header.unwrap_or_default().iter().zip(row.cells()).skip(1);
    let open = cells.filter(|(_, cell)| !from.is_empty() && !NOTHING.is_match(cell) && !REFUSED.is_match(cell));
    let step = |(to, event)| Step::new(from.clone(), spoken(to), event, vec![row.place()]);
    open.map(|(column, cell)| if columns_are_states { (&*column.text, "") } else { (cell, &*column.text) })
        .map(step)
        .collect()
}

fn states(cell: &str) -> Vec<String> {
    SEPARATOR.split(cell).filter(|name| !name.is_empty() && !NOWHERE.is_match(name)).map(spoken).unique().collect()
}
