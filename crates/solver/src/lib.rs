//! Puts the constraints of rules to the `z3` program, which is looked for on `PATH`.

use std::cell::Cell;
use std::collections::HashMap;
use std::io;
use std::sync::{LazyLock, Mutex, PoisonError};

use easy_smt::{Context, ContextBuilder, Response, SExpr};
use proviso_rules::{Answer, Problem, Solver, Term};

/// Z3's own count of work. Unlike a time limit, it gives the same answer on a busy machine.
const EFFORT: &str = "rlimit=3000000";
/// Only for the rare search that does not count its work.
const LAST_RESORT: &str = "-t:10000";
const MAX_REMEMBERED: usize = 4096;

/// Pages ask the same questions on every visit, and each costs a process.
static ANSWERS: LazyLock<Mutex<HashMap<Problem, Answer>>> = LazyLock::new(Mutex::default);

thread_local! {
    /// A running process, with how many problems it has seen.
    static REFUTER: Cell<Option<(Context, usize)>> = const { Cell::new(None) };
}

pub struct Z3;

impl Solver for Z3 {
    fn solve(&self, problem: &Problem) -> Answer {
        let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answers().get(problem) {
            return known.clone();
        }
        let answer = match ask(problem) {
            Ok(answer) => answer,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Answer::Unknown(
                    "the `z3` program, which solves conditions across inputs, is not installed".into(),
                );
            }
            Err(error) => Answer::Unknown(format!("z3 failed ({error})")),
        };
        let mut answers = answers();
        if answers.len() >= MAX_REMEMBERED {
            answers.clear();
        }
        answers.insert(problem.clone(), answer.clone());
        answer
    }
}

/// Starting Z3 costs far more than most problems, and most have no solution. One process refutes those in turn. A
/// solution comes from a fresh one, so that it does not depend on what was asked before.
fn ask(problem: &Problem) -> io::Result<Answer> {
    let running = REFUTER.take().filter(|(_, seen)| *seen < MAX_REMEMBERED);
    let (mut refuter, seen) = running.map_or_else(|| start().map(|z3| (z3, 0)), Ok)?;
    refuter.push()?;
    state(&mut refuter, problem)?;
    let is_impossible = refuter.check()? == Response::Unsat;
    refuter.pop()?;
    REFUTER.set(Some((refuter, seen + 1)));
    if is_impossible {
        return Ok(Answer::Impossible);
    }
    let mut z3 = start()?;
    let variables = state(&mut z3, problem)?;
    Ok(match z3.check()? {
        Response::Sat if variables.is_empty() => Answer::Model(Vec::new()),
        Response::Sat => {
            let values = z3.get_value(variables)?.into_iter().map(|(_, value)| integer(&z3, value));
            Answer::Model(values.collect::<Option<_>>().ok_or_else(|| io::Error::other("a value is no integer"))?)
        }
        Response::Unsat => Answer::Impossible,
        Response::Unknown => Answer::Unknown("z3 could not settle it".into()),
    })
}

fn start() -> io::Result<Context> {
    ContextBuilder::new().solver("z3").solver_args(["-smt2", "-in", EFFORT, LAST_RESORT]).build()
}

/// Gives the variables.
fn state(z3: &mut Context, problem: &Problem) -> io::Result<Vec<SExpr>> {
    let variables = problem.variables.iter().map(|name| z3.declare_const(name, z3.int_sort()));
    let variables = variables.collect::<Result<_, _>>()?;
    for assertion in &problem.assertions {
        z3.assert(expression(z3, assertion))?;
    }
    Ok(variables)
}

fn expression(z3: &Context, term: &Term) -> SExpr {
    match term {
        Term::Atom(atom) => z3.atom(atom),
        Term::List(terms) => z3.list(terms.iter().map(|term| expression(z3, term)).collect()),
    }
}

/// SMT-LIB writes a negative number as `(- 5)`.
fn integer(z3: &Context, value: SExpr) -> Option<i64> {
    z3.get_i64(value).or_else(|| z3.get_i64(*z3.get_list(value)?.get(1)?).map(|size| -size))
}
