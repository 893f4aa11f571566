about: A query-comment may call a macro with the node, follow the statement, take dbt's default fields, or be null.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    query-comment: {comment: "{{ tag(node) }}", append: true, job-label: true}
    on-run-start: select 1
  macros/tag.sql: |
    {% macro tag(node) %}
      {% if node is none %}{{ return('no node') }}{% endif %}
      {{ return(tojson({'id': node.unique_id, 'kind': node.config.materialized, 'table': node.identifier,
                        'odd': node.no_such_member, 'type': target.type})) }}
    {% endmacro %}
  models/seen.sql: "{{ config(materialized='table') }} select current_query() as sent"
steps:
  - run:
  - query: |
      select count(*) from seen where sent ~
        '\{"id": "model.shop.seen", "kind": "table", "table": "seen", "odd": "", "type": "postgres"\} \*/\s*;?\s*$'
    rows: ["1"]
  - write:
      dbt_project.yml: "{name: shop, profile: shop, query-comment: {append: false}}"
    run:
  - query: |
      select count(*) from seen where sent ~ '"app": "dbt", .*"profile_name": "shop", .*"node_id": "model.shop.seen"'
    rows: ["1"]
  - write:
      dbt_project.yml: "{name: shop, profile: shop, query-comment: null}"
    run:
  - query: select count(*) from seen where sent ~ '"app"'
    rows: ["0"]
