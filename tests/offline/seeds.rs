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

#[test]
fn a_pointer_to_a_large_file_is_no_seed() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    Workspace::new(&[("seeds/s.csv", pointer)])
        .delsert("compile")
        .fails_with(&["seeds/s.csv:1", "git lfs pull"]);
}

#[test]
fn the_second_header_of_two_joined_files_is_named() {
    let joined = "\u{feff}id,name\n1,name\n".repeat(2);
    let outcome = Workspace::new(&[("seeds/s.csv", &joined)]).delsert("compile");
    assert!(outcome.stderr.contains("repeats the header"));
    assert!(outcome.stderr.contains("seeds/s.csv:3:1"));
}
