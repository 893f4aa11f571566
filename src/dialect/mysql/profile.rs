//! What a MySQL profile asks of a session.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::ProfileFields;
use crate::ir::Setting;

/// dbt's driver reads `utf8` as `utf8mb4`.
const CHARSETS: [&str; 2] = ["utf8", "utf8mb4"];

/// The profile's collation, if it has one. Fails on a character set that scripts are not in.
pub(super) fn settings(profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
    if let Some(charset) = lower_case_field(profile, "charset")?
        && !CHARSETS.contains(&charset.as_str())
    {
        return Err(refusal("charset", &charset));
    }

    let Some(collation) = lower_case_field(profile, "collation")? else {
        return Ok(vec![]);
    };
    if !is_collation_of_utf8mb4(&collation) {
        return Err(refusal("collation", &collation));
    }
    Ok(vec![Setting {
        name: "collation".into(),
        value: collation,
    }])
}

/// An empty field counts as none.
fn lower_case_field(profile: &dyn ProfileFields, name: &str) -> Result<Option<String>> {
    let value = profile.text(name)?.filter(|value| !value.is_empty());
    Ok(value.map(|value| value.to_lowercase()))
}

/// The name goes into scripts unquoted, so it has to be one word.
fn is_collation_of_utf8mb4(name: &str) -> bool {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_word && name.starts_with("utf8mb4_")
}

fn refusal(field: &str, value: &str) -> Diagnostic {
    let message =
        format!("the profile's `{field}` is `{value}`, but scripts for mysql run in utf8mb4");
    let help = format!("take `{field}` out of the profile, or choose one of utf8mb4");
    Diagnostic::error(message).help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collation_is_one_word_of_utf8mb4() {
        assert!(is_collation_of_utf8mb4("utf8mb4_0900_ai_ci"));
        assert!(!is_collation_of_utf8mb4("latin1_swedish_ci"));
        assert!(!is_collation_of_utf8mb4("utf8mb4_bin; do 0"));
    }
}
