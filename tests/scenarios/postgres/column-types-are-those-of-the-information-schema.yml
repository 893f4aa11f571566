about: Probed or inferred, a column shows the type that `information_schema.columns` gives it.
files:
  models/sources.yml: |
    sources: [{name: raw, schema: public, tables: [{name: kinds}]}]
  models/copied.sql: |
    select * from {{ source('raw', 'kinds') }}
  models/seen.sql: |
    {% for column in adapter.get_columns_in_relation(ref('copied')) %}
      {{ 'union all' if not loop.first }}
      select '{{ column.name }}' as name, '{{ column.dtype }}' as dtype,
        {{ column.char_size or 'null::int' }} as size, {{ column.numeric_precision or 'null::int' }} as digits
    {% endfor %}
steps:
  - sql: |
      create type mood as enum ('calm');
      create domain quantity as int; create domain stock as quantity; create domain feeling as mood;
      create domain code as varchar(5); create domain moods as mood[]; create domain "Price" as numeric(10,2);
      create table kinds (a text[], b mood, c mood[], d quantity, e stock, f feeling, g code, h moods, i "Price",
        j timestamp(3), k interval day to second(2), l bpchar, m char(3), n float8, o int4range, p "char", q aclitem)
  - probe: delsert-catalog.json
  - run:
  - query: |
      select count(*) from seen join information_schema.columns on table_name = 'kinds' and column_name = name
      where (dtype, size, digits) is not distinct from (data_type, character_maximum_length, numeric_precision)
    rows: ["17"]
