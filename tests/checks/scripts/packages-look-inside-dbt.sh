# What packages take from dbt's inner objects, and from the result of a statement that has none.
mkdir -p dbt_packages/audit/macros
printf 'name: audit\nversion: "2.1.0"\n' >dbt_packages/audit/dbt_project.yml
echo 'quoting: {identifier: false}' >>dbt_project.yml
cat >dbt_packages/audit/macros/audit.sql <<'SQL'
{% macro run(sql) %}
  {% set result = run_query(sql) %}
  {% set names = {} %}
  {% for name in result.column_names %}{% do names.update({name: name | lower}) %}{% endfor %}
  {{ return(result.rename(names)) }}
{% endmacro %}

{% macro note() %}
  {% set config = builtins.ref.config %}
  {% set made = audit.run('create table notes (note text)') %}
  {% set words = [config.project_name, config.dependencies['audit'].version, config.target_name,
    adapter.config.quoting.schema, adapter.config.quoting.identifier, made.rows | length, this is defined] %}
  {% do audit.run("begin; insert into notes values ('" ~ words | join(' ') ~ "'); commit") %}
{% endmacro %}

{% macro returning() %}{% do audit.run('delete from notes returning note') %}{% endmacro %}
{% macro secret() %}{{ log(adapter.config.credentials.password, info=true) }}{% endmacro %}
{% macro tell() %}
  {{ log('found ' ~ run_query('select 41 + 1 as n').columns[0][0] ~ "% it's", info=true) }}
  {{ log('some' if run_query('select note from notes limit 1') else 'nothing', info=true) }}
{% endmacro %}
{% macro echo(word='default') %}{{ log('word=' ~ word, info=true) }}{% endmacro %}
SQL
operate() { { delsert run-operation "$@" | psql -X; } >../said 2>&1; }

operate note || fail "the operation failed: $(cat ../said)"
expect 'select note from notes' 'shop 2.1.0 dev True False 0 False'
operate tell || fail "the operation failed: $(cat ../said)"
says "found 42% it's" some
lacks nothing
operate returning && fail 'the rows of RETURNING were invented'
says 'changes the database'
operate secret && fail 'a member that we lack was blank'
says 'adapter.config.credentials'

operate echo --args '{word: first}' --args '{word: last}' || fail 'the last --args did not count'
says word=last
operate echo --args '' && fail 'empty --args ran the macro with its defaults'
lacks word=default

# A query that is new in every compile says so, and does not ask for round after round.
model tagged "select {% for row in run_query('select generate_series(1, 2) as n -- ' ~ invocation_id[:36] ~ '\n union select 3') %}
  {{ row[0] }} + {% endfor %} 0 as total"
delsert probe | psql -X >../first.json
try --catalog ../first.json && fail 'the query was answered'
says 'the same --clock'
delsert probe --clock 2024-01-01 | psql -X >../pinned.json
build --catalog ../pinned.json --clock 2024-01-01
expect 'select total from tagged' 6
