about: The script checks the columns that a query has copied, however its star is spelt.
files:
  seeds/prices.csv: |
    id,price
    1,5
  models/listed.sql: |
    {{ config(materialized='table') }}
    {% set prices = ref('prices').include(database=false).quote(schema=false, identifier=false) %}
    {% set scratch = make_temp_relation(this) %}
    {% set query = var('head') ~ ' ' ~ prices ~ ' ' ~ var('tail', '') %}
    {% if execute %}
      {% do run_query('create temp table ' ~ scratch ~ ' as ' ~ query) %}
      {% if var('then', '') %}{% do run_query(var('then')) %}{% endif %}
    {% endif %}
    select '{{ adapter.get_columns_in_relation(scratch) | map(attribute="name") | join(" ") }}' as names
steps:
  - run: "--vars '{head: table}'"
  - query: select names from listed
    rows: [id price]
  - run: "--vars '{head: select price from, tail: with no data}'"
  - query: select names from listed
    rows: [price]
  - run: "--vars '{head: table, then: discard temp}'"
    fails: [the template makes it]
  - run: "--vars '{head: table, then: alter schema a rename to b}'"
    fails: [the template makes it]
  - sql: alter table prices add weight int
  - run: "--select listed --vars '{head: table}'"
    fails: [added weight]
  - run: "--select listed --vars '{head: select all * from}'"
    fails: [added weight]
  - run: "--select listed --vars '{head: select distinct on (id) * from}'"
    fails: [added weight]
  - run: "--select listed --vars '{head: select id from}'"
  - query: select names from listed
    rows: [id]
