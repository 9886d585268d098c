//! What makes a value differ from run to run. Two runs on one day would agree on today's date, so the second is given
//! code whose clocks are more than a year ahead.

use std::sync::LazyLock;

use regex::Regex;

/// By a file's ending: a reading of the clock, and the same 10,007 hours later. `ARGUMENTS` allows one level of brackets.
/// JavaScript's also wavers, since two readings mostly fall into the same millisecond, but not always.
const READINGS: [(&str, &str, &str); 12] = [
    ("go", r"\btime\.Now\(\)", "$0.Add(10007 * time.Hour)"),
    ("go", r"\btime\.(Since|Until)ARGUMENTS", "($0 + 10007*time.Hour)"),
    (
        "py",
        r"\b(\w+\.)?(datetime|date|timezone)\.(now|utcnow|today)ARGUMENTS",
        "($0 + __import__('datetime').timedelta(hours=10007))",
    ),
    ("py", r"\btime\.(time|monotonic|perf_counter)\(\)", "($0 + 36025200)"),
    ("s sx", r"\b(Date|performance)\.now\(\)", "($0 + 36025200000 + Math.floor(Math.random() * 5000))"),
    ("s sx", r"\bnew Date\(\)", "new Date(Date.now() + 36025200000 + Math.floor(Math.random() * 5000))"),
    (
        "java",
        r"\b(Instant|(Local|Zoned|Offset)(Date)?Time)\.now\((Zone[^()]*(\([^()]*\))?)?\)",
        "$0.plus(java.time.Duration.ofHours(10007))",
    ),
    ("java", r"\bLocalDate\.now\((Zone[^()]*(\([^()]*\))?)?\)", "$0.plusDays(417)"),
    ("java", r"\bYear(Month)?\.now\(\)", "$0.plusYears(1)"),
    ("java", r"\bSystem\.(currentTimeMillis|nanoTime)\(\)", "($0 + 36025200000L)"),
    ("java", r"\bnew Date\(\)", "new Date(System.currentTimeMillis() + 36025200000L)"),
    ("java", r"\bClock\.system\w*ARGUMENTS", "Clock.offset($0, java.time.Duration.ofHours(10007))"),
];

static PATTERNS: LazyLock<[Regex; 12]> = LazyLock::new(|| {
    READINGS.map(|(_, pattern, _)| valid(&pattern.replace("ARGUMENTS", r"\([^()]*(\([^()]*\)[^()]*)*\)")))
});
static CHANCE: LazyLock<Regex> = LazyLock::new(|| valid(r"(?i)\brand\.|random|uuid|\bsecrets\.|shuffle"));
/// An address, an identity hash, or a path in a temporary folder.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| valid(r"0x[0-9a-f]{6,}|[\w;]@[0-9a-f]{5,8}\b|/tmp/|proviso-"));

fn valid(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// Nothing if the file reads no clock.
pub fn with_clocks_moved(path: &str, text: &str) -> Option<String> {
    let own = READINGS.iter().zip(&*PATTERNS).filter(|((ends, ..), _)| ends.split(' ').any(|end| path.ends_with(end)));
    let moved = own.fold(text.to_owned(), |text, ((.., later), pattern)| pattern.replace_all(&text, *later).into());
    Some(moved).filter(|moved| moved != text)
}

/// Whether source text may use chance, so that two runs could agree by luck.
pub fn draws_lots(source: &str) -> bool {
    CHANCE.is_match(source)
}

/// Whether a literal says where something happened to lie.
pub fn is_incidental(literal: &str) -> bool {
    INCIDENTAL.is_match(literal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_machines_clock_moves() {
        assert_eq!(with_clocks_moved("A.java", "LocalDate.now()").unwrap(), "LocalDate.now().plusDays(417)");
        assert_eq!(with_clocks_moved("A.java", "LocalDate.now(clock)"), None);
        assert!(with_clocks_moved("a.py", "datetime.now(tz=zone('UTC')).year").unwrap().ends_with("10007)).year"));
        assert_eq!(with_clocks_moved("a.ts", "clock.now() + new Date(0)"), None);
    }
}
