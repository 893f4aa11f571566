about: When a masking post-hook fails, a rebuild and a load both leave the old rows, whatever DDL was planned before it.
files:
  models/built.sql: |
    {{ config(materialized='table', post_hook=["create index by_id on {{ this }} (id)",
       "update {{ this }} set built.mail = {{ var('mask') }}"]) }}
    select * from raw
  models/loaded.sql: |
    {{ config(materialized='incremental', unique_key='id', grants={'select': ['masked']}, persist_docs={'relation': true},
       post_hook=["grant insert on {{ this }} to masked", "update loaded set mail = {{ var('mask') }}"]) }}
    select * from raw
  models/m.yml: "models: [{name: loaded, description: Masked}]"
steps:
  - sql: create user if not exists masked; create table raw (id int, mail varchar(5)); insert into raw values (1, 'a@b')
  - run: "--vars '{mask: missing}'"
    client: careless
  - query: select count(*) from information_schema.tables where table_schema = database() and table_name <> 'raw'
    rows: ["0"]
  - run: "--vars '{mask: 0}'"
  - sql: alter table raw modify mail varchar(9); insert into raw values (2, 'c@d')
  - run: "--vars '{mask: missing}' -s built"
    fails: [missing]
  - run: "--vars '{mask: missing}' -s loaded"
    fails: [missing]
  - query: select * from built union all select * from loaded
    rows: ["1|0", "1|0"]
  - run: "--vars '{mask: missing}'"
    client: careless
  - query: select * from built union all select * from loaded
    rows: ["1|0", "1|0"]
  - run: "--vars '{mask: 1}'"
  - query: select * from built union all select * from loaded
    rows: ["1|1", "2|1", "1|1", "2|1"]
