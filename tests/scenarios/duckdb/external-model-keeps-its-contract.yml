about: Rows that break a constraint reach no file, and the file's columns are in the contract's order.
files:
  models/sales.sql: "{{ config(materialized='external', format='json') }} select n, id from inbox"
  models/schema.yml: |
    models:
      - name: sales
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: integer, constraints: [{type: not_null}, {type: unique}]}
          - {name: n, data_type: integer}
steps:
  - sql: create table inbox (id integer, n integer)
  - run:
  - sql: insert into inbox values (1, 5)
  - run:
  - sql: insert into inbox values (null, 6)
  - run:
    fails: [not null]
  - sql: update inbox set id = 1
  - run:
    client: careless
  - query: from sales
    rows: ["1|5"]
