about: A user index survives a rebuild when a hook makes another on the same column.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook='create index m_ab on {{ this }} (a, id)') }}
    select id, a from raw
steps:
  - sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1, 10, 'x')
  - run:
  - sql: alter table m add unique (id)
  - run:
  - query: |
      select distinct index_name from information_schema.statistics where table_name = 'm' and table_schema =
        database()
    rows: [id, m_ab]
