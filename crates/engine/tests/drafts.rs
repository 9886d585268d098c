//! Every plan that the engine writes is one that a person could have written.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use proviso_bind::Harness;
use proviso_domain::{DriverBody, Monitor};
use proviso_engine::{Isolation, Repositories, Setup, driver_text, index_code};
use proviso_plans::{Names, parse_steps, print_steps, read_driver};

const AWKWARD: &str = r#"package lot
import ("context"; "time"; bay "example.com/lot/v2/go-bay")
type (text string; Plates []text; Hook func(int) error; Level int; Rates map[string]int)
const (low Level = iota; high)
type Gate interface { Open(ctx context.Context, in text, _ int) (bool, error); Now() time.Time }
type Lot struct { in *Level; gate Gate; now func() time.Time; rates Rates; bay.Bay; plates Plates }
func (l *Lot) repeat(ctx context.Context, lot int, fail bool, more ...*bay.Bay) (int, *bay.Bay, error) {
    _, _, _, _, _, _ = l.in, l.gate, l.now, l.rates, l.plates, l.Width
    return 0, nil, nil
}
func (p Plates) Count(sum Hook, feed chan int, when *time.Time) int { return len(p) }
func (h Hook) Run() error { return nil }
func (l Level) Next() Level { return l }
func sum(sum int, bay bay.Bay) (ok bool, result text) { return bay.Width > 0, "" }
func Reset(lot *Lot) { lot.rates = nil }
"#;

fn all_read_back_and_build(repository: &Path) {
    let code = Repositories::at(repository);
    let index = index_code(&code).unwrap().parts.remove(0);
    let mut drivers = Vec::new();
    for function in index.functions.values() {
        for harness in [Harness::new(&index, function, &[]), Harness::lenient(&index, function)].into_iter().flatten() {
            for driver in harness.outputs.iter().map(|output| harness.driver(output)) {
                let (text, DriverBody::Plan(steps)) = (driver_text(&driver), &driver.body) else { panic!("a plan") };
                assert_eq!(print_steps(&parse_steps(steps).unwrap()), *steps);
                let read = read_driver(&text, Names::new(&index, function), None);
                assert_eq!(read.unwrap_or_else(|mistake| panic!("{mistake}\n{text}")), driver);
                drivers.push(driver);
            }
        }
    }
    let setup =
        Setup { cache_dir: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), isolation: Isolation::Sandboxed };
    let (_, mut bench) = proviso_languages::Codebase::read(&code).unwrap().prepare(&setup, &Monitor::silent()).unwrap();
    let built = drivers.iter().zip(bench.build_probes(&drivers).unwrap());
    let problems = built.filter_map(|(driver, probe)| Some(format!("{}\n{}", probe.err()?, driver_text(driver))));
    assert_eq!({ problems }.join("\n\n"), "");
    assert_eq!(drivers.iter().unique_by(|driver| &driver.function).count(), index.functions.len());
}

#[test]
fn the_plans_for_the_example_read_back_and_build() {
    all_read_back_and_build(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/bike-share/repo"));
}

#[test]
fn so_do_those_for_awkward_names_and_types() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("go-bay")).unwrap();
    let bay = "package bay\ntype Bay struct { Width int; IsCovered bool }";
    for (path, text) in
        [("go.mod", "module example.com/lot/v2\n\ngo 1.20\n"), ("lot.go", AWKWARD), ("go-bay/bay.go", bay)]
    {
        fs::write(folder.path().join(path), text).unwrap();
    }
    all_read_back_and_build(folder.path());
}
