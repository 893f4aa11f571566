//! The user's text inside a Mermaid flowchart.

pub fn escape_for_mermaid(label: &str) -> String {
    let mut escaped = String::new();
    for c in label.chars() {
        if c.is_alphanumeric() || "_. -".contains(c) {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_leave_its_box() {
        assert_eq!(escape_for_mermaid("café_2.v1"), "café_2.v1");
        assert_eq!(escape_for_mermaid("a\"]\n#"), "a#34;#93;#10;#35;");
    }
}
