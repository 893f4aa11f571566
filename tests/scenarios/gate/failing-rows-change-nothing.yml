about: Rows that fail a model's own tests leave a table, a load, a view and a dbt snapshot as they were.
not_on: {mysql: No rollback undoes its DDL.}
files:
  models/whole.sql: "{{ config(materialized='table') }} select * from raw"
  models/keyed.sql: "{{ config(materialized='incremental', unique_key='id') }} select * from raw"
  models/added.sql: "{{ config(materialized='incremental') }} select * from raw"
  models/seen.sql: select id, 5 as amount from raw
  snapshots/history.sql: |
    {% snapshot history %}
    {{ config(unique_key='id', strategy='check', check_cols=['amount']) }} select * from raw
    {% endsnapshot %}
  models/tests.yml: |
    models:
      - {name: whole, columns: &tested [{name: amount, data_tests: [not_null]}]}
      - {name: keyed, columns: *tested}
      - {name: added, columns: *tested}
      - {name: seen, columns: *tested}
    snapshots:
      - {name: history, columns: *tested}
steps:
  - sql: create table raw (id int, amount int); insert into raw values (1, 5)
  - run: --test-before-commit
  - sql: update raw set amount = null
  - run: --test-before-commit -s whole
    fails: ["whole fails its tests", "test not_null_whole_amount: failures = 1", "file: models/tests.yml:2"]
  - run: --test-before-commit -s keyed
    fails: ["test not_null_keyed_amount: failures = 1"]
  - run: --test-before-commit -s keyed --full-refresh
    fails: ["test not_null_keyed_amount: failures = 1"]
  - run: --test-before-commit -s added
    fails: ["test not_null_added_amount: failures = 1"]
  - write: {models/seen.sql: "select id, amount from raw"}
  - run: --test-before-commit -s seen
    fails: ["test not_null_seen_amount: failures = 1"]
  - run: --test-before-commit -s history
    fails: ["test not_null_history_amount: failures = 1"]
  - run: --test-before-commit -s whole keyed added history
    client: careless
  - query: >
      select amount from whole union all select amount from keyed union all select amount from added
      union all select amount from seen union all select amount from history where dbt_valid_to is null
    rows: ["5", "5", "5", "5", "5"]
