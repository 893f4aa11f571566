about: A first build that loads an empty table gives the rows and types of a plain CREATE TABLE AS, whatever the key.
files:
  models/replaced.sql: "{{ config(materialized='incremental', unique_key='id') }} select * from raw"
  models/merged.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }} select id, code, n from raw
  models/appended.sql: "{{ config(materialized='incremental') }} select * from raw"
steps:
  - sql: |
      create table raw (id int, code text, n);
      insert into raw values (1, '007', 1.0), (1, '007', 1.0), (null, 'a', '1'), (null, 'b', x'00')
  - run:
  - query: |
      select quote(id), quote(code), quote(n), count(*)
      from (select * from replaced union all select * from merged union all select * from appended) group by 1, 2, 3
    rows: ["1|'007'|1.0|6", "NULL|'a'|'1'|3", "NULL|'b'|X'00'|3"]
  - query: select group_concat(name || ':' || type) from pragma_table_info('merged')
    rows: ["id:INT,code:TEXT,n:"]
