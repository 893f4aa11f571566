about: A contract's numeric column takes text only if it spells its number exactly.
files:
  models/parts.sql: "{{ config(materialized='table') }} select * from raw"
  models/schema.yml: |
    models:
      - name: parts
        config: {contract: {enforced: true}}
        columns:
          - {name: label, data_type: text}
          - {name: price, data_type: "decimal(10, 2)"}
          - {name: code, data_type: integer, constraints: [{type: check, expression: "typeof(code) <> 'blob'"}]}
          - {name: day, data_type: date}
steps:
  - sql: |
      create table raw (code text, price text, label text, day text);
      insert into raw values ('7', '-1.50', '007', '2024-01-31')
  - run:
  - sql: update raw set code = '007'
  - run:
    fails: [parts, code, "007"]
  - run:
    client: careless
  - sql: update raw set code = '12e3'
  - run:
    fails: [code, "12e3"]
  - sql: update raw set code = '8', price = '12345678901234567890.12'
  - run:
    fails: [price]
  - query: select code, price, label, day from parts
    rows: [7|-1.5|007|2024-01-31]
  - sql: drop table parts; update raw set code = '007', price = '1'
  - write:
      models/parts.sql: "{{ config(materialized='incremental', on_schema_change='fail') }} select * from raw"
  - run:
    fails: [code, "007"]
