//! What the checker of call plans says about a real index.

use expect_test::expect;
use itertools::Itertools;
use proviso_domain::DriverBody;
use proviso_plans::{driver_text, plan_of};

use crate::fixture::{index_of, read, repository};
use crate::plans::ROOMS;

const HEADER: &str = "driver(n: int, credits: store.Credits) observes int or refusal\nlet office = Office{}";

#[test]
fn a_mistake_is_placed_and_says_what_would_do() {
    let index = index_of(&repository(ROOMS));
    let steps = [
        "office.Bok({})",
        "office.Book({Guest: 1})",
        "office.Book()",
        "office.Enter(ctx, \"a\")",
        "office.Hold(credits * 1.5)",
        "office.Hold(credits)",
        "office.Hold(office.Hold(1))",
        "office.Rates[Suite] = 1",
        "office.store = fake { Save() {} }",
        "office.store = fake { Room(a, b, c) {} }",
        "office.store = fake { Bookings() { fail \"down\" } }",
        "office.store = fake { Room() { return empty, empty } }",
        "office.wallet = office",
        "office.Notify = fake {}",
        "let room = Room{}",
        "let room = stor.Room{}",
        "let room = store.Room{notes: \"\"}",
        "let wallet = fake Wallet {}",
        "let items = []",
        "let n = 2",
        "let a, b = Seats(1)",
        "try Seats(1)",
        "Zero()",
        "together { office.Hold(1) } and {}",
        "together { n += 1 } and { try office.Hold(n) }",
        "office.clock = fake { Now() { meet } }",
        "for x in office {}",
        "n + 1",
        "observe 1",
        "return 1",
    ];
    let messages = steps.map(|step| {
        let mistake = read(&index, "rooms.Office.Book", &format!("{HEADER}\n{step}\nobserve len(office.Rates)"));
        mistake.map_or_else(
            |it| format!("{step}\n  {}:{} {}\n", it.line, it.column, it.message),
            |_| format!("{step}\n  passes\n"),
        )
    });
    expect![[r#"
        office.Bok({})
          3:8 Office has no Bok; its fields are Rates, Notify, store, wallet, clock, mu, and its methods Book, Cancel, Enter, EnterLocked, Hold
        office.Book({Guest: 1})
          3:14 store.Booking has no field Guest to set; it has Ref, Member, Room, From, Length
        office.Book()
          3:1 this takes (store.Booking), and is given 0
        office.Enter(ctx, "a")
          3:14 a context is supplied for you; leave it out
        office.Hold(credits * 1.5)
          3:21 cannot work out store.Credits * float64; convert one side, as in `int64(…)`
        office.Hold(credits)
          passes
        office.Hold(office.Hold(1))
          3:13 this call gives no value; with `try` before it, it gives whether it was accepted
        office.Rates[Suite] = 1
          3:14 store.Kind has no member Suite; it has Desk, Studio
        office.store = fake { Save() {} }
          3:23 store.Store has no method Save; it has Close, SaveRoom, Add, Within, Room, Bookings
        office.store = fake { Room(a, b, c) {} }
          3:23 this takes (store.RoomID); name each of them, or none
        office.store = fake { Bookings() { fail "down" } }
          3:36 this returns no error, so it cannot fail
        office.store = fake { Room() { return empty, empty } }
          3:32 this returns (*store.Room); an error is left out, and is returned with `fail`
        office.wallet = office
          3:17 expected Wallet, and this is Office, which lacks Charge, Refund
        office.Notify = fake {}
          3:17 the type wanted is a function of (text, text) that returns (); write `fake (…) {…}`
        let room = Room{}
          3:12 there is no type `Room`; did you mean store.Room?
        let room = stor.Room{}
          3:17 there is no variable or package `stor`; the packages are demo, rooms, store
        let room = store.Room{notes: ""}
          3:23 store.Room has no field notes to set; it has ID, Kind, Seats, Taken
        let wallet = fake Wallet {}
          3:5 nothing uses `wallet`
        let items = []
          3:13 nothing here says what type this has; name it, as in `let name: Type = …`
        let n = 2
          3:5 there is already a `n`; to change it, write `n = …`
        let a, b = Seats(1)
          3:8 the call gives (uint); an error is not counted
        try Seats(1)
          3:5 this is never refused, so it needs no `try`
        Zero()
          3:1 a plan cannot call rooms.Zero: it has type parameters that its arguments do not settle
        together { office.Hold(1) } and {}
          3:12 a refusal cannot end a thread; write `try` or `must` before this call
        together { n += 1 } and { try office.Hold(n) }
          3:43 a fake or a thread changes `n`, so read it before or after `together`
        office.clock = fake { Now() { meet } }
          3:31 `meet` waits for a second thread, and this driver has no `together`
        for x in office {}
          3:10 a loop goes over a list, a map or a count, and this is Office
        n + 1
          3:3 this value is not used; a step is a call, an assignment, or starts with a word such as `let`
        observe 1
          4:1 this step is never reached
        return 1
          3:1 a driver ends with `observe`; `return` is for fakes
    "#]].assert_eq(&messages.concat());
}

#[test]
fn a_header_holds_plain_values_and_matches_its_steps() {
    let index = index_of(&repository(ROOMS));
    let drivers = [
        "observe 1",
        "driver(room: store.Room) observes int\nobserve 1",
        "driver(a: list of (b: list of (c: int))) observes int\nobserve 1",
        "driver(a: []int) observes int",
        "driver(a: int, A: int) observes int",
        "driver(fail: bool) observes int",
        "driver() observes int\nSeats(1)",
        "driver() observes int\nfail \"no\"",
        "driver() observes int\nobserve 1\nsource\nreturn 1",
        "driver() observes int\nsource",
    ];
    let messages = drivers.map(|text| read(&index, "rooms.Seats", text).unwrap_err().to_string());
    expect![[r#"
        line 1, column 1: expected a header such as `driver(count: int) observes int or refusal`, and found `observe`
        observe 1
        ^
        line 1, column 20: store.Room is not a plain value; a header holds bool, numbers, text, instant, duration, named types of those, and as a parameter `list of (name: type, …)`. Build the rest in the steps
        driver(room: store.Room) observes int
                           ^
        line 1, column 32: only a driver's parameter can be a list of records
        driver(a: list of (b: list of (c: int))) observes int
                                       ^
        line 1, column 11: write a list's type as `list of T`, and a map's as `map of K to V`
        driver(a: []int) observes int
                  ^
        line 1, column 16: there is already one called A
        driver(a: int, A: int) observes int
                       ^
        line 1, column 8: `fail` is a word of the language; choose another name, or put it in backticks
        driver(fail: bool) observes int
               ^
        line 2, column 1: the header names a value to observe, so the steps must end with `observe`
        Seats(1)
        ^
        line 2, column 1: to fail, the header must say `or refusal`
        fail "no"
        ^
        line 2, column 1: a driver has either steps or source text
        observe 1
        ^
        line 2, column 1: the source text must follow this line
        source
        ^"#]].assert_eq(&messages.iter().join("\n"));
}

#[test]
fn a_driver_is_kept_as_written_and_checked_again_when_the_code_changes() {
    let index = index_of(&repository(ROOMS));
    let saved = "\u{feff}  # Four to a table.\r\n  driver(\r\n tables: uint,\r\n kind: store.Kind,\r\n) observes uint\r\n  observe Seats(tables)  # all\r\n";
    let driver = read(&index, "rooms.Seats", saved).unwrap();
    assert_eq!(driver.body, DriverBody::Plan("# Four to a table.\nobserve Seats(tables)  # all".into()));
    assert_eq!(read(&index, "rooms.Seats", &driver_text(&driver)).unwrap(), driver);

    let changed = index_of(&repository(&ROOMS.replace("Seats(tables uint)", "Seats(tables, spare uint)")));
    expect![[r#"
        line 3, column 9: this takes (uint, uint), and is given 1
        observe Seats(tables)  # all
                ^"#]]
    .assert_eq(&plan_of(&changed, &driver).unwrap_err());
}
