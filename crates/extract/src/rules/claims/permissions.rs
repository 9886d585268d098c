//! The claims of who may not do what.

use itertools::Itertools;
use proviso_rules::{Gist, OWN, Outcome, SIDES, Table, Type};
use proviso_words::words;

use super::super::draft::Condition;
use super::{Reader, quotes, text};
use crate::outline::pattern;
use crate::sentences::Sentence;
use crate::tokens::has_any;

pattern!(FORBIDDEN, r"(?i)^\W*(no|n|never|nothing|none|denied|not (permitted|allowed)|cannot|may not|[✗✘❌])?\W*$");
pattern!(GRANTED, r"(?i)^\W*(yes|y|any|all|allowed|permitted|unlimited|no limit|without limit)\b|[✓✔✅]");
pattern!(
    FOR_OWNERS,
    r"(?i)(\b(their|its|his|her)|[’']s) own\b|^own\b|\btheirs\b|\bthey (work|manage|run|own|lead|head)\b|\bwho owns\b"
);
pattern!(
    TIED,
    r"(?i)\b(of|at|for) (the|that) (same \w+|\w+( \w+)? (that|which|where|whose)\b)|\b(that|who) \w+ it\b|\b(of|at|for) (the|that) \w+[’']s own\b"
);
pattern!(ALTERNATIVE, r"(?i),? or |[,;] ");
pattern!(OTHERWISE, r"(?i)\b(or|plus|and any)\b");

const MAX_CELLS: usize = 200;
const MAX_CELL_WORDS: usize = 8;
const ROLE_WORDS: usize = 3;
const ONESELF: [&str; 4] =
    ["their|his|her own", "themselves|themself|himself|herself", "the person who", "the same person"];

pub fn read(reader: &Reader<'_>) -> Vec<(Gist, Table)> {
    [self_dealing(reader), own_only(reader), bans(reader)].into_iter().flatten().collect()
}

fn self_dealing(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let tokens = reader.prose();
    let is_ban =
        has_any(tokens, &["nobody|never", "no one|person", "can|may|must|shall not"]) && has_any(tokens, &ONESELF);
    let row = (vec![Condition::Flag(OWN.into(), true)], Outcome::Rejected(None));
    (is_ban && !has_any(tokens, &["unless|except"]))
        .then(|| (Gist::SelfDealing, reader.table("not on their own", Type::Verdict, vec![row])))
}

/// A row with a cell such as "their own branch", or a sentence that says "only" of the same.
fn own_only(reader: &Reader<'_>) -> Option<(Gist, Table)> {
    let (own, tokens) = (reader.sentence(), reader.prose());
    let who = if own.is_row() {
        let is_for_owners =
            |cell: &str| FOR_OWNERS.is_match(cell) && !OTHERWISE.is_match(cell) && words(cell).len() <= MAX_CELL_WORDS;
        // With a column for each action, the function's name would have to say which it is.
        let is_one = own.statement.cells().all(|cell| !is_forbidden(cell));
        own.statement.cells().next().filter(|_| is_one && own.statement.cells().skip(1).any(is_for_owners))?.into()
    } else {
        if let Some(gist) = tied_alternatives(reader) {
            return Some(only_their_own(reader, gist));
        }
        let is_granted = has_any(tokens, &["may|can"]) && !has_any(tokens, &["nobody|never|not|no|any|also"]);
        let is_limited = (is_granted || has_any(tokens, &["only"])) && FOR_OWNERS.is_match(&own.requirement.quote);
        let end = tokens.windows(2).position(|pair| pair[0].is(",|;") && pair[1].is("or|and|but|while"));
        let before = reader.previous().filter(|_| tokens.first().is_some_and(|it| it.is("both|they|either|neither")));
        is_limited
            .then(|| format!("{} {}", quotes(before.into_iter()), text(&tokens[..end.unwrap_or(tokens.len())])))?
    };
    Some(only_their_own(reader, Gist::OwnOnly { who, free: None, figures: reader.figures() }))
}

/// Of those whom a sentence permits, the ones that it ties to the thing: "or by an editor of the journal that took it".
fn tied_alternatives(reader: &Reader<'_>) -> Option<Gist> {
    let (tokens, quote) = (reader.prose(), &reader.sentence().requirement.quote);
    let role = |text: &str| words(text).into_iter().rev().take(ROLE_WORDS).rev().join(" ");
    let (tied, free): (Vec<_>, Vec<_>) = ALTERNATIVE.split(quote).partition(|part| TIED.is_match(part));
    let who = tied.iter().filter_map(|part| Some(role(&part[..TIED.find(part)?.start()]))).join(" ");
    let free = has_any(tokens, &["only", "nobody|one else"]).then(|| free.into_iter().map(role).join(" "));
    (!who.is_empty() && has_any(tokens, &["may|can|allowed|permitted"])).then_some(Gist::OwnOnly {
        who,
        free,
        figures: reader.figures(),
    })
}

fn only_their_own(reader: &Reader<'_>, gist: Gist) -> (Gist, Table) {
    let row = (vec![Condition::Flag(OWN.into(), false)], Outcome::Rejected(None));
    (gist, reader.table("only their own", Type::Verdict, vec![row]))
}

fn is_forbidden(cell: &str) -> bool {
    !cell.trim().is_empty() && FORBIDDEN.is_match(cell)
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
    if all.len() > MAX_CELLS || !all.iter().any(|cell| GRANTED.is_match(cell)) {
        return None;
    }
    let member = |text: &str| words(text).join(" ");
    let columns = header.iter().skip(1).map(|title| member(&title.text)).collect_vec();
    let (mut bans, mut cites, mut permitted) = (Vec::new(), Vec::new(), Vec::new());
    for row in &rows {
        let who = member(row.statement.cells().next()?);
        let (banned, open): (Vec<_>, Vec<_>) = columns.iter().zip(cells(row)).partition(|(_, cell)| is_forbidden(cell));
        permitted.extend(open.into_iter().map(|(column, _)| [who.clone(), column.clone()]));
        if !banned.is_empty() {
            let members = [vec![who], banned.into_iter().map(|(column, _)| column.clone()).collect()];
            let sides = SIDES.into_iter().zip(members).map(|(side, members)| Condition::Kind(side.into(), members));
            bans.push((sides.collect(), Outcome::Rejected(None)));
            cites.push(row.requirement.id.clone());
        }
    }
    let mut table = reader.table("permissions", Type::Verdict, bans);
    table.rows.iter_mut().zip(cites).for_each(|(row, cite)| row.clause.cites = vec![cite]);
    let members = [rows.iter().filter_map(|row| row.statement.cells().next()).map(member).unique().collect(), columns];
    table.inputs.iter_mut().zip(members).for_each(|(input, members)| input.ty = Type::Enumeration(members));
    (!table.rows.is_empty()).then_some((Gist::Ban { permitted }, table))
}
