about: >
  A generic test pastes each column's type into a text literal and compares it in SQL. The model is built earlier in the same
  run, so one build on an empty database must do.
not_on: {sqlite: Its scripts cannot fetch a value., mysql: It has no type that is spelt `integer`.}
files:
  macros/has_type.sql: |
    {% test has_type(model, column_name, wanted) %}
      select * from (
        select '' as name, '' as kind
        {% for column in adapter.get_columns_in_relation(model) %} union all select '{{ column.name | upper }}', '{{ column.dtype | upper }}' {% endfor %}
      ) as found where name = '{{ column_name | upper }}' and kind <> '{{ wanted | upper }}'
    {% endtest %}
  models/crates.sql: select cast(1 as integer) as id, ln(2.5) as weight
  models/crates.yml: |
    models:
      - name: crates
        columns:
          - name: id
            data_tests: [{has_type: {arguments: {wanted: integer}}}]
steps:
  - run:
  - query: select id from crates
    rows: ["1"]
