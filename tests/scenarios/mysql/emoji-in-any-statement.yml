about: A view or a predicate may hold text that the catalog's character set cannot.
files:
  models/v.sql: select '😀' as face
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy=var('strategy', 'merge'),
              incremental_predicates=["DBT_INTERNAL_DEST.face = '😀'"]) }}
    select 1 as id, '😀' as face union all select null, '😀'
steps:
  - run:
  - run:
  - sql: |
      alter table m modify id int, add unique (id);
      create table child (id int, foreign key (id) references m (id) on delete cascade)
  - run: "--vars '{strategy: delete+insert}'"
  - query: select face from v union all select face from m
    rows: [😀, 😀, 😀]
