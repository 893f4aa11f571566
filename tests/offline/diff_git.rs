//! `--base` in the many forms that a repository has.

use std::fs;

use crate::diff::{commit, git};
use crate::workspace::Workspace;

const ONE: &str = "select 1 as id";
const TWO: &str = "select 2 as id";

fn shop() -> Workspace {
    Workspace::new(&[("models/own.sql", ONE), ("models/größe/a \"b\".sql", ONE)])
}

#[track_caller]
fn assert_counts(project: &Workspace, counts: &str) {
    let report = project
        .delsert("diff --base HEAD --fail-on never")
        .succeeds();
    assert!(report.contains(counts), "{report}");
}

#[cfg(unix)]
#[test]
fn a_link_leads_to_the_revisions_files_or_out_of_the_repository() {
    use std::os::unix::fs::symlink;

    let outside = Workspace::new(&[("sql/outside.sql", ONE)]);
    let beside = outside.path("").file_name().unwrap().display().to_string();
    let project = shop();
    project.write("common/relative.sql", ONE);
    project.write("more/absolute.sql", ONE);
    project.write("notes.txt", "");
    symlink("../common", project.path("models/common")).unwrap();
    symlink(
        project.path("more").canonicalize().unwrap(),
        project.path("models/more"),
    )
    .unwrap();
    symlink(
        format!("../../{beside}/sql"),
        project.path("models/outside"),
    )
    .unwrap();
    symlink("../notes.txt", project.path("models/notes.txt")).unwrap();
    commit(&project, ".");
    assert_counts(&project, "No changes; 5 unchanged");

    project.write("common/relative.sql", TWO);
    project.write("more/absolute.sql", TWO);
    assert_counts(&project, "0 added, 2 changed, 0 removed, 3 unchanged");
}

#[cfg(unix)]
#[test]
fn a_link_may_lead_to_a_file_of_any_name() {
    use std::os::unix::fs::symlink;

    let project = shop();
    project.write("exports/query.txt", ONE);
    symlink("query.txt", project.path("exports/latest")).unwrap();
    symlink("../exports/latest", project.path("models/linked.sql")).unwrap();
    commit(&project, ".");
    assert_counts(&project, "No changes; 3 unchanged");

    project.write("exports/query.txt", TWO);
    assert_counts(&project, "0 added, 1 changed, 0 removed, 2 unchanged");
}

#[test]
fn a_submodule_is_read_at_the_commit_that_the_revision_has() {
    let project = shop();
    project.write("models/shared/inner.sql", ONE);
    for command in ["init -q", "add .", "commit -qm first"] {
        git(&project, &format!("-C models/shared {command}"));
    }
    commit(&project, ".");
    assert_counts(&project, "No changes; 3 unchanged");

    project.write("models/shared/inner.sql", TWO);
    git(&project, "-C models/shared commit -qam second");
    assert_counts(&project, "0 added, 1 changed, 0 removed, 2 unchanged");

    fs::remove_dir_all(project.path("models/shared/.git")).unwrap();
    git(&project, "-C models/shared init -q");
    let outcome = project.delsert("diff --base HEAD");
    outcome.fails_with(&["the submodule models/shared lacks the commit"]);
}

#[test]
fn a_local_package_may_lie_outside_the_repository() {
    let package = Workspace::new(&[("dbt_project.yml", "name: kit"), ("models/kit.sql", ONE)]);
    let beside = package.path("").file_name().unwrap().display().to_string();
    let project = shop();
    project.write(
        "packages.yml",
        format!("packages: [{{local: ../{beside}}}]"),
    );
    commit(&project, ".");
    assert_counts(&project, "No changes; 3 unchanged");
}

#[test]
fn no_setting_of_the_users_changes_the_copy() {
    let mut project = shop();
    project.write(".gitattributes", "* export-ignore");
    commit(&project, ".");
    for setting in [
        "color.ui always",
        "core.autocrlf true",
        "core.splitIndex true",
        "diff.relative true",
    ] {
        git(&project, &format!("config {setting}"));
    }
    project
        .env
        .push(("GIT_LITERAL_PATHSPECS".into(), "1".into()));

    project.write("models/own.sql", TWO);
    project.write("models/größe/notes.txt", "");
    assert_counts(&project, "0 added, 1 changed, 0 removed, 1 unchanged");
}

#[test]
fn an_unknown_revision_is_named_and_is_never_an_option() {
    let project = shop();
    commit(&project, ".");
    for revision in ["HEAD~1", "--all", "HEAD..HEAD", "a tree"] {
        let outcome = project.delsert(&format!("diff '--base={revision}'"));
        outcome.fails_with(&[&format!("git knows no revision `{revision}`"), "shallow"]);
    }
}
