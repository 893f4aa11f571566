about: A load changes only the rows of its own keys, whatever the case, padding, type or precision of the stored ones.
files:
  models/pairs.sql: |
    {{ config(materialized='incremental', unique_key=['code', 'at']) }}
    select 'a' as code, date '2020-01-01' as `at`, 1 as n
  models/large.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }}
    select '9007199254740993' as id, 1 as n
  models/bytes.sql: "{{ config(materialized='incremental', unique_key='id') }} select 'é' as id, 1 as n"
  models/listed.sql: "{{ config(materialized='incremental', unique_key='id') }} select 'b' as id, 1 as n"
steps:
  - sql: |
      create table pairs (code varchar(3), `at` datetime(6), n int);
      insert into pairs values ('a', '2020-01-01', 0), ('a ', '2020-01-01', 2), ('A', '2020-01-01', 3),
        ('a', '2020-01-01 00:00:00.000001', 4);
      create table large (id bigint, n int);
      insert into large values (9007199254740992, 2), (9007199254740993, 0);
      create table bytes (id varchar(1) character set latin1, n int);
      insert into bytes values ('é', 0), ('e', 2);
      create table listed (id enum('a', 'b'), n int);
      insert into listed values ('b', 0), ('a', 2)
  - run:
  - run:
  - query: select n from pairs
    rows: ["1", "2", "3", "4"]
  - query: select n from large union all select n from bytes union all select n from listed
    rows: ["1", "2", "1", "2", "1", "2"]
