//! Which Jinja in YAML is rendered when a node uses it, and not when the file is read.
//!
//! Each rule is given the keys that lead to a value. A folder, a column or a key of `meta` may have
//! any name, so the last key alone does not tell.

const HOOKS: [&str; 4] = ["pre-hook", "post-hook", "pre_hook", "post_hook"];
/// Config that is SQL, and may refer to its own node.
const SQL: [&str; 2] = ["sql_header", "loaded_at_query"];
const OF_ENTRIES: [&str; 5] = [
    "description",
    "tests",
    "data_tests",
    "filter",
    "query_params",
];

/// Below a top-level key of dbt_project.yml.
pub(super) fn in_project_file(keys: &[String]) -> bool {
    let Some((last, above)) = keys.split_last() else {
        return false;
    };
    let is_inside_a_setting = above.iter().any(|key| key.starts_with('+'));
    !is_inside_a_setting && is_sql(last.trim_start_matches(['+', ' ']))
}

/// In an entry of a properties file.
pub fn in_entry(keys: &[String]) -> bool {
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    match keys[..] {
        // dbt leaves these two as they are.
        ["meta", "description"] | ["columns", "config", "meta", "description"] => true,
        [ref above @ .., last] => {
            let has_free_names =
                |key: &&str| matches!(*key, "meta" | "column_types" | "grants" | "rows");
            !above.iter().any(has_free_names) && (is_sql(last) || OF_ENTRIES.contains(&last))
        }
        [] => false,
    }
}

fn is_sql(key: &str) -> bool {
    HOOKS.contains(&key) || SQL.contains(&key)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(path: &str) -> Vec<String> {
        path.split('.').map(String::from).collect()
    }

    #[test]
    fn a_name_of_the_users_is_not_taken_for_a_key_of_dbts() {
        assert!(in_project_file(&keys("shop.+post-hook")));
        assert!(!in_project_file(&keys("shop.tests")));
        assert!(!in_project_file(&keys("shop.+column_types.sql_header")));

        assert!(in_entry(&keys("columns.description")));
        assert!(!in_entry(&keys("config.column_types.description")));
        assert!(!in_entry(&keys("config.meta.filter")));
    }
}
