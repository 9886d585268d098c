use proviso_plans::expectation::Expectation;
use proviso_plans::template::{Settings, Template};

const TEXT: &str = "\
shared log = Log()
shared wood = Wood()
shared shelf = Shelf(wood, «width»)
# Put a box on it
call result = shelf.put(
  |     «box»,
  |     «label»
  | )
watch result

point width: 3
  or 0

point box: small()
  opens Box(«kg»)
  or None

point kg: 1
  or 99

point label:
  or label=«text»

point text: \"a\"
  needs label: label=«text»
  or \"\"

instance heavy
  set kg: 99
  maybe refused with \"too heavy; sorry\"
";

fn filled(settings: &[(&str, &str)]) -> Result<String, String> {
    let settings: Settings = settings.iter().map(|(point, it)| (point.to_string(), it.to_string())).collect();
    let filled = TEXT.parse::<Template>()?.fill(&settings)?;
    Ok([filled.before, vec![filled.call.split_whitespace().collect()]].concat().join("; "))
}

#[test]
fn a_template_prints_as_it_was_written_however_it_was_saved() {
    assert_eq!(TEXT.parse::<Template>().unwrap().to_string(), TEXT);
    assert_eq!(format!("\u{feff}{}", TEXT.replace('\n', "\r\n")).parse::<Template>(), TEXT.parse());
}

#[test]
fn a_helper_is_opened_and_set_up_is_done_again_only_for_a_setting_inside() {
    assert_eq!(filled(&[]).unwrap(), "shelf.put(small(),)");
    assert_eq!(filled(&[("kg", "99")]).unwrap(), "shelf.put(Box(99),)");
    assert_eq!(filled(&[("width", "0")]).unwrap(), "wood = Wood(); shelf = Shelf(wood, 0); shelf.put(small(),)");
    assert_eq!(filled(&[("label", "label=«text»"), ("text", "\"\"")]).unwrap(), "shelf.put(small(),label=\"\")");
}

#[test]
fn settings_that_do_not_fit_are_refused_with_the_cause() {
    for (settings, cause) in [
        (&[("kg", "5")][..], "`5` is no setting of `kg`"),
        (&[("text", "\"\"")], "can be set only while `label`"),
        (&[("box", "None"), ("kg", "99")], "inside a point that another setting replaces"),
    ] {
        assert!(filled(settings).unwrap_err().contains(cause), "{settings:?}");
    }
}

#[test]
fn a_template_that_loops_or_swells_is_refused() {
    let doubling = String::from_iter((0..40).map(|at| format!("point p{at}: «p{0}»«p{0}»\n", at + 1)));
    for (text, cause) in [
        ("call f(«a»)\npoint a: g(«a»)".into(), "stands inside itself"),
        (format!("call f(«p0»)\n{doubling}point p40: x"), "KB long at most"),
        ("call f()\nvary x".into(), "line 2: a line starts with"),
        ("step f()".to_owned(), "a template has one `call`"),
    ] {
        assert!(text.parse::<Template>().unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn an_outcome_is_met_by_what_says_at_least_as_much() {
    let meets = |wanted: &str, seen: &str| wanted.parse::<Expectation>().unwrap().is_met_by(&seen.parse().unwrap());
    assert!(meets("refused with \"full\"", "refused as Error with \"it is full; go\""));
    assert!(meets("a is 1", "b is \"x is y\"; a is 1"));
    assert!(!meets("a is 1", "b is 1") && !meets("accepted", "refused") && !meets("refused as A", "refused as B"));
}
