about: A template gets the columns of a table that it has just made from a query, with no probe.
files:
  seeds/prices.csv: |
    id,price
    1,5
  models/listed.sql: |
    {{ config(materialized='table') }}
    {% set scratch = this.replace_path(identifier='scratch') %}
    {% set prices = ref('prices') %}
    {% if execute %}
      {% for columns in ['1 as gone', 'prices.*, 2 as tax'] %}
        {% do run_query('drop table if exists ' ~ scratch) %}
        {% do run_query('create table ' ~ scratch ~ ' as select ' ~ columns ~ ' from ' ~ prices ~ ' as prices') %}
      {% endfor %}
      {% if var('alters', false) %}{% do run_query('alter table ' ~ scratch ~ ' add more int') %}{% endif %}
    {% endif %}
    select '{{ adapter.get_columns_in_relation(scratch) | map(attribute="name") | join(" ") }}' as names
steps:
  - run:
  - query: select names from listed
    rows: [id price tax]
  - run: "--vars '{alters: true}'"
    fails: [are not known, the template makes it]
  - sql: alter table prices add weight int
  - run: --select listed
    fails: [weight]
