//! Which members each kind of node has, in dbt's order, and where each gets its value.

use super::view::{Code, NodeView};
use super::{
    checksum, columns, config, dict, distinct, empty_dict, empty_list, files, filled, links,
    merged, of_relation, part, picked, semantic, source, test,
};
use crate::jinja::{Fields, Value, none};
use crate::manifest::Kind;

const RELATION: &str = "database schema";
const IDENTITY: &str = "name resource_type package_name path original_file_path unique_id fqn";
const PARSED: &str = "alias checksum config tags description columns meta group docs patch_path \
    build_path unrendered_config created_at config_call_dict unrendered_config_call_dict \
    relation_name raw_code doc_blocks";
const COMPILED: &str = "language refs sources metrics functions depends_on compiled_path contract";
const MODEL: &str = "access constraints version latest_version deprecation_date defer_relation \
    primary_key time_spine batch";
const SEED: &str = "root_path depends_on defer_relation";
const GENERIC_TEST: &str = "column_name file_key_name attached_node test_metadata";
const SOURCE: &str = "source_name source_description loader identifier quoting loaded_at_field \
    loaded_at_query freshness external description columns meta source_meta tags config patch_path \
    unrendered_config relation_name created_at unrendered_database unrendered_schema doc_blocks \
    _event_status";
const EXPOSURE: &str = "type owner description label maturity meta tags config unrendered_config \
    url depends_on refs sources metrics created_at";
const GROUP: &str = "name resource_type package_name path original_file_path unique_id owner \
    description config";
const METRIC: &str = "description label type type_params filter metadata time_granularity meta tags \
    config unrendered_config sources depends_on refs metrics created_at group";
const SEMANTIC_MODEL: &str = "model node_relation description label defaults entities measures \
    dimensions metadata depends_on refs created_at config unrendered_config primary_entity group";
const SAVED_QUERY: &str = "query_params exports description label metadata config unrendered_config \
    group depends_on created_at refs tags";

pub(super) fn names(node: &NodeView) -> impl Iterator<Item = &'static str> + use<> {
    let groups: &[&str] = match node.kind {
        Kind::Model => &[RELATION, IDENTITY, PARSED, COMPILED, MODEL],
        Kind::Seed => &[RELATION, IDENTITY, PARSED, SEED],
        Kind::Snapshot => &[RELATION, IDENTITY, PARSED, COMPILED, "defer_relation"],
        Kind::Test if node.provenance.test.is_some() => {
            &[RELATION, IDENTITY, PARSED, COMPILED, GENERIC_TEST]
        }
        Kind::Test | Kind::UnitTest | Kind::Analysis => &[RELATION, IDENTITY, PARSED, COMPILED],
        Kind::Operation => &[RELATION, IDENTITY, PARSED, COMPILED, "index"],
        Kind::Function => &[
            "returns",
            RELATION,
            IDENTITY,
            PARSED,
            COMPILED,
            "arguments defer_function",
        ],
        Kind::Source => &[RELATION, IDENTITY, SOURCE],
        Kind::Exposure => &[IDENTITY, EXPOSURE],
        Kind::Group => &[GROUP],
        Kind::Metric => &[IDENTITY, METRIC],
        Kind::SemanticModel => &[IDENTITY, SEMANTIC_MODEL],
        Kind::SavedQuery => &[IDENTITY, SAVED_QUERY],
    };
    groups.iter().flat_map(|group| group.split(' '))
}

/// The value of one of the node's [`names`].
pub(super) fn make(node: &NodeView, name: &str) -> Value {
    let of_its_kind = match (node.kind, &node.provenance.test) {
        (Kind::Source, _) => source::member(node, name),
        (kind, _) if kind.is_definition() => semantic::member(node, name),
        (_, Some(declared)) => test::member(node, declared, name),
        _ => None,
    };
    of_its_kind
        .or_else(|| identity(node, name))
        .or_else(|| files::member(node, name))
        .or_else(|| from_config(node, name))
        .or_else(|| links::member(node, name))
        .unwrap_or_else(|| from_entry(node, name))
}

fn identity(node: &NodeView, name: &str) -> Option<Value> {
    let relation = &node.relation;
    Some(match name {
        "name" => node.name.as_str().into(),
        "resource_type" => node.kind.name().into(),
        "package_name" => node.package.clone().into(),
        "unique_id" => node.unique_id.as_str().into(),
        "fqn" => node.fqn.clone().into(),
        "version" => node.version.clone().into(),
        "index" => node.name.rsplit('-').next()?.parse::<u32>().ok()?.into(),
        "language" => match node.code {
            Code::File(language) => language.to_lowercase().into(),
            Code::Text(_) => "sql".into(),
        },

        "database" if relation.database.is_empty() => none(),
        "database" => relation.database.as_str().into(),
        "schema" => relation.schema.as_str().into(),
        "alias" | "identifier" => relation.identifier.as_str().into(),
        "relation_name" if has_relation(node) => {
            let relation = of_relation(relation.clone(), node.surroundings.dialect);
            relation.name().into()
        }
        "batch" => node.batch.clone().into(),
        "relation_name" | "defer_relation" | "defer_function" => none(),
        _ => return None,
    })
}

fn has_relation(node: &NodeView) -> bool {
    match node.kind {
        Kind::Model => node.setting("materialized").as_str() != Some("ephemeral"),
        Kind::Seed | Kind::Snapshot | Kind::Source => true,
        Kind::Test => node.setting("store_failures").is_true(),
        _ => false,
    }
}

fn from_config(node: &NodeView, name: &str) -> Option<Value> {
    Some(match name {
        "config" => config::whole(node),
        "unrendered_config" => config::unrendered(node, vec![]),
        "config_call_dict" => config::of_calls(node),
        "unrendered_config_call_dict" => empty_dict(),
        "tags" => tags(node).into(),
        "meta" | "group" | "access" => node.setting(name),
        "docs" => {
            let given = merged([&part(&node.entry, name), &node.written_setting(name)]);
            config::docs(&given)
        }
        "contract" => {
            let contract = config::contract(&node.setting(name));
            let sum = checksum::of_contract(node, &contract);
            merged([&contract, &dict([("checksum", sum.into())])])
        }
        _ => return None,
    })
}

fn tags(node: &NodeView) -> Vec<Value> {
    let mut tags = node.settings.list("tags");
    if node.kind == Kind::Operation {
        let phase = ["on-run-start", "on-run-end"].into_iter().find(|phase| {
            let before_number = node.name.trim_end_matches(|c: char| c.is_ascii_digit());
            before_number.ends_with(&format!("{phase}-"))
        });
        tags.insert(0, phase.into());
    }

    let mut tags = distinct(tags);
    if node.kind.is_definition() {
        tags.sort();
    }
    tags
}

fn from_entry(node: &NodeView, name: &str) -> Value {
    let given = part(&node.entry, name);
    match name {
        "description" => node.describe(node.entry.text(name)).text,
        "doc_blocks" => node.describe(node.entry.text("description")).blocks,
        "columns" => columns::all(node),
        "constraints" => columns::of_model(&node.entry).into(),
        "arguments" => {
            let keys = ["name", "data_type", "description", "default_value"];
            given
                .items()
                .iter()
                .map(|it| picked(keys, it))
                .collect::<Vec<_>>()
                .into()
        }
        "returns" => picked(["data_type", "description"], &given),
        _ if given.is_undefined() => none(),
        "owner" => merged([&picked(["email", "name"], &given), &given]),
        "deprecation_date" => iso_time(&given.to_string()).into(),
        "time_spine" => time_spine(&given),
        _ => given,
    }
}

fn time_spine(given: &Value) -> Value {
    let defaults = [
        ("standard_granularity_column", none()),
        ("custom_granularities", empty_list()),
    ];
    let custom = given.list("custom_granularities").into_iter();
    let custom = custom
        .map(|it| picked(["name", "column_name"], &it))
        .collect::<Vec<_>>();
    merged([
        &filled(defaults, given),
        &dict([("custom_granularities", custom.into())]),
    ])
}

/// A time with its offset. dbt takes one that has none to be in the machine's zone, and we in UTC,
/// so that a script does not depend on where it is compiled.
fn iso_time(written: &str) -> String {
    let Ok(pieces) = jiff::fmt::temporal::Pieces::parse(written) else {
        return written.to_owned();
    };
    let time = pieces.time().unwrap_or_default();
    let offset = pieces.to_numeric_offset().unwrap_or(jiff::tz::Offset::UTC);

    let sign = if offset.is_negative() { '-' } else { '+' };
    let minutes = offset.seconds().abs() / 60;
    let day = pieces.date();
    format!("{day}T{time}{sign}{:02}:{:02}", minutes / 60, minutes % 60)
}

#[cfg(test)]
mod tests {
    use super::iso_time;

    #[test]
    fn a_deprecation_date_has_a_time_and_an_offset() {
        assert_eq!(iso_time("2030-01-02"), "2030-01-02T00:00:00+00:00");
        assert_eq!(
            iso_time("2030-01-02 03:04:05-05:30"),
            "2030-01-02T03:04:05-05:30"
        );
    }
}
