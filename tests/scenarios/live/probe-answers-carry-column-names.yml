about: After a probe has run a query, a template can read the names of its columns, even where the query says `*`.
not_on: {sqlite: A probe has to know the columns., mysql: A probe has to know the columns.}
files:
  models/renamed.sql: |
    {% set names = run_query('select * from raw_crates limit 0').column_names if execute else [] %}
    select {% for name in names %}{{ name }} as crate_{{ name }}{{ ', ' if not loop.last }}{% endfor %} from raw_crates
steps:
  - sql: create table raw_crates as select 1 as id, 'oak' as label
  - probe: delsert-catalog.json
  - run:
  - query: select crate_id, crate_label from renamed
    rows: [1|oak]
