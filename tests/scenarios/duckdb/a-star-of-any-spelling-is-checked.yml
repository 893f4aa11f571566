about: The script checks the columns that a query has copied, however its star is spelt.
files:
  seeds/prices.csv: |
    id,price
    1,5
  models/listed.sql: |
    {{ config(materialized='table') }}
    {% set prices = ref('prices') %}
    {% set scratch = make_temp_relation(this) %}
    {% set query = var('head') ~ ' ' ~ prices %}
    {% if execute %}
      {% do run_query('create temp table ' ~ scratch ~ ' as ' ~ query) %}
    {% endif %}
    select '{{ adapter.get_columns_in_relation(scratch) | map(attribute="name") | join(" ") }}' as names
steps:
  - run: "--vars '{head: from}'"
  - query: select names from listed
    rows: [id price]
  - sql: alter table prices add weight int
  - run: "--select listed --vars '{head: from}'"
    fails: [weight]
  - run: "--select listed --vars '{head: with unused as (select 1) from}'"
    fails: [weight]
  - run: "--select listed --vars '{head: select id from}'"
  - query: select names from listed
    rows: [id]
