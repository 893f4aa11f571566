about: >
  What a model or its hook logs only on a first build, or only on a later run, is said by the script of that run. The text stays
  text, and `log` without `info` stays quiet. Under --warn-error, only the run that comes to the warning fails.
not_on:
  duckdb: Its messages are rows, which a check covers.
  sqlite: So are its messages.
  mysql: So are its messages.
files:
  models/visits.sql: |
    {{ config(materialized='incremental', post_hook=after_commit(
      "{% if is_incremental() %}{{ log('hook of a ' ~ 'later run', info=true) }}{% endif %}")) }}
    select 1 as id
    {% if is_incremental() %}
      {% do log("it's 100% $$ {{x}} \\ :a; later", info=true) %}
      {% do log('quiet ' ~ 'line') %}
      {% do exceptions.warn('loading ' ~ 'again') %}
    {% elif execute %}
      {% do print('the first ' ~ 'build') %}
    {% endif %}
steps:
  - run: --warn-error
    says: [the first build]
    never_says: ["; later", loading again]
  - run:
    says: ["it's 100% $$ {{x}}", ":a; later", loading again, hook of a later run]
    never_says: [the first build, quiet line]
  - run: --warn-error
    fails: [loading again]
  - query: select count(*) from visits
    rows: ["2"]
