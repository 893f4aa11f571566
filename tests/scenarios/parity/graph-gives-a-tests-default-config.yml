about: >-
  A test in `graph` has dbt's default warn_if, error_if, fail_calc and severity. A hook that makes a constraint for each
  unconditional test must not silently make none.
not_on:
  duckdb: The hook is in PostgreSQL's SQL.
  sqlite: It cannot alter a column.
  mysql: It has no SET NOT NULL.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-end: ["{{ enforce_plain_tests() if execute }}"]
  macros/enforce.sql: |
    {% macro enforce_plain_tests() %}
      {% for check in graph.nodes.values() if check.resource_type == 'test' %}
        {% if check.config.warn_if == '!= 0' and check.config.error_if == '!= 0'
              and check.config.fail_calc == 'count(*)' and check.config.severity | upper == 'ERROR' %}
          alter table {{ graph.nodes[check.attached_node].relation_name }} alter {{ check.column_name }} set not null;
        {% endif %}
      {% endfor %}
    {% endmacro %}
  models/kettles.sql: |
    {{ config(materialized='table') }}
    select 1 as id
  models/schema.yml: |
    models:
      - name: kettles
        columns:
          - name: id
            data_tests: [not_null]
steps:
  - run:
  - query: select is_nullable from information_schema.columns where table_name = 'kettles'
    rows: ["NO"]
