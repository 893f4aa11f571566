//! The rules, on pairs of headers.

use super::*;

const INCREMENTAL: &str = r#"relation: "shop.orders"
    materialization: "incremental"
    strategy: "delete+insert"
    key: ["id", "day"]
    columns: {"id": "integer", "day": "date", "note": null}
    digests: ["logic", "frame"]"#;

/// An incremental model, with these lines of its header changed.
fn model(fields: &str) -> Snapshot {
    Snapshot::example(&format!("{INCREMENTAL}\n{fields}"), "select 1")
}

fn hazards_of(fields: &str) -> Vec<Hazard> {
    let old = model("");
    let new = model(fields);
    let case = Case {
        change: &Change::between(&old, &new, None),
        old: &old.header,
        new: &new.header,
        before: &old,
        dialect: crate::dialect::DEFAULT,
        on_index_change: IndexChange::Apply,
    };
    case.hazards()
}

#[test]
fn each_change_has_its_own_hazard() {
    let cases: [(&str, &[&str]); 6] = [
        (r#"key: ["day", "id"]"#, &[]),
        (r#"digests: ["logic", "other"]"#, &[]),
        (r#"key: ["id"]"#, &["key-changed"]),
        (
            "key: []\nstrategy: \"append\"",
            &["key-changed", "key-removed"],
        ),
        (r#"strategy: "merge""#, &["materialization-changed"]),
        (r#"relation: "shop.sales""#, &["relation-renamed"]),
    ];

    for (fields, expected) in cases {
        let names: Vec<&str> = hazards_of(fields).iter().map(|it| it.name).collect();
        assert_eq!(names, expected, "{fields}");
    }
}

#[test]
fn on_schema_change_decides_what_other_columns_do() {
    let under = |policy: &str| {
        let columns = r#"columns: {"id": "text", "note": "text", "tax": null}"#;
        let mut hazards = hazards_of(&format!("{columns}\non_schema_change: {policy:?}"));
        hazards.retain(|it| it.name == "needs-full-refresh");
        hazards
    };

    assert_eq!(
        under("ignore")[0].message,
        "With on_schema_change=ignore, the stored table will not get `tax`, \
         and will reject a batch without `day`, and will keep the old type of `id`."
    );
    assert!(
        under("fail")[0]
            .message
            .contains("table will reject the new `tax`")
    );
    assert!(
        under("append_new_columns")[0]
            .message
            .ends_with("table will keep the old type of `id`.")
    );
    assert_eq!(under("sync_all_columns"), []);
}
