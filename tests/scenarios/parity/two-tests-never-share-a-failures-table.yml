about: >
  Two tests whose arguments differ only in punctuation get one name. With --store-failures the second would overwrite the
  rows of the first, so the run must refuse.
files:
  macros/lacks.sql: |
    {% test lacks(model, column_name, piece) %}
      {{ config(severity='warn') }}
      select * from {{ model }} where {{ column_name }} like '%{{ piece }}%'
    {% endtest %}
  models/crates.sql: select 'a-b' as code
  models/crates.yml: |
    models:
      - name: crates
        columns:
          - name: code
            data_tests:
              - lacks: {arguments: {piece: "-"}}
              - lacks: {arguments: {piece: "+"}}
steps:
  - run: --store-failures
    fails: [lacks_crates_code]
  - run:
  - write:
      tests/over_a_model.sql: "{{ config(store_failures=true, schema=none, alias='crates') }} select 1 as n"
      macros/schema.sql: "{% macro generate_schema_name(custom, node) %}{{ target.schema }}{% endmacro %}"
  - run:
    fails: ["`over_a_model` would store its failures in"]
  - query: select code from crates
    rows: [a-b]
