about: >-
  A delete that a foreign key would pass on to other rows fails. One that touches no other row runs, as does a merge.
files:
  dbt_project.yml: "{name: shop, profile: shop}"
  models/parents.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy=var('strategy', 'delete+insert'),
              pre_hook=before_begin('pragma foreign_keys = on')) }}
    select id, n from raw
steps:
  - sql: |
      create table parents (id int primary key, n int); insert into parents values (1, 0), (2, 0);
      create table children (parent int references parents on delete cascade); insert into children values (1);
      create table raw as select 2 as id, 5 as n
  - run:
  - sql: update raw set id = 1
  - run:
    fails: [parents, children, merge]
  - run: "--vars 'strategy: merge'"
  - query: select * from parents union all select parent, null from children
    rows: ["1|5", "2|5", "1|NULL"]
