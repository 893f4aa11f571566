about: An unselected model has the name and the columns that the other target gives it.
trino: true
files:
  macros/names.sql: |
    {% macro generate_alias_name(custom, node) %}{{ target.name }}_{{ node.name }}{% endmacro %}
  models/parent.sql: |
    {{ config(materialized='table') }}
    select 1 as id {% if target.name == 'prod' %}, 2 as only_there{% endif %}
  models/inlined_there.sql: |
    {{ config(materialized='ephemeral' if target.name == 'prod' else 'table') }} select id from {{ ref('parent') }}
  models/child.sql: |
    {{ config(materialized='table') }}
    select only_there, {{ adapter.get_columns_in_relation(ref('parent')) | length }} as width
    from {{ ref('parent') }} p join {{ ref('inlined_there') }} i on p.id = i.id
steps:
  - run: --target prod
  - run: -s child --defer-target prod
  - query: select only_there, width from dev_child
    rows: ["2|2"]
