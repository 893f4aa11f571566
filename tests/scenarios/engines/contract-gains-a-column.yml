about: An incremental model under a contract with a not_null constraint gains a column.
not_on:
  sqlite: Its scripts cannot add, drop or retype a column.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              on_schema_change='append_new_columns') }}
    select id, a from raw
  models/s.yml: |
    models:
      - name: m
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: int, constraints: [{type: not_null}]}
          - {name: a, data_type: int}
steps:
  - sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1, 10, 'x')
  - run:
  - sql: delete from raw; insert into raw values (2, 20, 'y')
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
                  on_schema_change='append_new_columns') }}
        select id, a, b from raw
      models/s.yml: |
        models:
          - name: m
            config: {contract: {enforced: true}}
            columns:
              - {name: id, data_type: int, constraints: [{type: not_null}]}
              - {name: a, data_type: int}
              - {name: b, data_type: varchar(10)}
  - run:
  - query: select * from m
    rows: ["1|10|NULL", "2|20|y"]
