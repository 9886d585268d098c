mod common;

use expect_test::expect_file;
use itertools::Itertools;

use self::common::rules;

const PARCELS: &str = include_str!("documents/parcels.txt");
const STAFF: &str = include_str!("documents/staff.md");

#[test]
fn articles_join_into_a_rule_for_each_action_and_way() {
    expect_file!["documents/parcels.rules"].assert_eq(&rules("parcels.txt", PARCELS));
}

#[test]
fn lists_and_tables_give_rules() {
    expect_file!["documents/staff.rules"].assert_eq(&rules("staff.md", STAFF));
}

#[test]
fn the_width_of_marks_and_digits_makes_no_difference() {
    let wide = PARCELS.replace(':', "：").replace("100", " １００ ").replace('\n', "\r\n");
    assert_eq!(rules("parcels.txt", &wide), rules("parcels.txt", PARCELS));
}

#[test]
fn a_sentence_that_leans_on_another_text_gives_no_rule() {
    assert_ne!(rules("a.md", "包装破损的，不得寄送。"), "");
    assert_eq!(rules("a.md", "包装破损且属于第五条情形的，不得寄送。"), "");
}

#[test]
fn too_many_inputs_divide_a_rule() {
    let text = "甲乙丙丁戊己庚辛壬癸子丑".chars().map(|door| format!("{door}门关闭的，不得进入。")).join("\n\n");
    let rules = rules("a.md", &text);
    assert_eq!(rules.lines().filter(|line| line.starts_with("rule")).count(), 2, "{rules}");
    assert_eq!(rules.matches("then rejected").count(), 12);
}

#[test]
fn shuffled_words_are_read_without_a_panic() {
    let english =
        "If the door is open, and not only unless (a) \"may\" must exceed to, before otherwise; neither nor 5 days.";
    let chinese = PARCELS.chars().chain(STAFF.chars()).filter(|letter| *letter != '\n').collect_vec();
    let (words, mut random) = (english.split(' ').collect_vec(), fastrand::Rng::with_seed(7));
    let mut sentence = |number: usize| match number % 2 {
        0 => (0..9).map(|_| words[random.usize(..words.len())]).join(" "),
        _ => (0..4).flat_map(|_| chinese[random.usize(..chinese.len())..].iter().take(random.usize(1..9))).collect(),
    };
    let text = (0..1500).map(|number| format!("{}。", sentence(number))).join("\n\n");
    let rules = rules("a.md", &text);
    assert!(rules.lines().filter(|line| line.starts_with("rule")).count() > 20);
}
