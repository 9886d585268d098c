use expect_test::{Expect, expect};
use itertools::Itertools;
use proviso_domain::{CodeType, CodeValue, Prototype, Shape, Uses, Variable};

use crate::fixture::{index_of, repository};

fn check(fixture: &str, expected: Expect) {
    let index = index_of(&repository(fixture));
    let types = index.types.iter().map(|(symbol, def)| {
        let shape = match &def.shape {
            Shape::Wraps(inner) => format!("wraps {}", ty(inner)),
            Shape::Struct(fields) => format!("struct({})", variables(fields)),
            Shape::Interface(methods) => {
                let methods = methods.iter().map(|it| format!("{}{}", it.name, prototype(&it.prototype)));
                format!("interface({})", methods.chain(def.embeds.iter().map(ty)).join(", "))
            }
            other => format!("{other:?}"),
        };
        format!("type {} {shape}{}", symbol.name, doc(&def.doc))
    });
    let constants = index.constants.iter().map(|(symbol, constant)| {
        let value = constant.value.as_ref().map_or_else(|| uses(&constant.uses), |value| format!(" = {value}"));
        format!("const {}{value}{}", symbol.name, doc(&constant.doc))
    });
    let functions = index.functions.values().map(|function| {
        let (parameters, results) = (variables(&function.parameters), variables(&function.results));
        let uncallable = function.uncallable.iter().map(|why| format!(" [{why}]")).join("");
        format!(
            "func {}({parameters}) ({results}){uncallable}{}{}",
            function.id,
            uses(&function.uses),
            doc(&function.doc)
        )
    });
    expected.assert_eq(&(types.chain(constants).chain(functions).chain(index.warnings.clone()).join("\n") + "\n"));
}

fn ty(code: &CodeType) -> String {
    match code {
        CodeType::Named(symbol) => symbol.name.clone(),
        CodeType::Integer(name) | CodeType::Float(name) => name.clone(),
        CodeType::List(item) => format!("[]{}", ty(item)),
        CodeType::Pointer(item) => format!("*{}", ty(item)),
        CodeType::Map(key, item) => format!("map[{}]{}", ty(key), ty(item)),
        CodeType::Function(own) => format!("func{}", prototype(own)),
        other => format!("{other:?}"),
    }
}

fn prototype(Prototype { parameters, variadic, results, .. }: &Prototype) -> String {
    let [parameters, results] = [parameters, results].map(|types| types.iter().map(ty).join(", "));
    format!("({parameters}{}) ({results})", if *variadic { "..." } else { "" })
}

fn variables(list: &[Variable]) -> String {
    list.iter().map(|it| format!("{} {}{}", it.name, ty(&it.ty), doc(&it.doc)).trim().to_owned()).join(", ")
}

fn doc(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!(" <{text}>") }
}

fn uses(uses: &Uses) -> String {
    let parts = [
        ("calls", uses.calls.iter().join(" ")),
        ("constants", uses.constants.iter().map(|symbol| &symbol.name).join(" ")),
        ("fields", uses.fields.iter().join(" ")),
        ("figures", uses.figures.iter().join(" ")),
        ("texts", uses.texts.iter().join(" ")),
    ];
    parts.iter().filter(|(_, list)| !list.is_empty()).map(|(name, list)| format!("; {name} {list}")).join("")
}

#[test]
fn constants_fold_across_files_and_packages() {
    check(
        r#"
-- meter/a.go --
package meter
import ("time"; cash "example.test/town/money")
// Limits of a stay.
const (
    // Longest allowed.
    longest = 14 * day // two weeks
    cap, half = 5 * cash.Dollar, 7 / 2
    share = 7 / 2.0
    opens = 8*time.Hour + 45*time.Minute
    hours = int(day / time.Hour)
    mask, label = 0x10 | 0b1 | 1_000 << 1, "a\tb" + `\c`
)
var perZone = map[string]cash.Cents{"centre": 2 * cash.Dollar, "edge": -50}
-- meter/z.go --
package meter
import "time"
const day = 24 * time.Hour
-- money/money.go --
package money
type Cents int64
const Dollar Cents = 1e2"#,
        expect![[r#"
            type Cents wraps int64
            const cap = 500 <Limits of a stay.>
            const day = 86400s
            const half = 3 <Limits of a stay.>
            const hours = 24 <Limits of a stay.>
            const label = "a\tb\\c" <Limits of a stay.>
            const longest = 1209600s <Limits of a stay. Longest allowed. two weeks>
            const mask = 2001 <Limits of a stay.>
            const opens = 31500s <Limits of a stay.>
            const perZone; constants Dollar; figures -50 200; texts centre edge
            const share = 3.5 <Limits of a stay.>
            const Dollar = 100
        "#]],
    );
}

#[test]
fn kinds_are_enumerations_and_amounts_are_not() {
    check(
        r#"
-- kinds.go --
package town
type (Permit int; Surface string; Reply int; Floor int; Cents int64; Size int; Plate string)
const (_ Permit = iota; Visitor; Resident; Usual = Visitor)
const (Paved Surface = "paved"; Gravel = Surface("gravel"))
const (ReplyFine Reply = 200; ReplyGone Reply = 410)
const (Ground Floor = 0; Roof Floor = 1)
const (Cent Cents = 1; Dollar Cents = 100; minFee Cents = 30)
const (KB Size = 1 << (10 * (iota + 1)); MB)
const NoPlate Plate = "-""#,
        expect![[r#"
            type Cents wraps int64
            type Floor Enum(["Ground", "Roof"])
            type Permit Enum(["Visitor", "Resident"])
            type Plate wraps Text
            type Reply Enum(["ReplyFine", "ReplyGone"])
            type Size wraps int
            type Surface Enum(["Paved", "Gravel"])
            const Cent = 1
            const Dollar = 100
            const Gravel = "gravel"
            const Ground = 0
            const KB = 1024
            const MB = 1048576
            const NoPlate = "-"
            const Paved = "paved"
            const ReplyFine = 200
            const ReplyGone = 410
            const Resident = 2
            const Roof = 1
            const Usual = 1
            const Visitor = 1
            const minFee = 30
        "#]],
    );
}

#[test]
fn signatures_and_fields_have_types_and_comments() {
    check(
        r#"
-- lot/lot.go --
package lot
import ("context"; "sync"; clock "time")
type Minutes = int
type Gate interface{ Open() }
type Bay struct{ Wide, lit bool }
// A Stay is one visit.
type Stay struct {
    *Bay
    sync.Mutex
    // When it began.
    From clock.Time `json:"from"`
    Paid Minutes // so far
    Notes map[string]string
}
// Extend adds time.
//
//go:noinline
func (s *Stay) Extend(_ context.Context, by ...clock.Duration) (left float64, err error) { return }
func First[T any](items []T) T { return items[0] }
func init() {}"#,
        expect![[r#"
            type Bay struct(Wide Bool, lit Bool)
            type Gate interface(Open() ())
            type Stay struct(Bay *Bay, Mutex Opaque("sync.Mutex"), From Instant <When it began.>, Paid int <so far>, Notes map[Text]Text) <A Stay is one visit.>
            func lot.First(items []int) (int); figures 0
            func lot.Stay.Extend(Ambient("context.Context"), by []Duration) (left float64, err Error) <Extend adds time.>
        "#]],
    );
}

#[test]
fn bodies_use_what_their_names_mean_in_scope() {
    check(
        r#"
-- lot/lot.go --
package lot
type Bay struct{ Width int }
type Van struct{ Bay; Next []*Van }
type Gate interface{ Lift() }
type arm struct{}
func (Bay) Size() int { return 0 }
func (Van) Add() {}
func (arm) Size() int { return 0 }
func (arm) Lift() {}
func Find() (*Van, error) { return nil, nil }
-- app/app.go --
package app
import ("time"; "example.test/town/lot")
const limit, Width = 9, 4
func promoted() { van, _ := lot.Find(); for _, next := range van.Next { next.Size() } }
func byName(gate lot.Gate) { gate.Lift() }
func foreign(at time.Time) { at.Add(3 * 24 * time.Hour); time.Now().Add(1) }
func shadowed(limit int, lot lot.Bay) int { const twice = 2 * 6; return limit + lot.Width + twice }
func literal() any { return []lot.Bay{{Width: limit}} }
func texts(kind string) bool { switch kind { case "van": panic("no") }; return kind == "bus" }"#,
        expect![[r#"
            type Bay struct(Width int)
            type Gate interface(Lift() ())
            type Van struct(Bay Bay, Next []*Van)
            type arm struct()
            const Width = 4
            const limit = 9
            func app.byName(gate Gate) (); calls lot.arm.Lift; fields Lift
            func app.foreign(at Instant) (); figures 1 259200s
            func app.literal() (Opaque("any")); constants limit; figures 9
            func app.promoted() (); calls lot.Bay.Size lot.Find; fields Next
            func app.shadowed(limit int, lot Bay) (int); fields Width; figures 12
            func app.texts(kind Text) (Bool); texts bus van
            func lot.Bay.Size() (int); figures 0
            func lot.Find() (*Van, Error)
            func lot.Van.Add() ()
            func lot.arm.Lift() ()
            func lot.arm.Size() (int); figures 0
        "#]],
    );
}

#[test]
fn only_the_source_of_the_repositorys_modules_is_read() {
    let skipped = ["a_test.go", "vendor/x/a.go", "testdata/a.go", "_old/a.go", "out/a.go", "a_plan9.go"];
    let mut fixture = skipped.iter().map(|path| format!("-- {path} --\npackage town\nfunc Skipped() {{}}\n")).join("");
    fixture += "-- tool/go.mod --\nmodule tool
-- tool/a.go --\npackage tool\nfunc Nested() {}
-- out/.proviso-out --\n{}
-- gen.go --\n// Code generated by hand. DO NOT EDIT.\n\npackage town\nfunc Generated() {}
-- tagged.go --\n//go:build plan9 || (unix && extra)\n\npackage town\nfunc Tagged() {}
-- kept.go --\n//go:build !extra\n\npackage town\nfunc Kept() {}";
    let (root, outside) = (repository(&fixture), repository("-- a.go --\npackage town\nfunc Outside() {}"));
    std::os::unix::fs::symlink(outside.path().join("a.go"), root.path().join("link.go")).unwrap();
    assert_eq!(index_of(&root).functions.keys().join(" "), "tool.Nested town.Kept");
}

#[test]
fn broken_and_deep_code_costs_only_itself() {
    let (open, close) = ("(".repeat(50_000), ")".repeat(50_000));
    let nested = format!("{}1{}", "f(".repeat(120), ")".repeat(120));
    check(
        &format!(
            "-- a.go --\npackage town\nconst deep = {open}1{close}\nfunc f(int) int {{ return {nested} }}
-- b.go --\npackage town\nfunc Before() {{}}\nfunc Broken( {{
-- c.go --\npackage town\nconst p, q, huge = q, p, 1 << 500\ntype A = B\ntype B = A\ntype C struct{{ *C; a A }}"
        ),
        expect![[r#"
            type C struct(C *C, a Opaque("A"))
            const huge; figures 1 500
            const p; constants q
            const q; constants p
            func town.Before() ()
            func town.f(int) (int); calls town.f; figures 1
            a.go:2: this declaration was skipped: it nests too deeply
            b.go:3: this does not parse as Go, so the file was read in part
        "#]],
    );
}

#[test]
fn a_long_chain_of_constants_folds() {
    let chain = (0..20_000).map(|step| format!("const c{step} = c{} + 1\n", step + 1)).join("");
    let index = index_of(&repository(&format!("-- a.go --\npackage town\n{chain}const c20000 = 0")));
    assert_eq!(index.constants.values().next().unwrap().value, Some(CodeValue::Number(20_000.into())));
}

#[test]
fn interfaces_maps_and_functions_keep_their_parts() {
    check(
        r#"
-- gate.go --
package town
import "io"
type (Opener interface { Open(plate string, zones ...int) (bool, error) }; Gate interface { Opener; io.Closer; io.Reader })
type (Hook func(map[string][]Gate) error; Knot = map[string]func(Knot, Knot) Knot; Rope struct{})"#,
        expect![[r#"
            type Gate interface(Close() (Error), Opener, Opaque("io.Reader"))
            type Hook wraps func(map[Text][]Gate) (Error)
            type Opener interface(Open(Text, []int...) (Bool, Error))
            type Rope struct()
        "#]],
    );
}
