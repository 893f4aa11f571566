//! Upper and lower case.

pub fn is_lower(text: &str) -> bool {
    text.contains(char::is_lowercase) && !text.contains(char::is_uppercase)
}

pub fn is_upper(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}

/// The first character of each word in upper case, and the others in lower case.
pub fn title(text: &str, ends_word: impl Fn(char) -> bool) -> String {
    let mut titled = String::with_capacity(text.len());
    let mut starts_word = true;
    for c in text.chars() {
        if starts_word {
            titled.extend(c.to_uppercase());
        } else {
            titled.extend(c.to_lowercase());
        }
        starts_word = ends_word(c);
    }
    titled
}

/// As [`title`], with the whole text as one word.
pub fn capitalize(text: &str) -> String {
    title(text, |_| false)
}

/// Going through upper case first turns `ß` into `ss`, as Unicode's case folding does.
pub fn fold(text: &str) -> String {
    let upper = text.to_uppercase();
    upper.chars().flat_map(char::to_lowercase).collect()
}

pub fn swap(text: &str) -> String {
    let mut swapped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_uppercase() {
            swapped.extend(c.to_lowercase());
        } else {
            swapped.extend(c.to_uppercase());
        }
    }
    swapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_changes_as_in_python() {
        assert_eq!(capitalize("aB cD"), "Ab cd");
        assert_eq!(fold("Straße"), "strasse");
        assert_eq!(swap("aB1"), "Ab1");
    }

    #[test]
    fn text_without_letters_has_no_case() {
        assert!(!is_lower("1") && !is_upper("1"));
        assert!(is_lower("a1"));
    }
}
