about: >
  A type that the compile cannot infer is fetched, with the spelling of dbt's `dtype` and `data_type`. A model that casts to it
  still shows its columns to the next.
files:
  models/crates.sql: |
    {{ config(materialized='table') }}
    select same(1) as n, same(cast('a' as varchar(9))) as v, same(array[1]) as a, same(now()) as "At",
      cast('ab' as code) as d, cast('oak' as wood) as e, cast(1 as price) as p, cast('a' as flag) as f
  models/kinds.sql: |
    {% for column in adapter.get_columns_in_relation(ref('crates')) %}
      select '{{ column.name }}' as name, '{{ column.dtype | upper }}' as dtype, '{{ column.data_type }}' as data_type
      {{ 'union all' if not loop.last }}
    {% endfor %}
  models/copy.sql: |
    select {% for column in adapter.get_columns_in_relation(ref('crates')) if column.name in ['n', 'p'] %}
      cast('7' as {{ column.data_type }}) as {{ column.name }}{{ ',' if not loop.last }}
    {% endfor %}
  models/copied.sql: |
    select '{{ adapter.get_columns_in_relation(ref('copy')) | map(attribute='data_type') | map('upper') | join(' ') }}' as types
steps:
  - sql: |
      create function same(anyelement) returns anyelement language sql as 'select $1';
      create domain code as varchar(3);
      create domain price as numeric(6, 2);
      create domain flag as char(2);
      create type wood as enum ('oak');
  - run:
  - query: select * from kinds
    rows:
      - n|INTEGER|integer
      - v|CHARACTER VARYING|character varying(9)
      - a|ARRAY|ARRAY
      - At|TIMESTAMP WITH TIME ZONE|timestamp with time zone
      - d|CHARACTER VARYING|character varying(3)
      - e|USER-DEFINED|USER-DEFINED
      - p|NUMERIC|numeric(6,2)
      - f|CHARACTER|character varying(2)
  - query: select types from copied
    rows: ["INTEGER NUMERIC(6,2)"]
