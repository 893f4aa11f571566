about: A rebuild or a change of columns fails by name rather than lose what others gave the relation.
files:
  models/built.sql: "{{ config(materialized='table') }} select 2 as id, 'b' as code, 3 as next"
  models/shown.sql: select 2 as id
  models/grown.sql: |
    {{ config(materialized='incremental', on_schema_change='append_new_columns') }} select * from raw
steps:
  - sql: |
      create table built (id int not null check (id > 0), code text collate nocase default 'x', next as (id + 1));
      insert into built values (1, 'a');
      comment on table built is 'Theirs'; comment on column built.id is 'Theirs';
      create view shown as select 1 as id; comment on view shown is 'Theirs';
      create table raw as select 1 as id; create table grown (id int); comment on column grown.id is 'Theirs'
  - run: -s built
    fails: [built, NOT NULL, CHECK, COLLATE, default of code, default of next, its comment, comment on id]
  - run: -s shown
    fails: [shown, its comment]
  - run: -s grown
  - sql: alter table raw add column more int
  - run: -s grown
    fails: [grown, comment on id]
  - query: select * from built, shown, grown
    rows: [1|a|2|1|1]
