about: With --empty every query reads no rows from its refs and sources, under any alias, unless it calls render().
trino: true
files:
  seeds/numbers.csv: "id\n1\n2\n"
  models/schema.yml: |
    models: [{name: whole, columns: [{name: id, data_tests: [{accepted_values: {arguments: {values: [7], quote: false}}}]}]}]
  models/inner_rows.sql: "{{ config(materialized='ephemeral') }} select n.id from {{ ref('numbers') }} n"
  models/counted.sql: "{{ config(materialized='ephemeral') }} select count(*) as id from {{ ref('inner_rows') }}"
  models/joined.sql: |
    {{ config(materialized='table') }}
    with own as (select * from {{ ref('numbers') }} as a)
    select own.id from own union all select b.id from {{ ref('inner_rows') }} b union all select id from {{ ref('counted') }}
  models/seen.sql: "select id from {{ ref('numbers') }}"
  models/whole.sql: |
    {{ config(materialized='table') }}
    select id, '{{ flags.EMPTY }}' as flag from {{ ref('numbers').render() }}
steps:
  - run: --empty
  - query: select (select count(*) from numbers), (select count(*) from joined), (select count(*) from seen)
    rows: ["2|0|0"]
  - query: select id, flag from whole
    rows: ["1|True", "2|True"]
  - run: --no-empty --exclude resource_type:test
    env: {DBT_EMPTY: "true"}
  - query: select count(*) from joined
    rows: ["5"]
