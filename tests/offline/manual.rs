//! The manual agrees with itself and with the product. `reference.rs` and `checks::docs` hold it to more.

use std::fs;

use fancy_regex::Regex;

use crate::workspace::{files_below, repository};

/// The fragment by which GitHub knows a heading.
fn anchor_of(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    let kept = words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    kept.replace(' ', "-")
}

#[test]
fn each_link_of_the_manual_leads_somewhere() {
    let mut pages = files_below(&repository().join("docs"));
    pages.retain(|path| path.extension().is_some_and(|it| it == "md"));
    pages.extend(["README.md", "CHANGELOG.md"].map(|name| repository().join(name)));
    let link = Regex::new(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)").unwrap();

    let mut count = 0;
    let mut broken = vec![];
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        for found in link.captures_iter(text.as_str()) {
            let found = found.unwrap();
            let target = match &found[1] {
                "" => page.clone(),
                path => page.with_file_name(path),
            };

            let leads_there = match &found[2] {
                "" => target.exists(),
                anchor => {
                    let lines = fs::read_to_string(target).unwrap_or_default();
                    let mut headings = lines.lines().filter(|line| line.starts_with('#'));
                    headings.any(|heading| anchor_of(heading) == anchor)
                }
            };
            if !leads_there {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
            count += 1;
        }
    }
    assert!(count > 100, "only {count} links were found");
    assert!(broken.is_empty(), "{broken:#?}");
}

/// The README leaves out the routines' version, and the call that records the run.
#[test]
fn the_readme_shows_the_script_that_the_example_gets() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let (_, from_script) = readme.split_once("```sql\ndo ").unwrap();
    let (shown, _) = from_script.split_once("```").unwrap();

    let path = "snapshots/purchase_history/postgres/models/full_sample_purchase_history.sql";
    let snapshot = fs::read_to_string(repository().join(path)).unwrap();
    let (_, script) = snapshot.split_once("\ndo ").unwrap();
    assert_eq!(shown, script);
}
