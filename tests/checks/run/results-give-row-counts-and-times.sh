# An on-run-end hook can log how many rows each model wrote, and how long it took. Standalone scripts cannot know that.
echo 'on-run-end: "{{ keep_journal(results) }}"' >>dbt_project.yml
cat >macros/keep_journal.sql <<'JINJA'
{% macro keep_journal(results) %}
  {% for result in results %}
    insert into journal values ('{{ result.node.name }}',
      {{ result.adapter_response.get('rows_affected', 0) }}, {{ result.execution_time }});
  {% endfor %}
{% endmacro %}
JINJA
model crates "{{ config(materialized='table') }} select generate_series(1, 3) as id"
sql 'create table journal (name text, written int, seconds float)'

build
expect 'select name, written, seconds > 0 from journal' 'crates|3|t'

try --standalone && fail 'a standalone run exited 0'
says 'standalone scripts record no run'
expect 'select count(*) from journal' 1
