//! Input past a limit is refused by the name of its file, and nothing overflows the stack.

use crate::workspace::Workspace;

#[track_caller]
fn refused(path: &str, text: &str, cause: &str) {
    let project = Workspace::new(&[
        ("models/m.sql", "select 1 as id"),
        ("macros/f.sql", "{% macro f() %}{{ f() }}{% endmacro %}"),
        (path, text),
    ]);
    let outcome = project.delsert("compile");
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    outcome.fails_with(&[path, cause]);
    assert!(!project.path("target").exists());
}

#[track_caller]
fn model_refused(text: &str, cause: &str) {
    refused("models/m.sql", text, cause);
}

#[track_caller]
fn model_compiles(text: &str) {
    let project = Workspace::new(&[("models/m.sql", text)]);
    project.delsert("compile").succeeds();
}

fn in_parentheses(text: &str, depth: usize) -> String {
    format!("{}{text}{}", "(".repeat(depth), ")".repeat(depth))
}

/// A model that selects a Jinja expression.
fn selecting(expression: &str) -> String {
    format!("select {{{{ {expression} }}}} as a")
}

#[test]
fn a_huge_file() {
    model_refused(&" ".repeat(17 << 20), "16 MiB");
}

#[test]
fn a_huge_render() {
    model_refused("select '{{ 'x' * 20000000 }}'", "MiB");

    let text = "x".repeat(100_000);
    model_refused(
        &format!("{{% for i in range(99999) %}}{text}{{% endfor %}}"),
        "steps",
    );
}

#[test]
fn endless_work() {
    model_refused(
        "{% set s = namespace(t='x') %}\
         {% for i in range(99) %}{% set s.t = s.t ~ s.t %}{% endfor %}",
        "steps",
    );
    model_refused("{{ f() }}", "nest");
    refused(
        "dbt_project.yml",
        "name: shop\nvars: {a: \"{{ var('a') }}\"}\non-run-start: \"{{ var('a') }}\"",
        "each other",
    );
}

#[test]
fn values_that_hold_themselves() {
    model_refused(
        "{% set a = [] %}{% do a.append(a) %}select {{ a }}",
        "holds itself",
    );
    model_refused(
        "{% set a = {} %}{% do a.update(me=(a,)) %}select {{ tojson(a) }}",
        "holds itself",
    );
    model_refused(
        "{% set n = namespace() %}{% set n.me = n %}select {{ n }}",
        "too large",
    );
    model_refused(
        "{% set n = namespace(a=[]) %}\
         {% for i in range(99999) %}{% set n.a = [n.a] %}{% endfor %}",
        "nests",
    );
    model_refused(
        "{% set n = namespace(a=['xxxxxxxxxxxxxxxx' * 99]) %}\
         {% for i in range(60) %}{% set n.a = [n.a, n.a] %}{% endfor %}{{ n.a }}",
        "too large",
    );
}

#[test]
fn deep_nesting() {
    let nested = in_parentheses("1", 100_000);
    model_refused(&format!("select {nested}"), "nest");
    model_refused(&selecting(&nested), "nest");
    refused("models/s.yml", &"[".repeat(100_000), "nest");
}

fn elif_chain(branches: usize) -> String {
    format!(
        "{{% if 1 > 2 %}}{}{{% else %}}1{{% endif %}}",
        "{% elif false %}".repeat(branches)
    )
}

#[test]
fn a_long_chain_of_elif() {
    let chain = elif_chain(200_000);
    model_refused(&format!("select {chain}"), "5000 `elif`");
    refused(
        "dbt_project.yml",
        &format!("name: shop\non-run-start: \"select {chain}\""),
        "5000 `elif`",
    );

    let in_macro = format!("{{% macro chain() %}}{chain}{{% endmacro %}}");
    let project = Workspace::new(&[
        ("models/m.sql", "select {{ chain() }}"),
        ("macros/chain.sql", &in_macro),
    ]);
    project
        .delsert("compile")
        .fails_with(&["macros/chain.sql", "5000 `elif`"]);
}

#[test]
fn chains_of_elif_add_up_only_when_nested() {
    let open = format!("{{% if false %}}{}", "{% elif false %}".repeat(4_000));
    model_refused(
        &format!("select {}{}", open.repeat(50), "{% endif %}".repeat(50)),
        "5000 `elif`",
    );
    model_compiles(&format!("select {} as a", elif_chain(5_000).repeat(3)));
}

#[test]
fn long_chains_in_one_tag() {
    let links = [
        ".a",
        "[0]",
        "()",
        "|trim",
        " ~ x",
        " + 1",
        " < 1",
        " or x",
        " is none",
        " if x else x",
        " if x",
        " ** 1",
    ];
    for link in links {
        let chain = format!("x{}", link.repeat(100_000));
        model_refused(&selecting(&chain), "operators");
    }

    for prefix in ["not ", "- ", "- + "] {
        let chain = prefix.repeat(200_000) + "1";
        model_refused(&selecting(&chain), "operators");
    }

    let long_sum = "1 + ".repeat(2_000) + "1";
    model_compiles(&selecting(&long_sum));
}

#[test]
fn deep_nesting_of_blocks() {
    for (open, close) in [
        ("{% if true %}", "{% endif %}"),
        ("{% for a in [1] %}", "{% endfor %}"),
        ("{% set a %}", "{% endset %}"),
        ("{% filter trim %}", "{% endfilter %}"),
        ("{% call f() %}", "{% endcall %}"),
    ] {
        model_refused(
            &format!("select {}1{}", open.repeat(50_000), close.repeat(50_000)),
            "nest",
        );
    }

    let target = in_parentheses("a", 200_000);
    model_refused(&format!("{{% for {target} in [] %}}{{% endfor %}}"), "nest");
}

#[test]
fn yaml_that_expands() {
    refused(
        "models/s.yml",
        &format!("a: &a [{}]\nb: [{}]", "1,".repeat(2000), "*a,".repeat(2000)),
        "aliases",
    );
}

#[test]
fn long_chains_of_sql_compile() {
    let conditions = "true or ".repeat(99_000);
    model_compiles(&format!("select 1 as a where {conditions}true"));
    model_compiles(&format!("select {}1 as a", "1 + ".repeat(99_000)));
    model_compiles(&("select 1 as a union all ".repeat(30_000) + "select 2"));

    // A mistake at the end of such a chain is still reported with its place.
    let broken = format!("select 1 as a where {conditions} = = 1");
    let outcome = Workspace::new(&[("models/m.sql", &broken)]).delsert("compile");
    assert!(outcome.stderr.contains("models/m.sql:1"), "{outcome:?}");
}

#[test]
fn a_huge_width() {
    for format in [
        "'%999999999999s' % 'a'",
        "'{:>999999999999}'.format('a')",
        "'%.999999999999f' | format(1)",
    ] {
        model_refused(&selecting(format), "width");
    }
}
