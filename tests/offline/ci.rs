//! What a pull request's checks rely on: errors as reports, the recorded target, and the examples of docs/review.md.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;
use serde_yaml::Value as Yaml;

use crate::diff::{commit, git};
use crate::workspace::{DELSERT, Outcome, Workspace, repository, run};

const PROFILE: &str = "shop:
  target: dev
  outputs:
    dev: {type: postgres, schema: alice}
    prod: {type: postgres, schema: analytics}
";

fn committed() -> Workspace {
    let project = Workspace::new(&[
        ("profiles.yml", PROFILE),
        ("models/orders.sql", "select 1 as id, 2 as net"),
        (
            "models/marts/report.sql",
            "select net from {{ ref('orders') }}",
        ),
        ("models/other/days.sql", "select 1 as day"),
        (
            "models/tests.yml",
            "models: [{name: days, columns: [{name: day, tests: [unique]}]}]",
        ),
    ]);
    project.delsert("snapshot --target prod").succeeds();
    commit(&project, ".");
    project
}

/// The JSON report of a diff that has errors, which is the same against either baseline.
fn failed_report(project: &Workspace) -> Json {
    let [stored, revision] = ["", "--base HEAD"].map(|baseline| {
        let outcome = project.delsert(&format!("diff --format json --fail-on never {baseline}"));
        assert_eq!(outcome.status, 2, "{outcome:?}");
        serde_json::from_str::<Json>(&outcome.stdout).unwrap()
    });
    assert_eq!(stored, revision);
    stored
}

#[test]
fn a_broken_node_is_reported_beside_the_others() {
    let project = committed();
    project.write("models/other/days.sql", "\n{{ broken");
    project.replace("models/orders.sql", "2", "3");

    let report = failed_report(&project);
    assert_eq!(
        report["errors"][0]["location"]["file"],
        "models/other/days.sql"
    );
    assert_eq!(report["errors"][0]["location"]["line"], 2);
    assert_eq!(report["counts"]["removed"], 0);
    assert_eq!(report["nodes"][0]["name"], "orders");
}

#[test]
fn a_diff_that_cannot_compare_reports_why() {
    let project = committed();
    let outcome = project.delsert("diff --format markdown --base nothing");
    assert_eq!(outcome.status, 2);
    assert!(
        outcome.stdout.contains("git knows no revision"),
        "{outcome:?}"
    );

    project.write("models/tests.yml", "models: [");
    let report = failed_report(&project);
    assert_eq!(report["compared"], false);
    assert_eq!(report["errors"][0]["location"]["file"], "models/tests.yml");
}

#[test]
fn errors_stay_text_and_fit_a_comment() {
    let project = committed();
    for n in 0..200 {
        let raise = "{{ exceptions.raise_compiler_error('<b>@all\\n# ' * 9999) }}";
        project.write(&format!("models/m{n}.sql"), raise);
    }

    let report = project.delsert("diff --format markdown").stdout;
    assert!(report.len() < 65_000);
    assert!(
        report.contains("models/m0.sql:1:") && report.contains("more did not fit"),
        "{report}"
    );
    assert!(
        !report.contains("<b>") && !report.contains("@all"),
        "{report}"
    );
}

#[test]
fn a_wrong_column_is_an_error_unless_a_hazard_tells_of_it() {
    let project = committed();
    project.replace("models/orders.sql", ", 2 as net", "");
    let outcome = project.delsert("diff --fail-on hazard");
    assert_eq!(outcome.status, 1, "{outcome:?}");
    assert!(outcome.stdout.contains("column-removed"));
    project.delsert("diff --fail-on never").succeeds();

    project.replace("models/marts/report.sql", "net", "idd");
    let report = failed_report(&project);
    assert!(
        report["errors"][0]["message"]
            .as_str()
            .unwrap()
            .contains("idd")
    );

    // Recording the mistake does not get it past the check.
    project.delsert("snapshot").succeeds();
    assert_eq!(project.delsert("diff --fail-on hazard").status, 2);
}

#[test]
fn the_recorded_target_outranks_the_default() {
    let mut project = committed();
    project.delsert("snapshot").succeeds();
    project.delsert("diff").succeeds();
    assert_eq!(git(&project, "status --porcelain"), "");

    project.replace("models/orders.sql", "2", "3");
    let script = project
        .delsert("compile --stdout -s state:modified")
        .succeeds();
    assert!(
        script.contains("alice") && !script.contains("other/days.sql"),
        "{script}"
    );

    project.env.push(("DBT_TARGET".into(), "dev".into()));
    project
        .delsert("snapshot")
        .fails_with(&["`prod`", "environment"]);
}

#[test]
fn another_target_is_refused_until_all_is_recorded_for_it() {
    let project = committed();
    for command in ["diff", "ls -s state:modified"] {
        project
            .delsert(&format!("{command} --target dev"))
            .fails_with(&["`prod`", "`dev`", "--base"]);
    }

    project.replace("profiles.yml", "prod:", "live:");
    project
        .delsert("snapshot")
        .fails_with(&["no target named `prod`", "recorded"]);
    project
        .delsert("snapshot --target live -s days")
        .fails_with(&["every node"]);
    project.delsert("snapshot --target live").succeeds();
    project.delsert("diff").succeeds();

    project.replace(
        "sql-snapshots/postgres/models/orders.sql",
        "\"live\"",
        "\"dev\"",
    );
    project.delsert("diff").fails_with(&["several targets"]);
    project.delsert("snapshot --target live").succeeds();

    project.remove("profiles.yml");
    project
        .delsert("diff")
        .fails_with(&["`live`", "no profile"]);
}

#[test]
fn a_revision_has_none_of_the_edits_that_git_overlooks() {
    let project = committed();
    project.write(".gitignore", "ignored.sql");
    project.write("models/marts/ignored.sql", "select 1 as id");
    git(
        &project,
        "update-index --assume-unchanged models/other/days.sql",
    );
    project.replace("models/other/days.sql", "1", "2");

    let report = project.delsert("diff --base HEAD").stdout;
    assert!(report.contains("1 added, 1 changed, 0 removed"), "{report}");
    assert_eq!(project.delsert("diff").stdout, report);
}

/// The first YAML block under a heading of docs/review.md.
fn example(heading: &str) -> Yaml {
    let docs = fs::read_to_string(repository().join("docs/review.md")).unwrap();
    let (_, section) = docs.split_once(&format!("\n## {heading}\n")).unwrap();
    let (_, block) = section.split_once("```yaml\n").unwrap();
    serde_yaml::from_str(block.split_once("```").unwrap().0).unwrap()
}

/// Runs a line of shell in a folder of the workspace, with `delsert` and the workspace's `bin/` at hand.
fn shell(workspace: &Workspace, folder: &str, script: &str) -> Outcome {
    let delsert_dir = Path::new(DELSERT).parent().unwrap().display();
    let path = std::env::var("PATH").unwrap();
    let path = format!("{}:{delsert_dir}:{path}", workspace.path("bin").display());

    let mut bash = workspace.command("bash");
    bash.current_dir(workspace.path(folder)).env("PATH", path);
    run(bash.args(["-ec", script]), "")
}

/// A repository whose project is in `folder`, with a branch that makes this edit and a base that has moved on.
/// `clone` has what GitHub checks out: their merge, detached, and as shallow as the workflow asks.
fn pull_request(folder: &str, edit: &str, depth: u64) -> Workspace {
    let model = "{{ config(materialized='incremental') }} select {{ tools.one() }} as id";
    let runner = Workspace::new(&[
        (
            ".gitconfig",
            "[user]\nname = test\nemail = test@example.com",
        ),
        (
            "bin/gh",
            "#!/bin/sh\n[ \"$1 $2 $3 $4\" = 'pr comment 7 --body-file' ] && [ -s \"$5\" ] && cp \"$5\" ~/comment",
        ),
        (
            "bin/pipx",
            "#!/bin/sh\ncase $* in *'dbt deps') cp -r ~/packages dbt_packages ;; esac",
        ),
        ("packages/tools/dbt_project.yml", "name: tools"),
        (
            "packages/tools/macros/one.sql",
            "{% macro one() %}1{% endmacro %}",
        ),
    ]);
    for (path, text) in [
        ("dbt_project.yml", "name: shop\nprofile: shop"),
        (
            "packages.yml",
            "packages: [{package: someone/tools, version: 1.0.0}]",
        ),
        ("models/orders.sql", model),
        ("models/moved_on.sql", model),
    ] {
        runner.write(&format!("origin/{folder}/{path}"), text);
    }

    let history = format!(
        "chmod +x ~/bin/*; git init -qb main; git add .; git commit -qm first; cd {folder}
        git checkout -qb topic; {edit}; git add .; git commit -qm edit
        git checkout -q main; echo 'where 1 = 0' >>models/moved_on.sql; git commit -qam later
        git checkout -qb merged; git merge -q --no-ff -m merge topic
        git clone -q --depth {depth} file://$HOME/origin ~/clone; git -C ~/clone checkout -q --detach"
    );
    shell(&runner, "origin", &history).succeeds();
    runner
}

/// Plays the workflow's steps. Returns whether all passed, and the comment.
fn play_workflow(folder: &str, edit: &str) -> (bool, String) {
    let workflow = example("GitHub Actions");
    let steps = workflow["jobs"]["sql"]["steps"].as_sequence().unwrap();
    let mut runner = pull_request(
        folder,
        edit,
        steps[0]["with"]["fetch-depth"].as_u64().unwrap(),
    );
    for (name, path) in [("RUNNER_TEMP", ""), ("GITHUB_STEP_SUMMARY", "summary")] {
        runner
            .env
            .push((name.into(), runner.path(path).display().to_string()));
    }

    let mut passes = true;
    for step in &steps[1..] {
        // Each condition in the example holds after a failure too.
        if passes || step.get("if").is_some() {
            let script = step["run"].as_str().unwrap();
            let script = script.replace("${{ github.event.number }}", "7");
            let script = script.replace("${{ vars.DELSERT_WHEEL }}", "delsert.whl");
            passes &= shell(&runner, &format!("clone/{folder}"), &script).status == 0;
        }
    }
    assert_eq!(runner.read("summary"), runner.read("comment"));
    (passes, runner.read("comment"))
}

#[test]
fn the_workflow_comments_on_every_pull_request() {
    for (folder, edit, should_pass, phrase) in [
        (
            ".",
            "echo 'select 1 as id' >models/new.sql",
            true,
            "1 added, 0 changed",
        ),
        (
            "analytics",
            "echo 'where 1 = 2' >>models/orders.sql",
            false,
            "history-not-recomputed",
        ),
        (
            "analytics",
            "echo '{{ broken' >models/orders.sql",
            false,
            "models/orders.sql:1",
        ),
        (
            ".",
            "echo 'exit 1' >>~/bin/pipx; touch notes.txt",
            false,
            "did not run",
        ),
    ] {
        let (passes, comment) = play_workflow(folder, edit);
        assert_eq!(passes, should_pass, "{comment}");
        assert!(
            comment.contains(phrase) && !comment.contains("moved_on"),
            "{comment}"
        );
    }
}

#[test]
fn the_hook_fails_until_a_new_snapshot_is_staged() {
    let config = example("pre-commit");
    let hook = &config["repos"][0]["hooks"][0];
    // pre-commit skips any other hook for a commit that only deletes files.
    assert_eq!(hook["always_run"], true);
    let entry = hook["entry"].as_str().unwrap();

    let project = committed();
    git(&project, "clone -q . clone");
    shell(&project, "clone", entry).succeeds();

    project.write("clone/models/new.sql", "select 1 as id");
    let outcome = shell(&project, "clone", entry);
    assert!(
        outcome.status == 1 && outcome.stdout.contains("models/new.sql"),
        "{outcome:?}"
    );

    git(&project, "-C clone add .");
    shell(&project, "clone", entry).succeeds();
    let staged = git(&project, "-C clone status --porcelain");
    assert_eq!(
        staged,
        "A  models/new.sql\nA  sql-snapshots/postgres/models/new.sql\n"
    );
}
