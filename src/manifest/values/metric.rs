//! A metric's `type_params`, in which dbt spells out what YAML lets one abbreviate.
//!
//! <https://docs.getdbt.com/docs/build/metrics-overview>

use super::view::NodeView;
use super::{dict, part, picked};
use crate::jinja::{Fields, Value, none};

const GRANULARITIES: &str = "nanosecond microsecond millisecond second minute hour day week month \
    quarter year";

pub(super) fn type_params(node: &NodeView) -> Value {
    let given = part(&node.entry, "type_params");
    let read = |key, shape: fn(&Value) -> Value| given.field(key).as_ref().map(shape).into();
    let is_cumulative = node
        .entry
        .text("type")
        .is_some_and(|it| it.eq_ignore_ascii_case("cumulative"));

    dict([
        ("measure", read("measure", input_measure)),
        ("input_measures", input_measures(node).into()),
        ("numerator", read("numerator", input_metric)),
        ("denominator", read("denominator", input_metric)),
        ("expr", given.text("expr").into()),
        ("window", read("window", window)),
        ("grain_to_date", given.field("grain_to_date").into()),
        (
            "metrics",
            given
                .list("metrics")
                .iter()
                .map(input_metric)
                .collect::<Vec<_>>()
                .into(),
        ),
        (
            "conversion_type_params",
            read("conversion_type_params", conversion),
        ),
        (
            "cumulative_type_params",
            if is_cumulative {
                cumulative(&given)
            } else {
                none()
            },
        ),
        ("metric_aggregation_params", none()),
    ])
}

/// One condition or several, under `key`.
pub(super) fn filter(holder: &Value, key: &str) -> Value {
    let Some(given) = holder.field(key) else {
        return none();
    };
    let conditions = given.items().into_iter();
    let conditions = conditions
        .map(|it| dict([("where_sql_template", it)]))
        .collect::<Vec<_>>();
    dict([("where_filters", conditions.into())])
}

/// Its own measures and those of the metrics that it is made of, each name once.
fn input_measures(node: &NodeView) -> Vec<Value> {
    let mut measures: Vec<Value> = vec![];
    for entry in &node.links.metric_entries {
        let given = part(entry, "type_params");
        let conversion = part(&given, "conversion_type_params");
        let named = [
            given.field("measure"),
            conversion.field("base_measure"),
            conversion.field("conversion_measure"),
        ];

        for measure in named.iter().flatten().map(input_measure) {
            if !measures
                .iter()
                .any(|it| it.field("name") == measure.field("name"))
            {
                measures.push(measure);
            }
        }
    }
    measures
}

/// An input is a name, or a mapping that has one.
fn name_of(input: &Value) -> Value {
    input.field("name").unwrap_or_else(|| input.clone())
}

fn input_measure(given: &Value) -> Value {
    dict([
        ("name", name_of(given)),
        ("filter", filter(given, "filter")),
        ("alias", given.field("alias").into()),
        (
            "join_to_timespine",
            part(given, "join_to_timespine").is_true().into(),
        ),
        ("fill_nulls_with", given.field("fill_nulls_with").into()),
    ])
}

fn input_metric(given: &Value) -> Value {
    dict([
        ("name", name_of(given)),
        ("filter", filter(given, "filter")),
        ("alias", given.field("alias").into()),
        (
            "offset_window",
            given.field("offset_window").as_ref().map(window).into(),
        ),
        ("offset_to_grain", given.field("offset_to_grain").into()),
    ])
}

/// A length of time such as `7 days`.
fn window(given: &Value) -> Value {
    let text = given.to_string().to_lowercase();
    let (count, unit) = text.split_once(' ').unwrap_or((&text, ""));
    let singular = unit.strip_suffix('s');
    let singular = singular.filter(|it| GRANULARITIES.split(' ').any(|known| known == *it));

    dict([
        ("count", count.parse::<i64>().ok().into()),
        ("granularity", singular.unwrap_or(unit).into()),
    ])
}

fn conversion(given: &Value) -> Value {
    let constants = given.field("constant_properties").map(|listed| {
        let keys = ["base_property", "conversion_property"];
        listed
            .items()
            .iter()
            .map(|it| picked(keys, it))
            .collect::<Vec<_>>()
    });
    dict([
        ("base_measure", input_measure(&part(given, "base_measure"))),
        (
            "conversion_measure",
            input_measure(&part(given, "conversion_measure")),
        ),
        ("entity", given.field("entity").into()),
        (
            "calculation",
            given
                .field("calculation")
                .unwrap_or("conversion_rate".into()),
        ),
        ("window", given.field("window").as_ref().map(window).into()),
        ("constant_properties", constants.into()),
    ])
}

/// Its keys may also stand directly in the `type_params`, as they once had to.
fn cumulative(type_params: &Value) -> Value {
    let own = part(type_params, "cumulative_type_params");
    let either = |key| own.field(key).or_else(|| type_params.field(key));
    dict([
        ("window", either("window").as_ref().map(window).into()),
        ("grain_to_date", either("grain_to_date").into()),
        (
            "period_agg",
            own.field("period_agg").unwrap_or("first".into()),
        ),
        ("metric", none()),
    ])
}
