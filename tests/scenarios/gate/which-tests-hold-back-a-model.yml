about: >
  A test that can only warn, that reads a model which is not upstream, or that opts out, runs after the commit.
  Any other holds the model back, even if it is not selected.
not_on: {mysql: No rollback undoes its DDL.}
files:
  models/parent.sql: select 1 as id union all select 2 union all select 3
  models/other.sql: select 1 as id union all select 9
  models/m.sql: "{{ config(materialized='table') }} select * from raw where exists (select 1 from {{ ref('parent') }})"
  tests/warns.sql: "{{ config(severity='warn') }} select * from {{ ref('m') }}"
  tests/tolerant.sql: "{{ config(error_if='> 2') }} select * from {{ ref('m') }}"
  tests/in_parent.sql: select * from {{ ref('m') }} where id not in (select id from {{ ref('parent') }})
  tests/in_other.sql: select * from {{ ref('m') }} where id not in (select id from {{ ref('other') }})
  tests/opts_out.sql: |
    {{ config(meta={'delsert': {'test_before_commit': false}}) }} select * from {{ ref('m') }} where id = 3
steps:
  - sql: create table raw (id int); insert into raw values (1)
  - run: --test-before-commit
    only: [duckdb, sqlite]
  - run: --test-before-commit
    only: [postgres]
    says: ["test warns: failures = 1", "test tolerant: failures = 1"]
  - sql: update raw set id = 9
  - run: --test-before-commit --exclude resource_type:test
    fails: ["even if they are not selected", "test in_parent: failures = 1"]
  - sql: update raw set id = 1; insert into raw values (1), (1)
  - run: --test-before-commit --resource-type model
    fails: ["test tolerant: failures = 3"]
  - query: select id from m
    rows: ["1"]
  - sql: delete from raw; insert into raw values (2)
  - run: --test-before-commit --warn-error -s m --exclude in_other
    fails: ["m fails its tests", "test warns: failures = 1"]
  - query: select id from m
    rows: ["1"]
  - run: --test-before-commit
    fails: ["test in_other: failures = 1"]
  - query: select id from m
    rows: ["2"]
  - sql: update raw set id = 3
  - run: --test-before-commit --exclude in_other
    fails: ["test opts_out: failures = 1"]
  - query: select id from m
    rows: ["3"]
