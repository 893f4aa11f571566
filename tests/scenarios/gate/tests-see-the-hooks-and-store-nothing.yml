about: >
  The tests see what an inner post-hook did. Their failure undoes that hook, runs no outer one, and stores no rows.
not_on: {mysql: No rollback undoes its DDL.}
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook=[
      "delete from {{ this }} where id = 0", "insert into hooked values ('inner')",
      after_commit("insert into hooked values ('outer')")]) }}
    select * from raw
  tests/positive.sql: "select * from {{ ref('m') }} where id <= 0"
  macros/schema.sql: "{% macro generate_schema_name(name, node) %}{{ target.schema }}{% endmacro %}"
steps:
  - sql: create table raw (id int); insert into raw values (0), (1); create table hooked (hook text)
  - run: --test-before-commit --store-failures
  - sql: insert into raw values (-17)
  - run: --test-before-commit --store-failures
    fails: ["test positive: failures = 1", "not stored"]
    never_says: ["-17"]
  - run: --test-before-commit --show-failures 5
    fails: ["test positive: failures = 1"]
    never_says: ["add --show-failures"]
  - query: select hook from hooked union all select 'stored' from positive union all select 'row' from m
    rows: [inner, outer, row]
