about: >-
  A table that dbt built under a contract with an unnamed primary key is rebuilt. dbt leaves the key named after its
  temporary table.
files:
  models/members.sql: |
    {{ config(materialized='table', contract={'enforced': true}) }}
    select id from raw_members
  models/members.yml: |
    version: 2
    models:
      - name: members
        columns:
          - {name: id, data_type: integer, constraints: [{type: primary_key}]}
steps:
  - sql: |
      create table raw_members as select 1 as id union all select 2;
      create table members__dbt_tmp (id integer primary key);
      insert into members__dbt_tmp values (1);
      alter table members__dbt_tmp rename to members;
  - run:
  - query: select id from members
    rows: ["1", "2"]
  - query: select count(*) from pg_constraint where conrelid = 'members'::regclass and contype <> 'n'
    rows: ["1"]
