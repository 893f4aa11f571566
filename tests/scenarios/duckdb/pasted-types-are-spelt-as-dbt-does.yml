about: A type has the spelling of dbt's adapter, whether the compile knows it or the script fetches it.
files:
  models/crates.sql: select cast('a' as text) as known, wood, size, grade from raw_crates
  models/kinds.sql: |
    {{ config(materialized='table') }}
    {% for column in adapter.get_columns_in_relation(ref('crates')) %}
      select '{{ column.name }}' as name, '{{ column.dtype }}' as dtype, '{{ column.data_type }}' as data_type
      {{ 'union all' if not loop.last }}
    {% endfor %}
steps:
  - sql: create table raw_crates (wood text, size decimal(6, 2), grade enum('a', 'b'))
  - run:
  - query: select * from kinds
    rows:
      - known|VARCHAR|character varying(256)
      - wood|VARCHAR|character varying(256)
      - size|DECIMAL(6,2)|DECIMAL(6,2)
      - grade|ENUM('a', 'b')|ENUM('a', 'b')
