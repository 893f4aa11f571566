about: >-
  A macro sees the types of a model under contract as DuckDB reports them, in upper case, and not as the YAML spells
  them. One that picks columns by type must not silently find none.
files:
  models/kettles.sql: |
    {{ config(materialized='table', contract={'enforced': true}) }}
    select 'steel' as finish, cast(2 as utinyint) as sold, 3 as returned
  models/schema.yml: |
    models:
      - name: kettles
        columns:
          - {name: finish, data_type: varchar}
          - {name: sold, data_type: utinyint}
          - {name: returned, data_type: integer}
  models/counted.sql: |
    select finish
    {% for column in adapter.get_columns_in_relation(ref('kettles')) if 'INT' in column.data_type %}
      , sum({{ column.name }}) as {{ column.name }}
    {% endfor %}
    from {{ ref('kettles') }} group by 1
steps:
  - run:
  - query: select column_name from information_schema.columns where table_name = 'counted'
    rows: [finish, sold, returned]
