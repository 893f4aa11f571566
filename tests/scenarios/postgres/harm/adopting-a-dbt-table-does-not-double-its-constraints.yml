about: >-
  A table that dbt built under a contract has each unnamed constraint once after a rebuild, and loses one that the
  contract drops.
files:
  models/members.sql: |
    {{ config(materialized='table', contract={'enforced': true}) }}
    select id from raw_members
  models/members.yml: |
    version: 2
    models:
      - name: members
        columns:
          - {name: id, data_type: integer, constraints: [{type: unique}, {type: check, expression: "id < 100"}]}
steps:
  - sql: |
      create table raw_members as select 1 as id union all select 2;
      create table members__dbt_tmp (id integer unique check (id < 100));
      insert into members__dbt_tmp values (1);
      alter table members__dbt_tmp rename to members;
  - run:
  - query: select count(*) from pg_constraint where conrelid = 'members'::regclass
    rows: ["2"]
  - sql: insert into raw_members values (500)
  - write:
      models/members.yml: |
        version: 2
        models:
          - name: members
            columns:
              - {name: id, data_type: integer, constraints: [{type: unique}, {type: check, expression: "id < 1000"}]}
  - run:
  - query: select id from members
    rows: ["1", "2", "500"]
