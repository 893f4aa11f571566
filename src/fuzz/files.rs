//! The readers of whole files: snapshots, catalogs, schema dumps, seeds and YAML.

use std::fs;
use std::path::Path;

use super::{dialects, fuzz};
use crate::catalog::{Catalog, dump};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::dialect;
use crate::diff::Snapshot;
use crate::jinja::yaml;
use crate::seed::{self, Csv};

const JSON_PIECES: &str = "-- : \" [ ] { } , null 1 -1 99999999999999999999 \\ % %2 %22 | \r \0";
const DUMP_PIECES: &str = "( ) [ ] , ; . ' \" ` $$ \\ -- /* create alter table view type domain as \
                           like of inherits partition add drop rename column to only constraint";
const CSV_PIECES: &str = ", ; \t \" \"\" \r \u{feff} - + . : $ € % e T Z 0 99999999999999999999";
const YAML_PIECES: &str = "- : ? [ ] { } , # ' \" \\ | > &a *a <<: ! !!str --- ... % \t 1e3 0x _ . \
                           2024-01-01 \u{85} \u{2028} \u{feff}";

const PROBED_CATALOG: &str = r#"{"delsert_catalog": 1, "relations": [
{"schema": "raw", "name": "a%22b", "kind": "table", "columns": [["id", "numeric(5,2)"], ["m", "mood[]"]],
"types": [["mood", null], ["code", "character varying(20)"]]},
{"schema": "raw", "name": "gone", "kind": null, "columns": []}
], "nodes": [{"id": "model.shop.m", "database": "d", "schema": "s", "name": "m"}
], "versions": ["0a1b"], "answers": [
{"query": "select 1%0A", "names": ["a", "b"], "types": ["integer", null], "rows": [["1", null]]},
{"query": "select x", "error": "no x"}
]}
"#;

const DBT_CATALOG: &str = r#"{"nodes": {}, "sources": {"source.shop.raw.t": {
"metadata": {"database": "d", "schema": "raw", "name": "t", "type": "BASE TABLE"},
"columns": {"id": {"name": "id", "type": "numeric(5,2)", "index": 1}}}}}"#;

const MYSQL_DUMP: &str = "/*!40101 SET NAMES utf8 */;
CREATE TABLE `t` (`id` int(11) unsigned NOT NULL, `e` enum('a','b'), KEY `k` (`id`)) ENGINE=InnoDB;
ALTER TABLE `t` ADD COLUMN `n` decimal(5,2) AFTER `id`, DROP `e`;
CREATE ALGORITHM=UNDEFINED DEFINER=`a`@`b` SQL SECURITY DEFINER VIEW `v` AS select * from `t`;";

/// A message can be printed, and names its file.
fn assert_names(error: &Diagnostic, path: &Path) {
    let name = path.file_name().unwrap().to_str().unwrap();
    assert!(error.to_text().contains(name), "{error}");
}

#[test]
fn a_snapshot_that_opens_can_be_shown_and_written_back() {
    let stored = [
        include_str!(
            "../../snapshots/purchase_history/postgres/models/full_sample_purchase_history.sql"
        ),
        include_str!(
            "../../snapshots/purchase_history/duckdb/models/full_sample_purchase_history.sql"
        ),
    ];

    // Most of a whole file is its body, where damage matters least.
    let mut samples = stored.map(String::from).to_vec();
    for whole in stored {
        let (head, _) = whole.split_once("\n\n").unwrap();
        samples.push(format!("{head}\n\nselect 1\n"));
    }

    fuzz(&samples, JSON_PIECES, |text| {
        match Snapshot::parse("p.sql", "p.sql", text) {
            Ok(Some(snapshot)) => {
                let written = snapshot.head() + &snapshot.body;
                let read_again = Snapshot::parse("p.sql", "p.sql", &written)
                    .unwrap()
                    .unwrap();
                assert_eq!(read_again, snapshot);
                assert_eq!(read_again.shown(), snapshot.shown());
            }
            Ok(None) => {}
            Err(error) => assert_names(&error, Path::new("p.sql")),
        }
    });
}

#[test]
fn a_catalog_is_read_or_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("catalog.json");
    let syntax = dialect::DEFAULT.syntax();

    let samples = [PROBED_CATALOG, DBT_CATALOG].map(String::from);
    fuzz(&samples, JSON_PIECES, |text| {
        fs::write(&path, text).unwrap();
        for read in [
            Catalog::read(&path, syntax, "home"),
            Catalog::of_client(&path, syntax),
        ] {
            if let Err(error) = read {
                assert_names(&error, &path);
            }
        }
    });
}

#[test]
fn a_fault_of_a_dump_is_placed_within_it() {
    let mut samples = vec![MYSQL_DUMP.to_owned()];
    let statements: Vec<&str> = include_str!("../../tests/cases/awkward-schema.sql")
        .split_inclusive(";\n")
        .collect();
    samples.extend(statements.windows(4).map(<[&str]>::concat));

    fuzz(&samples, DUMP_PIECES, |text| {
        for dialect in dialects() {
            if let Err(fault) = dump::read(text, dialect.syntax()) {
                assert!(text.get(fault.span).is_some());
            }
        }
    });
}

#[test]
fn a_surveyed_seed_gives_the_rows_that_were_counted() {
    let folder = tempfile::tempdir().unwrap();
    let samples = [
        "id,name,day\n1,\"a, \"\"b\"\"\",2024-02-29\n,,\n-2.50,null,2024-01-01T01:30:00+02:00\n",
        "a;b;\r\n1.250;1,5 €;\r\n$3;TRUE;\r\n;;\r\n",
        "a\n2024-01-01 10:00:00\n\"\"\n",
    ];

    fuzz(&samples.map(String::from), CSV_PIECES, |text| {
        let csv = Csv {
            on_disk: folder.path().join("s.csv"),
            shown: "s.csv".into(),
            delimiter: text.starts_with("a;").then_some(b';'),
        };
        fs::write(&csv.on_disk, text).unwrap();
        let survey = match csv.survey() {
            Ok(survey) => survey,
            Err(error) => return assert_names(&error, &csv.on_disk),
        };

        let mut rows = 0;
        let count = |record: &csv::StringRecord| {
            for (text, (_, cell_type)) in record.iter().zip(&survey.columns) {
                let _ = seed::normalized(text, Some(*cell_type));
            }
            rows += 1;
            Ok(())
        };
        csv.read_rows(survey.columns.len(), count).unwrap();
        assert_eq!(rows, survey.rows);
    });
}

#[test]
fn any_yaml_can_have_a_message_placed_in_it() {
    let samples = [
        "models:\n  - name: m  # é\n    description: >\n      One\n      two\n    tags: [a, 'b']\n",
        "a: &a {b: 1.5, c: 0o17, d: 2024-01-01 10:00:00}\ne:\n  <<: *a\n  f: |\n    x\n? g\n: \"\\n\"",
    ];

    fuzz(&samples.map(String::from), YAML_PIECES, |text| {
        let file = SourceFile::new("s.yml", text);
        let message = match yaml::read(&file) {
            Ok(_) => Diagnostic::error("wrong").at(file.start().key("models").item(0).find("b")),
            Err(error) => error,
        };
        assert_names(&message, Path::new("s.yml"));
    });
}
