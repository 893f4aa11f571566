about: A template merges rows into a temporary table of its own, by one key, by several, or by none.
needs_postgres: {version: 15}
files:
  macros/merged.sql: |
    {% macro merged(key) %}
      {% set stock = make_temp_relation(this) %}
      {% if execute %}
        {% do run_query(create_table_as(true, stock, "select 1 as id, 'a' as shop, 10 as n")) %}
        {% set news = "(values (1, 'b', 11), (2, 'a', 20))" %}
        {% set rows = '(select * from ' ~ news ~ ' as news (id, shop, n))' %}
        {% do run_query(get_merge_sql(stock, rows, key, adapter.get_columns_in_relation(stock))) %}
      {% endif %}
      select * from {{ stock }}
    {% endmacro %}
  models/one.sql: "{{ config(materialized='table', merge_exclude_columns=['shop']) }} {{ merged('id') }}"
  models/two.sql: "{{ config(materialized='table') }} {{ merged(['id', 'shop']) }}"
  models/keyless.sql: "{{ config(materialized='table') }} {{ merged(none) }}"
steps:
  - run:
  - query: select * from one
    rows: [1|a|11, 2|a|20]
  - query: select * from two
    rows: [1|a|10, 1|b|11, 2|a|20]
  - query: select * from keyless
    rows: [1|a|10, 1|b|11, 2|a|20]
