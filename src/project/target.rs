//! `target`: the profile as templates see it.
//!
//! See <https://docs.getdbt.com/reference/dbt-jinja-functions/target>.

use super::Profile;
use crate::diagnostic::Result;
use crate::dialect::{TargetDefault, TargetField};
use crate::jinja::{Value, fail, none, partial_dict, record};

/// What marks a secret inside a connection string, such as `md:shop?motherduck_token=...`.
const SECRET_PARAMETERS: [&str; 3] = ["token=", "password=", "secret="];

/// Renders one field of the profile's output, if it is there.
pub(super) type ReadField<'a> = &'a dyn Fn(&str) -> Result<Option<Value>>;

/// Which output of which profile was chosen.
pub(super) struct Choice<'a> {
    pub target_name: &'a str,
    pub profile_name: Option<String>,
    /// The output is for the engine that the scripts are for.
    pub same_engine: bool,
}

pub(super) fn describe(profile: &Profile, choice: Choice, read: ReadField) -> Value {
    let facts = profile.dialect.facts();
    let database = match profile.database.as_str() {
        "" => none(),
        name => name.into(),
    };
    let mut members = vec![
        ("name", choice.target_name.into()),
        ("target_name", choice.target_name.into()),
        ("profile_name", choice.profile_name.into()),
        ("type", facts.name.into()),
        ("schema", profile.schema.as_str().into()),
        ("database", database.clone()),
        ("threads", member(&THREADS, read)),
    ];

    if let Some(alias) = facts.adapter.database_alias {
        members.push((alias, database.clone()));
    }
    // A project that was written for another engine may use that engine's name for it.
    if !choice.same_engine {
        members.push(("dbname", database));
    }
    for field in facts.adapter.target {
        members.push((field.name, member(field, read)));
    }
    partial_dict(members)
}

const THREADS: TargetField = TargetField {
    name: "threads",
    alias: None,
    default: TargetDefault::Number(1),
    may_hold_secrets: false,
};

/// A field that cannot be given is an error, which fails only the template that reads it.
fn member(field: &TargetField, read: ReadField) -> Value {
    let given = match (read(field.name), field.alias) {
        (Ok(None), Some(alias)) => read(alias),
        (given, _) => given,
    };

    match given {
        Ok(Some(value)) if field.may_hold_secrets || has_secret_parameter(&value) => {
            let name = field.name;
            fail(format!(
                "`target.{name}` may hold a secret, which would end up in a script"
            ))
            .into()
        }
        Ok(Some(value)) => value,
        Ok(None) => default_of(field),
        Err(error) => minijinja::Error::from(error).into(),
    }
}

fn has_secret_parameter(value: &Value) -> bool {
    let text = value.to_string().to_lowercase();
    SECRET_PARAMETERS.iter().any(|mark| text.contains(mark))
}

fn default_of(field: &TargetField) -> Value {
    match field.default {
        TargetDefault::Required => {
            let name = field.name;
            fail(format!(
                "`target.{name}` is not known, since no profile gives it"
            ))
            .into()
        }
        TargetDefault::Nothing => none(),
        TargetDefault::Flag(flag) => flag.into(),
        TargetDefault::Number(number) => number.into(),
        TargetDefault::Text(text) => text.into(),
        TargetDefault::EmptyDict => record([]),
    }
}
