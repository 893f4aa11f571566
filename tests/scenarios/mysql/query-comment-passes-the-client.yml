about: The client strips comments, and the server still sees the project's query-comment.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    query-comment: "node={{ node.name }}"
  models/seen.sql: |
    {{ config(materialized='table') }}
    select locate(concat('node=', 'seen'), info) > 0 as tagged
    from information_schema.processlist where id = connection_id()
steps:
  - run:
  - query: select tagged from seen
    rows: ["1"]
