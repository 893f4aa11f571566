about: >
  A stale answer names the query's file and line, the catalog's rows and the ways out. It counts the database's rows, and
  quotes none. Stale columns are named.
dbt: Queries the database on every run, so nothing goes stale.
trino: true
files:
  macros/kinds.sql: |
    {% macro kinds() %}
      {{ return(run_query('select distinct kind from ' ~ ref('sales') ~ ' order by 1').columns[0].values() if execute else []) }}
    {% endmacro %}
  models/sales.sql: "{{ config(materialized='table') }} select * from raw_sales"
  models/by_kind.sql: |
    {{ config(materialized='table') }}
    select 0 as id
    {% for kind in kinds() %}, count(case when kind = '{{ kind }}' then 1 end) as {{ kind }}{% endfor %}
    from {{ ref('sales') }}
  models/copied.sql: |
    {{ config(materialized='table') }}
    select 0 as id {% for column in adapter.get_columns_in_relation(ref('sales')) %}, {{ column.name }}{% endfor %}
    from {{ ref('sales') }}
  models/typed.sql: |
    {{ config(materialized='table') }}
    select 0 as id {% for column in adapter.get_columns_in_relation(ref('sales')) if 'int' in column.dtype | lower %}, 1 as n{% endfor %}
steps:
  - sql: create table raw_sales (kind varchar(9), amount integer); insert into raw_sales values ('card', 1), ('cash', 2);
  - run: -s sales
  - probe: delsert-catalog.json
  - run:
  - sql: insert into raw_sales values ('voucher', 3);
  - run: -s +by_kind
    fails: ["models/by_kind.sql:3 (in kinds.sql:2)", compile --staged, probe again, '2 rows: ["card"] ["cash"]', "database has 3 (1 new)"]
    never_prints: [voucher]
  - sql: drop table raw_sales; create table raw_sales (kind varchar(9), price integer);
  - {run: -s +copied, fails: [compile --staged, added price, removed amount]}
  - sql: drop table raw_sales; create table raw_sales (kind varchar(9), amount real);
  - {run: -s +typed, fails: [compile --staged, amount was int, and is]}
  - query: select * from by_kind
    rows: ["0|1|1"]
