about: The `expression` of a column's constraint follows its keyword, and lasts through a rebuild.
files:
  models/keyed.sql: "{{ config(materialized='table') }} select 1 as id, 2 as n"
  models/schema.yml: |
    models:
      - name: keyed
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: integer, constraints: [{type: unique, expression: not null}]}
          - {name: n, data_type: integer, constraints: [{type: not_null, expression: default 4}]}
steps:
  - run:
  - run:
  - sql: insert into keyed (id) values (2)
  - query: select id, n from keyed
    rows: ["1|2", "2|4"]
