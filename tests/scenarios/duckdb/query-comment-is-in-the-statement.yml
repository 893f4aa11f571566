about: The project's query-comment is in the statement that builds a model.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    query-comment: "node={{ node.name }}"
  models/seen.sql: |
    {{ config(materialized='table') }} select contains(current_query(), 'node=' || 'seen')::int as tagged
steps:
  - run:
  - query: select tagged from seen
    rows: ["1"]
