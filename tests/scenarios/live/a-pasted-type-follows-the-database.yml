about: >
  A test pastes the type of a column that only the database knows. It passes and fails as that type changes, with no probe.
  A template that does more than paste it gets an error.
not_on: {sqlite: Its scripts cannot fetch a value.}
files:
  macros/has_type.sql: |
    {% test has_type(model, column_name, wanted) %}
      select * from (
        {% for column in adapter.get_columns_in_relation(model) %}
          select '{{ column.name }}' as name, '{{ column.dtype | upper }}' as kind, '{{ column.data_type.upper().lower() }}' as low
          {{ 'union all' if not loop.last }}
        {% endfor %}
      ) as listed where name = '{{ column_name }}' and (kind <> '{{ wanted | upper }}' or low <> '{{ wanted }}')
    {% endtest %}
  models/crates.sql: |
    {{ config(materialized='table') }}
    select id, packed from raw_crates
  models/crates.yml: |
    models:
      - name: crates
        columns:
          - name: packed
            data_tests: [{has_type: {arguments: {wanted: date}}}]
steps:
  - sql: create table raw_crates as select 1 as id, cast('2020-01-02' as date) as packed
  - run:
  - query: select id from crates
    rows: ["1"]
  - sql: |
      drop table raw_crates;
      create table raw_crates as select 1 as id, 2 as packed;
  - run:
    fails: [has_type]
  - write:
      models/dates.sql: |
        {{ config(materialized='table') }}
        select {{ adapter.get_columns_in_relation(ref('crates')) | selectattr('dtype', 'eq', 'date') | list | length }} as n
  - run: -s dates
    fails: [not known without a database]
  - write:
      models/dates.sql: |
        {{ config(materialized='table') }}
        select {{ adapter.get_columns_in_relation(ref('crates')) | map(attribute='dtype') | map('length') | join('+') }} as n
  - run: -s dates
    fails: [not known without a database]
