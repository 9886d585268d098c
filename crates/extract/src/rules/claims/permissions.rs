//! The claims of who may not do what.

use itertools::Itertools;
use proviso_rules::{Gist, OWN, Outcome, SIDES, Table, Type};
use proviso_words::words;

use super::super::draft::Condition;
use super::Reader;
use crate::outline::pattern;
use crate::sentences::Sentence;
use crate::tokens::has_any;

pattern!(FORBIDDEN, r"(?i)^\W*(no|n|never|nothing|none|denied|not (permitted|allowed)|cannot|may not|[✗✘❌])?\W*$");
pattern!(GRANTED, r"(?i)^\W*(yes|y|any|all|allowed|permitted|unlimited|no limit|without limit)\b|[✓✔✅]");
pattern!(FOR_OWNERS, r"(?i)\b(their|its|his|her) own\b|^own\b|\btheirs\b");
pattern!(OTHERWISE, r"(?i)\b(or|plus|and any)\b");

const MAX_CELLS: usize = 200;
const ONESELF: [&str; 4] =
    ["their|his|her own", "themselves|themself|himself|herself", "the person who", "the same person"];

pub fn read(reader: &Reader<'_>) -> Vec<(Gist, Table)> {
    self_dealing(reader).into_iter().chain(bans(reader)).collect()
}

fn self_dealing(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let tokens = reader.prose();
    let is_ban =
        has_any(tokens, &["nobody|never", "no one|person", "can|may|must|shall not"]) && has_any(tokens, &ONESELF);
    let row = (vec![Condition::Flag(OWN.into(), true)], Outcome::Rejected(None));
    (is_ban && !has_any(tokens, &["unless|except"]))
        .then(|| (Gist::SelfDealing, reader.table("not on their own", Type::Verdict, vec![row])))
}

/// Read at a table's first row.
fn bans(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let (first, header) = (reader.sentence(), reader.sentence().statement.header?);
    if reader.earlier().next().is_some_and(|before| before.is_read_with(first)) {
        return None;
    }
    let rows = reader.sentences[reader.at..].iter().take_while(|it| it.is_read_with(first)).collect_vec();
    let cells = |row: &Sentence<'_>| row.statement.cells().skip(1).map(str::to_owned).collect_vec();
    let all = rows.iter().flat_map(|row| cells(row)).collect_vec();
    let is_forbidden = |cell: &str| !cell.trim().is_empty() && FORBIDDEN.is_match(cell);
    let is_for_owners = |cell: &str| FOR_OWNERS.is_match(cell) && !OTHERWISE.is_match(cell);
    if all.len() > MAX_CELLS || !all.iter().any(|cell| GRANTED.is_match(cell)) {
        return None;
    }
    let member = |text: &str| words(text).join(" ");
    // Without a plain "no", the columns are the terms of one permission.
    let is_one = !all.iter().any(|cell| is_forbidden(cell));
    let titles = header.iter().skip(1).map(|title| member(&title.text)).collect_vec();
    let columns = if is_one { vec![titles.join(" ")] } else { titles };

    let (mut bans, mut cites, mut permitted) = (Vec::new(), Vec::new(), Vec::new());
    for row in &rows {
        let who = member(row.statement.cells().next()?);
        let cells = if is_one { vec![cells(row).join("; ")] } else { cells(row) };
        let picked = |is_picked: &dyn Fn(&str) -> bool| {
            columns.iter().zip(&cells).filter(|(_, cell)| is_picked(cell)).map(|(it, _)| it.clone()).collect_vec()
        };
        permitted.extend(picked(&|cell| !is_forbidden(cell)).into_iter().map(|column| [who.clone(), column]));
        for (banned, stranger) in [(picked(&is_forbidden), None), (picked(&is_for_owners), Some(false))] {
            let sides = SIDES
                .into_iter()
                .zip([vec![who.clone()], banned.clone()])
                .map(|(side, it)| Condition::Kind(side.into(), it));
            let conditions = sides.chain(stranger.map(|own| Condition::Flag(OWN.into(), own))).collect();
            if !banned.is_empty() {
                bans.push((conditions, Outcome::Rejected(None)));
                cites.push(row.requirement.id.clone());
            }
        }
    }
    let mut table = reader.table("permissions", Type::Verdict, bans);
    table.rows.iter_mut().zip(cites).for_each(|(row, cite)| row.clause.cites = vec![cite]);
    let members = [rows.iter().filter_map(|row| row.statement.cells().next()).map(member).unique().collect(), columns];
    table.inputs.iter_mut().zip(members).for_each(|(input, members)| input.ty = Type::Enumeration(members));
    (!table.rows.is_empty()).then_some((Gist::Ban { permitted }, table))
}
