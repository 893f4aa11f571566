about: An operation is one transaction.
dbt: Keeps what earlier statements committed.
files:
  macros/operations.sql: |
    {% macro half() %}
      {% do run_query('delete from notes') %}
      {% do run_query('delete from missing_table') %}
    {% endmacro %}
steps:
  - sql: create table notes as select 1 as id
  - operation: half
    fails: [missing_table]
  - query: select id from notes
    rows: ["1"]
