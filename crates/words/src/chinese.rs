//! Chinese text, which has no spaces between words and several forms of each mark.

pub fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}')
}

/// Whether a text is Chinese, and not English that quotes some. One character says about as much as three letters.
pub fn is_chinese(text: &str) -> bool {
    let han = text.chars().filter(|letter| is_han(*letter)).count();
    han > 0 && han * 3 >= text.chars().filter(char::is_ascii_alphabetic).count()
}

/// With full-width digits, letters and marks as ASCII, and with spaces only between Latin words.
pub fn narrowed(text: &str) -> String {
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from_u32(letter as u32 - 0xFEE0).unwrap_or(letter),
        '︰' | '﹕' | '∶' => ':',
        '￥' => '¥',
        _ => letter,
    };
    let mut result = String::with_capacity(text.len());
    for run in text.split_whitespace() {
        let latin = |letter: char| letter.is_ascii_alphanumeric();
        if result.ends_with(latin) && run.starts_with(latin) {
            result.push(' ');
        }
        result.extend(run.chars().map(narrow));
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_word_does_not_change_the_language() {
        assert!(is_chinese("VIP 用户可以使用 App"));
        assert!(!is_chinese("The button is labelled 提交 in the Chinese edition."));
    }

    #[test]
    fn widths_and_spaces_make_no_difference() {
        assert_eq!(narrowed("每日 ９︰３０ 开门（Gate B），１０％"), "每日9:30开门(Gate B),10%");
    }
}
