about: dbt's macros make, copy into, rename, empty and drop tables and views.
trino: true
files:
  macros/beside.sql: |
    {% macro beside(name, type='table') %}{{ return(this.incorporate(path={'identifier': name}, type=type)) }}{% endmacro %}
  models/parcels.sql: |
    {{ config(materialized='table', post_hook=[
      "{{ create_table_as(false, beside('copied'), 'select * from ' ~ this ~ ' -- all') }}",
      "{{ get_insert_into_sql(beside('copied'), this, adapter.get_columns_in_relation(this)) }}",
      "{{ rename_relation(beside('copied'), beside('renamed')) }}",
      "{{ create_table_as(false, beside('emptied'), 'select * from ' ~ this) }}",
      "{{ truncate_relation(beside('emptied')) }}",
      "{{ create_table_as(false, beside('shape'), get_empty_subquery_sql('select * from ' ~ this)) }}",
      "{{ create_view_as(beside('seen'), 'select 5 as id') }}",
      "{{ drop_relation_if_exists(beside('seen', 'view')) }}{{ drop_relation_if_exists(none) }}",
      "{{ create_view_as(beside('seen'), 'select 6 as id') }}",
    ]) }}
    select 1 as id
steps:
  - run:
  - query: select id from renamed
    rows: ["1", "1"]
  - query: select count(id) from emptied union all select count(id) from shape union all select id from seen
    rows: ["0", "0", "6"]
