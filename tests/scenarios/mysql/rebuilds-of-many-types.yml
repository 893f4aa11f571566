about: Tables with JSON, enum, bit and binary columns are rebuilt and loaded again and again, with their defaults.
files:
  models/built.sql: "{{ config(materialized='table') }} select * from raw"
  models/loaded.sql: "{{ config(materialized='incremental', unique_key=['id', 'e']) }} select * from raw"
steps:
  - sql: |
      create table raw (id int, j json, e enum('a', 'b'), b bit(2), x varbinary(4), s varchar(9), t timestamp null, f float);
      insert into raw values (1, '{"a": 1}', 'a', 1, 'ab', 's', '2020-01-01', 0.1), (null, '[]', null, 0, '', '', null, 0.1)
  - run:
  - run:
  - sql: alter table built alter b set default b'10', alter x set default 'xy', alter s set default 'it''s\\'
  - run: --full-refresh
  - run:
  - sql: insert into built (id) values (2)
  - query: select b + 0, x, s from built where id = 2
    rows: ["2|xy|it's\\"]
  - query: select count(*) from loaded
    rows: ["2"]
