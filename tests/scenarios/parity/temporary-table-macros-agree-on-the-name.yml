about: A table that `create_table_as` makes from `make_temp_relation` can be read under that name.
files:
  macros/keep.sql: |
    {% macro keep() %}
      {% set work = make_temp_relation(this) %}
      {% do run_query(create_table_as(true, work, 'select id + 1 as id from ' ~ this)) %}
      insert into log select id from {{ work }}
    {% endmacro %}
  models/parcels.sql: |
    {{ config(materialized='table', post_hook="{{ keep() }}") }} select 1 as id
steps:
  - sql: create table log (id int)
  - run:
  - query: select id from log
    rows: ["2"]
