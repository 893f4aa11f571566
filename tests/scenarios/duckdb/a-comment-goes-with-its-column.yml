about: The comment on a column that the model no longer has does not stop a rebuild, and that on a kept column does.
files:
  models/parts.sql: "{{ config(materialized='table') }} select 1 as id, 2 as price"
steps:
  - sql: |
      create table parts as select 1 as "ID", 2 as cost;
      comment on column parts."ID" is 'The key';
      comment on column parts.cost is 'In cents'
  - run:
    fails: [the comment on ID]
  - sql: comment on column parts."ID" is null
  - run:
  - query: select price from parts
    rows: ["2"]
