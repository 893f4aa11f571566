about: >-
  A table without a record may have the keys, indexes and partitions that its hooks make. None is doubled or refused.
files:
  models/keyed.sql: |
    {{ config(materialized='table', post_hook=[
      "alter table {{ this }} add primary key (id), add unique (a, b), add fulltext (name)",
      "alter table {{ this }} add foreign key (id) references ids (id)"]) }}
    select 1 as id, 2 as a, 3 as b, 'x' as name
  models/counted.sql: |
    {{ config(materialized='table', post_hook=["alter table {{ this }} modify id int auto_increment primary key",
      "alter table {{ this }} partition by hash (id) partitions 2"]) }}
    select 1 as id
steps:
  - sql: |
      create table ids (id int primary key);
      insert into ids values (1);
      create table keyed (id int primary key, a int, b int, name text, unique (a, b), fulltext (name), index theirs (b),
                          foreign key (id) references ids (id));
      create table counted (id int auto_increment primary key) partition by hash (id) partitions 2
  - run:
  - run:
  - query: select distinct index_name from information_schema.statistics where table_schema = database() and table_name = 'keyed'
    rows: [PRIMARY, a, name, theirs]
  - write: {models/keyed.sql: "{{ config(materialized='table') }} select 9 as id, 3 as b union all select 9, 3"}
  - run:
  - query: select count(*) from keyed
    rows: ["2"]
