about: A first build or a seed that fails its tests leaves no relation, and every test that fails is named.
not_on: {mysql: No rollback undoes its DDL.}
files:
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='id', meta={'delsert': {'test_before_commit': true}}) }}
    select * from raw
  seeds/codes.csv: "code\na\na\n"
  models/tests.yml: |
    models:
      - name: m
        columns:
          - {name: id, data_tests: [not_null]}
          - {name: amount, data_tests: [not_null, unique]}
    seeds:
      - name: codes
        config: {meta: {delsert: {test_before_commit: true}}}
        columns: [{name: code, data_tests: [unique]}]
steps:
  - sql: create table raw (id int, amount int); insert into raw values (1, null), (2, 7), (3, 7), (4, null)
  - run: -s m
    fails: ["test not_null_m_amount: failures = 2", "test unique_m_amount: failures = 1", "--show-failures"]
    never_says: ["test not_null_m_id: failures"]
  - run: -s codes
    fails: ["test unique_codes_code: failures = 1"]
  - sql: create table m (id int); create table codes (code int)
  - query: select count(*) from m
    rows: ["0"]
