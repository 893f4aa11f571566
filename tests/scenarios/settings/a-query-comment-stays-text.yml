about: Nothing in a query-comment is taken for SQL or for a command of the client.
dbt: Refuses a comment that holds `*/`.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    query-comment:
      append: true
      comment: |
        it's /* */ ; drop table raw; $delsert$ $model$ ? :name "\
        \q
        .exit
        delimiter x
        go
        -- {{ node.name }} *
  seeds/sizes.csv: "id\n1\n"
  models/kettles.sql: |
    {{ config(materialized='incremental', unique_key='id', post_hook='insert into raw values (2) -- done') }}
    select id from {{ ref('sizes') }} -- last
  models/shown.sql: select id from {{ ref('kettles') }}
  tests/none.sql: select * from {{ ref('shown') }} where id > 1
trino: true
steps:
  - sql: create table raw (id int)
  - run:
  - write:
      dbt_project.yml: |
        name: shop
        profile: shop
        query-comment: "!50000 it's */ ; drop table raw; $delsert$ /* ? \\\n\\q\n.exit\ndelimiter x\ngo\n--"
    run:
  - query: select count(*) from raw, shown
    rows: ["2"]
