about: The probe answers `select *` over information_schema, although the compiler does not know that view's columns.
not_on: {sqlite: A probe has to know the columns., mysql: A probe has to know the columns.}
files:
  models/fields.sql: |
    {% set found = run_query("select * from information_schema.columns where table_name = 'raw_kettles' order by ordinal_position") %}
    select '{{ found.columns["column_name"].values() | join(",") if execute }}' as names
steps:
  - sql: create table raw_kettles (id int, litres int)
  - probe: delsert-catalog.json
  - run:
  - query: select names from fields
    rows: ["id,litres"]
