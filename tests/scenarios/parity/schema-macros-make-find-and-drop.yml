about: dbt's macros make a schema, find it and drop it.
not_on: {sqlite: Its schemas are files.}
files:
  macros/extra.sql: |
    {% macro extra() %}{{ return(api.Relation.create(target.database, target.schema ~ '_extra', 'kept')) }}{% endmacro %}
    {% macro note(label) %}
      insert into log select '{{ label }}' from ({{ dbt.delsert_schemas_sql(target.database, extra().schema) }}) as found
    {% endmacro %}
  models/parcels.sql: |
    {{ config(materialized='table', post_hook=[
      "{{ create_schema(extra()) }}{% do adapter.create_schema(extra()) %}",
      "{{ create_table_as(false, extra(), 'select 1 as id') }}",
      "{{ note('made') }}",
    ]) }}
    select 1 as id
steps:
  - sql: create table log (note text)
  - run:
  - write:
      models/parcels.sql: |
        {{ config(post_hook=["{% do adapter.drop_schema(extra()) %}", "{{ note('dropped') }}"]) }} select 1 as id
  - run:
  - query: select note from log
    rows: [made]
