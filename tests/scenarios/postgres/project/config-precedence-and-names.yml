about: >-
  Config from the model beats YAML, which beats dbt_project.yml. Tags add up. generate_schema_name can be overridden.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    models:
      shop:
        +materialized: table
        +tags: nightly
        marts:
          +schema: marts
          +materialized: view
          +enabled: "{{ env_var('WITH_MARTS', 'True') | as_bool }}"
  models/marts/schema.yml: |
    models:
      - {name: by_yaml, config: {materialized: table, alias: renamed}}
      - {name: by_model, config: {materialized: table, tags: [money]}}
  models/plain.sql: select 1 as id
  models/off.sql: "{{ config(enabled=false) }} select * from nowhere"
  models/marts/by_folder.sql: select 1 as id
  models/marts/by_yaml.sql: select 1 as id
  models/marts/by_model.sql: "{{ config(materialized='view') }} select '{{ config.get('tags') | sort | join(',') }}' as tags"
steps:
  - run:
  - query: select table_schema, table_name, table_type from information_schema.tables where table_schema like 'public%' and table_schema <> 'public_delsert'
    rows: ["public|plain|BASE TABLE", "public_marts|by_folder|VIEW", "public_marts|renamed|BASE TABLE", "public_marts|by_model|VIEW"]
  - query: select * from public_marts.by_model
    rows: ["money,nightly"]
  - write:
      macros/names.sql: |
        {% macro generate_schema_name(custom_schema_name, node) -%}
          {{ custom_schema_name or target.schema }}
        {%- endmacro %}
  - run:
  - query: select table_name from information_schema.tables where table_schema = 'marts'
    rows: [by_folder, renamed, by_model]
