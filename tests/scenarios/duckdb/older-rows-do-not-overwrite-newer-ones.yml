about: A merge's conditions go with its lists of columns, with predicates, with a column to ignore, and without a key.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    models: {+materialized: incremental, +incremental_strategy: merge,
             +merge_update_condition: DBT_INTERNAL_SOURCE.day > DBT_INTERNAL_DEST.day}
  models/whole.sql: "{{ config(unique_key='id', merge_returning_columns=['id']) }} select * from inbox"
  models/listed.sql: "{{ config(unique_key='id', merge_update_columns=['day']) }} select * from inbox"
  models/spared.sql: "{{ config(unique_key='id', merge_exclude_columns=['note']) }} select * from inbox"
  models/narrowed.sql: |
    {{ config(merge_on_using_columns=['id'], incremental_predicates=['DBT_INTERNAL_DEST.id > 1']) }} select * from inbox
  models/keyless.sql: "{{ config(merge_insert_condition='DBT_INTERNAL_SOURCE.day > 5') }} select * from inbox"
steps:
  - sql: create table inbox as from (values (1, 5, 'a'), (2, 5, 'a')) as t (id, day, note)
  - run:
  - sql: create or replace table inbox as from (values (0, 'b', 1, 4), (0, 'b', 2, 6)) as t (extra, note, id, day)
  - run:
  - query: from whole
    rows: ["1|5|a", "2|6|b"]
  - query: from listed union all from spared
    rows: ["1|5|a", "2|6|a", "1|5|a", "2|6|a"]
  - query: from narrowed
    rows: ["1|5|a", "1|4|b", "2|6|b"]
  - query: from keyless
    rows: ["1|5|a", "2|5|a", "2|6|b"]
  - sql: insert into spared values (2, 9, 'c'); update inbox set day = 7 where id = 2
  - run: -s spared
    fails: [a key has several rows]
  - query: select day from spared where id = 2
    rows: [6, 9]
