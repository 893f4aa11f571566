//! Seeds, through the command line.

use crate::workspace::Workspace;

#[test]
fn an_ambiguous_number_in_a_seed_is_named_with_its_line() {
    let seed = ("seeds/weights.csv", "item\tkg\nsalt\t3\nflour\t1,250\n");
    let compiled = |config: &str| {
        let schema =
            format!("seeds:\n  - name: weights\n    config: {{delimiter: \"\\t\", {config}}}");
        Workspace::new(&[seed, ("seeds/schema.yml", &schema)])
            .delsert("compile")
            .stderr
    };
    let warning = compiled("");
    assert!(warning.contains("`1,250` is ambiguous"));
    assert!(warning.contains("seeds/weights.csv:3:1"));
    assert!(!compiled("column_types: {kg: text}").contains("ambiguous"));
}
