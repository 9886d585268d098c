//! A small library, and the replies of a model that understands it. They are fixtures, written with the bugs in view.

use itertools::Itertools;
use proviso_fake_model::{Answer, Asked};
use serde_json::{Value as Json, json};

pub const PRD: &str = "# Library

## Background

Readers must have liked the old desk, which charged $7.

## Fines

FR-1: Bring a book back more than 3 days late, and it costs you $2.

FR-2: Any sooner is on the house.

## Deposits

FR-3: Lending a book takes a deposit of $10.

FR-4: If the loan cannot be saved, the deposit is given back.
";

pub const CODE: &str = "package library

const graceDays = 3

type Store interface{ Save(book string) error }

type Wallet interface{ Move(cents int) }

type Desk struct {
	store  Store
	wallet Wallet
}

// Fine is what a late book costs, in cents.
func Fine(days int) int {
	if days >= graceDays {
		return 200
	}
	return 0
}

// Lend takes the deposit and saves the loan.
func (d Desk) Lend(book string) error {
	d.wallet.Move(1000)
	if err := d.store.Save(book); err != nil {
		return err
	}
	return nil
}
";

pub const FINE: &str = "rule Late fine
inputs days: number
output fine: money in $
a: when days > 3 then fine = $2 # FR-1
b: when days <= 3 then fine = $0 # FR-2";

pub const DEPOSIT: &str = "rule Deposit kept
inputs save fails: yes/no
output held: money in $
a: when not save fails then held = $10 # FR-3
b: when save fails then held = $0 # FR-4";

pub const FINE_DRIVER: &str = "driver(days: int) observes int\nobserve Fine(days)";

pub const DEPOSIT_DRIVER: &str = r#"driver(saveFails: bool) observes int
let held = 0
let desk = Desk{store: fake { Save() { if saveFails { fail "full" } } }, wallet: fake { Move(cents) { held += cents } }}
try desk.Lend("a")
observe held"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Figure,
    Functionalities,
    Merge,
    Rules,
    Mend,
    Intents,
    Suspicions,
    Situations,
    Bindings,
    Repair,
}

pub fn step(asked: &Asked) -> Step {
    let signs = [
        ("You describe one figure", Step::Figure),
        ("You read sections", Step::Functionalities),
        ("These functionalities", Step::Merge),
        ("situations that a tester wants tried", Step::Situations),
        ("You turn requirements into rules", Step::Rules),
        ("The checker refused", Step::Mend),
        ("For each function", Step::Intents),
        ("You review code", Step::Suspicions),
        ("You wire rules", Step::Bindings),
        ("These drivers", Step::Repair),
    ];
    signs.into_iter().find(|(sign, _)| asked.message(0).contains(sign)).expect("a known prompt").1
}

pub fn inside<'a>(asked: &'a Asked, tag: &str) -> &'a str {
    let after = asked.message(1).split_once(&format!("<{tag}>\n")).unwrap_or_default().1;
    after.split(&format!("\n</{tag}>")).next().unwrap()
}

/// The number that the request gives to the line with these words.
pub fn number(asked: &Asked, tag: &str, words: &str) -> Option<usize> {
    inside(asked, tag).lines().filter(|line| line.contains(words)).find_map(|line| line.split('.').next()?.parse().ok())
}

pub fn rules(asked: &Asked, fine: &str, deposit: &str) -> Json {
    let rules = [("Fines", fine), ("Deposits", deposit)].into_iter().filter_map(|(section, text)| {
        Some(json!({"section": number(asked, "tasks", section)?, "action": "Observe the amount.", "text": text}))
    });
    json!({"rules": rules.collect_vec()})
}

pub fn bindings(asked: &Asked, tag: &str, fine: &str, deposit: &str) -> Json {
    let drivers = [("Late fine", "Fine", fine), ("Deposit kept", "Desk.Lend", deposit)].into_iter();
    let drivers = drivers.filter_map(|(rule, function, driver)| {
        Some(json!({"rule": number(asked, tag, rule)?, "function": function, "driver": driver}))
    });
    json!({"money_scale": 100, "bindings": drivers.collect_vec()})
}

pub fn reply(asked: &Asked) -> Json {
    match step(asked) {
        Step::Functionalities => {
            let groups = [
                ("Fine a late book", ["Bring a book back", "Any sooner is"]),
                ("Lend a book", ["Lending a book takes", "If the loan cannot"]),
            ];
            let here = groups.into_iter().filter(|(_, quotes)| asked.message(1).contains(quotes[0]));
            let here = here.map(|(name, quotes)| json!({"name": name, "intent": name, "requirements": quotes}));
            json!({"functionalities": here.collect_vec()})
        }
        Step::Rules => rules(asked, FINE, DEPOSIT),
        Step::Intents => json!({"functions": [
            {"name": "Fine", "intent": "Fines a late book"},
            {"name": "Desk.Lend", "intent": "Lends a book against a deposit"}
        ]}),
        Step::Suspicions => json!({"suspicions": []}),
        Step::Bindings => bindings(asked, "rules", FINE_DRIVER, DEPOSIT_DRIVER),
        Step::Merge => json!({"groups": []}),
        Step::Figure | Step::Mend | Step::Situations | Step::Repair => json!({"rules": [], "bindings": []}),
    }
}

pub fn say(reply: Json) -> Option<Answer> {
    Some(Answer::text(reply))
}
