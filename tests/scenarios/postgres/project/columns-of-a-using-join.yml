about: get_columns_in_relation knows the order of a star over a USING join, and the name that PostgreSQL gives a call.
files:
  seeds/people.csv: "id,name,secret\n1,Ann,x\n"
  macros/all_but.sql: |
    {% macro all_but(relation, unwanted) %}
      {% if not execute %}{{ return('*') }}{% endif %}
      {{ adapter.get_columns_in_relation(relation) | rejectattr('name', 'in', unwanted) | map(attribute='quoted') | join(', ') }}
    {% endmacro %}
  models/wide.sql: |
    with p as (select * from {{ ref('people') }}), scores (id, "Score") as (values (1, 7))
    select *, upper(name), id + 1 as Next_Id from p join scores using (id)
  models/public_people.sql: select {{ all_but(ref('wide'), ['secret']) }} from {{ ref('wide') }}
steps:
  - run:
  - query: select string_agg(column_name, ',' order by ordinal_position) from information_schema.columns where table_name = 'public_people'
    rows: ["id,name,Score,upper,next_id"]
