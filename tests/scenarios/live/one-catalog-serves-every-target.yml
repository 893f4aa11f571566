about: >
  What was probed about a node goes for it under another schema, also where a query has the schema in a string. The script
  checks what it really reads. That the probed target has a table does not mean that this one has.
dbt: Has no catalog.
not_on: {sqlite: A schema is a file of its own.}
files:
  models/sales.sql: "{{ config(materialized='table') }} select * from raw_sales"
  models/by_kind.sql: |
    {{ config(materialized='table') }}
    {% set sales = ref('sales') %}
    {% set kinds = run_query('select distinct kind from ' ~ sales ~ ' order by 1').columns[0].values() if execute else [] %}
    select 0 as id {% for kind in kinds %}, count(case when kind = '{{ kind }}' then 1 end) as {{ kind }}{% endfor %}
    from {{ sales }}
  models/listed.sql: |
    {{ config(materialized='table') }}
    {% set sales = ref('sales') %}
    {% set found = run_query("select table_schema, table_name from information_schema.tables where table_schema = '"
      ~ sales.schema ~ "' and table_name like 'sal%'") if execute else [] %}
    select 'none' as found {% for row in found %} union all select '{{ row[0] == target.schema }}'{% endfor %}
  models/widths.sql: |
    {{ config(materialized='table') }}
    select {{ adapter.get_columns_in_relation(this) | length }} as of_this, 0 as spare
  models/counted.sql: |
    select {{ adapter.get_columns_in_relation(ref('sales')) | length }} as of_sales
  models/again.sql: |
    select {{ 1 if load_relation(this) else 0 }} as was_there
steps:
  - sql: create table raw_sales (kind varchar(9), amount integer); insert into raw_sales values ('card', 1), ('cash', 2);
  - sql: create table widths as select 0 as of_this, 0 as spare
  - run: -s sales
  - probe: delsert-catalog.json
  - run:
  - probe: delsert-catalog.json
  - run: --schema catalog_trial
  - query: select * from catalog_trial.by_kind
    rows: ["0|1|1"]
  - query: select * from catalog_trial.listed
    rows: [none, "True"]
  - query: select of_sales, of_this, was_there from catalog_trial.counted, catalog_trial.widths, catalog_trial.again
    rows: ["2|0|0"]
  - run: --schema catalog_trial -s widths
  - query: select of_this from catalog_trial.widths
    rows: ["2"]
  - sql: insert into catalog_trial.sales values ('bank', 3)
  - run: -s by_kind
  - {run: --schema catalog_trial -s by_kind, fails: ["by_kind.sql:3", 1 new]}
