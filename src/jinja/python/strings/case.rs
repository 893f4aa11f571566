//! Upper and lower case.

/// The letters that stand for two, each in upper, title and lower case.
const DIGRAPHS: [[char; 3]; 4] = [
    ['Ǆ', 'ǅ', 'ǆ'],
    ['Ǉ', 'ǈ', 'ǉ'],
    ['Ǌ', 'ǋ', 'ǌ'],
    ['Ǳ', 'ǲ', 'ǳ'],
];

/// The case in which a word starts. They differ for a letter such as `ß`: `SS` and `Ss`.
#[derive(Clone, Copy, PartialEq)]
pub enum Initial {
    Upper,
    Title,
}

fn is_title_case(c: char) -> bool {
    DIGRAPHS.iter().any(|forms| forms[1] == c)
}

pub fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || is_title_case(c)
}

pub fn is_lower(text: &str) -> bool {
    text.contains(char::is_lowercase) && !text.contains(|c| is_cased(c) && !c.is_lowercase())
}

pub fn is_upper(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(|c| is_cased(c) && !c.is_uppercase())
}

pub fn is_title(text: &str) -> bool {
    let is_titled = |word: &str| {
        !word.starts_with(char::is_lowercase) && word.chars().skip(1).all(char::is_lowercase)
    };
    text.contains(is_cased) && text.split(|c| !is_cased(c)).all(is_titled)
}

/// Each character with its lower case, which for a sigma depends on whether it ends a word.
fn with_lower_case(text: &str) -> Vec<(char, String)> {
    let lower = text.to_lowercase();
    let mut lower = lower.chars();
    let mut pairs = vec![];
    for c in text.chars() {
        pairs.push((c, lower.by_ref().take(c.to_lowercase().len()).collect()));
    }
    pairs
}

fn title_case(c: char) -> String {
    if let Some(forms) = DIGRAPHS.iter().find(|forms| forms.contains(&c)) {
        return forms[1].to_string();
    }
    let mut upper = c.to_uppercase();
    let first = upper.next();
    first
        .into_iter()
        .chain(upper.flat_map(char::to_lowercase))
        .collect()
}

/// The first character of each word in upper case, and the others in lower case.
pub fn title(text: &str, initial: Initial, ends_word: impl Fn(char) -> bool) -> String {
    let mut titled = String::with_capacity(text.len());
    for word in text.split_inclusive(ends_word) {
        let Some(first) = word.chars().next() else {
            continue;
        };
        if initial == Initial::Upper {
            titled.extend(first.to_uppercase());
            titled += &word[first.len_utf8()..].to_lowercase();
        } else {
            titled += &title_case(first);
            titled.extend(word.to_lowercase().chars().skip(first.to_lowercase().len()));
        }
    }
    titled
}

/// As [`title`], with the whole text as one word.
pub fn capitalize(text: &str) -> String {
    title(text, Initial::Title, |_| false)
}

/// Going through upper case first turns `ß` into `ss`, as Unicode's case folding does.
pub fn fold(text: &str) -> String {
    let upper = text.to_uppercase();
    upper.chars().flat_map(char::to_lowercase).collect()
}

pub fn swap(text: &str) -> String {
    let mut swapped = String::with_capacity(text.len());
    for (c, lower) in with_lower_case(text) {
        if c.is_uppercase() {
            swapped += &lower;
        } else if is_title_case(c) {
            swapped.push(c);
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
