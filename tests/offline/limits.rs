//! Input at a limit compiles. Past it, it is refused by the name of its file, and nothing overflows
//! the stack.

use std::fs::File;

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

/// The file that `text` makes of `most` compiles, and that of one more is refused.
#[track_caller]
fn limit(path: &str, most: usize, cause: &str, text: impl Fn(usize) -> String) {
    let project = Workspace::new(&[("models/m.sql", "select 1 as id"), (path, &text(most))]);
    project.delsert("compile").succeeds();
    refused(path, &text(most + 1), cause);
}

/// As [`limit`], for a Jinja expression.
#[track_caller]
fn expression_limit(most: usize, cause: &str, expression: impl Fn(usize) -> String) {
    limit("models/m.sql", most, cause, |n| selecting(&expression(n)));
}

fn nested(open: &str, text: &str, close: &str, depth: usize) -> String {
    format!("{}{text}{}", open.repeat(depth), close.repeat(depth))
}

fn in_parentheses(text: &str, depth: usize) -> String {
    nested("(", text, ")", depth)
}

/// A model that selects a Jinja expression.
fn selecting(expression: &str) -> String {
    format!("select {{{{ {expression} }}}} as a")
}

#[test]
fn the_size_of_a_file() {
    limit("models/d.md", 16 << 20, "16 MiB", |n| " ".repeat(n));
    model_refused(&" ".repeat(17 << 20), "16 MiB");
}

#[test]
fn the_size_of_a_seed_a_catalog_and_a_snapshot() {
    for (path, command, mebibytes) in [
        ("seeds/s.csv", "compile", 512),
        ("delsert-catalog.json", "compile", 256),
        ("sql-snapshots/postgres/models/m.sql", "diff", 256),
    ] {
        let project = Workspace::new(&[("models/m.sql", "select 1 as id"), (path, "")]);
        let sparse = File::create(project.path(path)).unwrap();
        sparse.set_len((mebibytes << 20) + 1).unwrap();

        let cause = format!("larger than {mebibytes} MiB");
        project.delsert(command).fails_with(&[path, &cause]);
    }
}

#[test]
fn levels_of_sql() {
    limit("models/m.sql", 1_000, "1000 deep", |n| {
        format!("select {} as a", in_parentheses("1", n))
    });
}

#[test]
fn levels_of_yaml() {
    // The file's own mapping and `vars` are two levels.
    let with_variable = |value: String| format!("name: shop\nvars:\n  a:\n    {value}");
    limit("dbt_project.yml", 126, "128 deep", |n| {
        with_variable(nested("[", "1", "]", n))
    });
    limit("dbt_project.yml", 126, "128 deep", |n| {
        with_variable("- ".repeat(n) + "1")
    });

    let brackets = "[{".repeat(2_000);
    let in_text = with_variable(format!("'{}'  # {brackets}", "[".repeat(2_000)));
    Workspace::new(&[
        ("dbt_project.yml", &in_text),
        ("models/m.sql", "select 1 as id"),
    ])
    .delsert("compile")
    .succeeds();
}

#[test]
fn levels_of_macro_calls() {
    let countdown = "{% macro f(n) %}{{ f(n - 1) if n > 1 else 1 }}{% endmacro %}";
    let compiled = |levels: usize| {
        let model = selecting(&format!("f({levels})"));
        Workspace::new(&[("macros/f.sql", countdown), ("models/m.sql", &model)]).delsert("compile")
    };
    compiled(150).succeeds();
    compiled(151).fails_with(&["macros/f.sql", "150 deep"]);
}

#[test]
fn levels_of_a_value() {
    limit("models/m.sql", 100, "100 deep", |n| {
        format!(
            "{{% set n = namespace(a=1) %}}\
             {{% for i in range({n}) %}}{{% set n.a = [n.a] %}}{{% endfor %}}\
             select '{{{{ n.a }}}} {{{{ tojson(n.a) }}}}' as a"
        )
    });
}

#[test]
fn levels_of_jinja() {
    for (open, close, most) in [
        ("{% if true %}", "{% endif %}", 149),
        ("{% for a in [1] %}", "{% endfor %}", 145),
        ("{% filter trim %}", "{% endfilter %}", 75),
    ] {
        limit("models/m.sql", most, "150 deep", |n| {
            format!("select {} as a", nested(open, "1", close, n))
        });
    }
    expression_limit(74, "150 deep", |n| in_parentheses("1", n));
    expression_limit(49, "150 deep", |n| nested("(1 + ", "1", ")", n));
}

#[test]
fn operators_and_arguments_of_one_tag() {
    expression_limit(5_000, "5000 operators", |n| "1 + ".repeat(n) + "1");
    limit("models/m.sql", 5_000, "models/m.sql:2", |n| {
        format!("select 1 as a\n{{% set a = 1{} %}}", "|trim".repeat(n))
    });
    expression_limit(2_000, "arguments", |n| {
        format!("'1'.format({})", "1,".repeat(n))
    });

    // The items of a literal are no operators.
    let items = "('a', -1), ['b'], {'c': true},".repeat(6_000);
    model_compiles(&selecting(&format!("[{items}] | length")));
}

#[test]
fn numbers_in_jinja() {
    expression_limit(38, "too large", |n| "9".repeat(n));
    expression_limit(20_000, "too large", |n| format!("1.5 | round({n})"));
    expression_limit(100_000, "100000", |n| format!("range({n}) | length"));
    expression_limit(9_999, "9999", |n| format!("('%{n}s' % 'a') | length"));
    limit("dbt_project.yml", 38, "dbt_project.yml:3", |n| {
        format!("name: shop\nvars:\n  a: {}", "9".repeat(n))
    });
}

#[test]
fn steps_of_a_render() {
    // The text costs 100,000 steps, and each turn handles it three times.
    limit("models/m.sql", 33, "steps", |n| {
        format!(
            "{{% for i in range({n}) %}}{{% set a = 'xxxxxxxx' * 800000 %}}{{% endfor %}}\
             select 1 as a"
        )
    });
}

#[test]
fn terms_of_a_selector() {
    // The union is a term too.
    limit("selectors.yml", 9_999, "10000 terms", |n| {
        let union = "m,".repeat(n);
        format!("selectors: [{{name: s, default: true, definition: {{union: [{union}]}}}}]")
    });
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
    limit("models/m.sql", 5_000, "5000 `elif`", |n| {
        format!("select {}", elif_chain(n))
    });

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
    let aliased = format!(
        "name: shop\nvars: {{a: &a [{}], b: [{}]}}",
        "1,".repeat(999),
        "*a,".repeat(1000)
    );
    Workspace::new(&[
        ("dbt_project.yml", &aliased),
        ("models/m.sql", "select 1 as id"),
    ])
    .delsert("ls")
    .succeeds();

    let twice_aliased = format!(
        "z: &z 1\na: &a [{}]\nb: [{}]",
        "*z,".repeat(500),
        "*a,".repeat(500)
    );
    refused("models/s.yml", &twice_aliased, "aliases of aliases");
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
