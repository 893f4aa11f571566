//! A module imports only those above it in the table of docs/architecture.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::workspace::repository;

#[test]
fn the_table_lists_every_module_once() {
    let mut listed = documented_order();
    let mut declared = submodules(&product_code(&read(&repository().join("src/lib.rs"))));
    listed.sort();
    declared.sort();

    assert_eq!(listed, declared);
}

#[test]
fn each_module_imports_only_those_above_it() {
    let order = documented_order();
    let mut faults = vec![];

    for (at, module) in order.iter().enumerate() {
        for file in files_of(&repository().join("src"), module, 1) {
            for import in imports(&file.code, file.depth) {
                if !order[..=at].contains(&import) {
                    faults.push(format!("{} imports `{import}`", file.path.display()));
                }
            }
        }
    }

    assert!(
        faults.is_empty(),
        "against the order in docs/architecture.md:\n{}",
        faults.join("\n")
    );
}

#[test]
fn every_form_of_import_is_found() {
    let source = "
use crate::{a, b::{c, d}, e as f};
use super::sibling;
use super::super::g;
// crate::in_a_comment
#[cfg(test)]
mod tests {
    use crate::in_a_test;
}
#[cfg(test)]
use crate::for_a_test;
fn after_the_tests(value: crate::h::Value) {}
";
    let found = imports(&product_code(source), 2);

    assert_eq!(Vec::from_iter(found), ["a", "b", "e", "g", "h"]);
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The names in the first column of the table of modules, from the top.
fn documented_order() -> Vec<String> {
    let page = read(&repository().join("docs/architecture.md"));
    let from_the_table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module |"));

    let mut order = vec![];
    for row in from_the_table.take_while(|line| line.starts_with('|')) {
        let first_cell = row.split('|').nth(1).unwrap();
        let in_backticks = first_cell.split('`').skip(1).step_by(2);
        order.extend(in_backticks.map(String::from));
    }
    assert!(!order.is_empty(), "the table of modules is gone");
    order
}

struct File {
    path: PathBuf,
    code: String,
    /// How many `super`s lead from it to the crate's root.
    depth: usize,
}

/// The files of a module and of its submodules, but for those that only tests compile.
fn files_of(parent_folder: &Path, module: &str, depth: usize) -> Vec<File> {
    let folder = parent_folder.join(module);
    let mut path = folder.join("mod.rs");
    if !path.is_file() {
        path = folder.with_extension("rs");
    }
    let code = product_code(&read(&path));

    let mut files = vec![];
    for submodule in submodules(&code) {
        files.extend(files_of(&folder, &submodule, depth + 1));
    }
    files.push(File { path, code, depth });
    files
}

/// The source without its comment lines and its `#[cfg(test)]` items.
fn product_code(source: &str) -> String {
    let mut code = String::new();
    // rustfmt ends an item at the indentation at which it began.
    let mut test_item_indent = None;

    for line in source.lines() {
        let text = line.trim_start();
        let indent = line.len() - text.len();

        if test_item_indent.is_some() {
            if test_item_indent == Some(indent) && text.ends_with([';', '}', ',']) {
                test_item_indent = None;
            }
        } else if text == "#[cfg(test)]" {
            test_item_indent = Some(indent);
        } else if !text.starts_with("//") {
            code += line;
            code += "\n";
        }
    }
    code
}

/// The modules that the code declares, and that have a file of their own.
fn submodules(code: &str) -> Vec<String> {
    let mut names = vec![];
    for line in code.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        if let [.., "mod", last] = words[..]
            && let Some(name) = last.strip_suffix(';')
        {
            names.push(name.to_owned());
        }
    }
    names
}

/// The first name of each path that starts at the crate's root.
fn imports(code: &str, depth: usize) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for path in code.split(&root).skip(1) {
            names.extend(first_names(path));
        }
    }
    names
}

/// `a` for a path that starts with `a::b`, and `a` and `c` for `{a::{b}, c}`.
fn first_names(path: &str) -> Vec<String> {
    let name_at = |at: usize| -> String {
        let letters = path[at..].trim_start().chars();
        letters
            .take_while(|&c| c.is_alphanumeric() || c == '_' || c == '*')
            .collect()
    };
    if !path.starts_with('{') {
        return vec![name_at(0)];
    }

    let mut names = vec![];
    let mut level = 0;
    for (at, c) in path.char_indices() {
        match c {
            '{' => level += 1,
            '}' if level == 1 => break,
            '}' => level -= 1,
            _ => {}
        }
        if level == 1 && matches!(c, '{' | ',') {
            names.push(name_at(at + 1));
        }
    }

    // A comma may follow the last name.
    names.retain(|name| !name.is_empty());
    names
}
