about: "`dbt.equals` matches two NULLs only under the project's flag."
files:
  models/pairs.sql: |
    {{ config(materialized='table') }}
    select a.id from boxes as a join crates as b on {{ dbt.equals('a.code', 'b.code') }}
steps:
  - sql: |
      create table boxes (id int, code text); insert into boxes values (1, 'x'), (2, null);
      create table crates (code text); insert into crates values ('x'), (null);
  - run:
  - query: select id from pairs
    rows: ["1"]
  - write:
      dbt_project.yml: |
        name: shop
        profile: shop
        flags: {enable_truthy_nulls_equals_macro: true}
  - run:
  - query: select id from pairs
    rows: ["1", "2"]
