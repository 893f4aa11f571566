about: A location is no pattern, and two models cannot have the same one.
dbt: Its views show the rows of the other file or model.
files:
  sales1.csv: "id\n99\n"
  models/sales.sql: "{{ config(materialized='external', location='sales[1].csv') }} select 1 as id"
  models/copied.sql: "{{ config(materialized='table') }} from {{ ref('sales') }}"
steps:
  - run:
  - query: from copied
    rows: [1]
  - write:
      models/east.sql: "{{ config(materialized='external', schema='east', alias='shops') }} select 1 as id"
      models/west.sql: "{{ config(materialized='external', schema='west', alias='shops') }} select 2 as id"
  - run:
    fails: ["`east` and `west` both write ./shops.parquet"]
  - write:
      models/west.sql: "{{ config(materialized='external', location='shops.parquet') }} select 2 as id"
  - run:
    fails: [both write shops.parquet]
