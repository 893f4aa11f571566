about: An outside view may read a column that a hook adds. The rebuild is refused only once that column would go.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook="alter table {{ this }} add " ~ var('added', 'seen') ~ " int default 5") }}
    select 1 as id
steps:
  - run:
  - sql: create view theirs as select seen from m
  - run:
  - run: "--vars '{added: other}'"
    fails: [theirs, seen]
  - query: select * from theirs
    rows: ["5"]
