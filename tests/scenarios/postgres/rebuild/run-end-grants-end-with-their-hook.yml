about: What on-run-end granted ends once the hook no longer grants it, but outlasts a run that stops before the hook.
dbt: Locks the readers out of what a stopped run rebuilt.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start: ["alter default privileges in schema {{ target.schema }} grant select on tables to end_default"]
    on-run-end: ["analyze t", "{{ share() }}", "analyze t"]
  macros/share.sql: |
    {% macro share() %}
    {% if var('to') %} grant select on all tables in schema {{ target.schema }} to {{ var('to') }} {% endif %}
    {% endmacro %}
  models/t.sql: "{{ config(materialized='table') }} select 1 as id"
  models/v.sql: "select id from {{ ref('t') }}"
  models/i.sql: "{{ config(materialized='incremental') }} select id from {{ ref('v') }}"
  tests/gate.sql: "select * from {{ ref('i') }} where {{ var('broken', false) }}"
steps:
  - sql: |
      create role end_a; create role end_b; create role end_hand; create role end_default;
      create table t (id int); grant select on t to end_a, end_hand, end_default
  - run: '--vars "{to: end_a}"'
  - run: '--vars "{to: end_a, broken: true}"'
    fails: [gate]
  - query: &readers |
      select grantee, string_agg(table_name, '' order by table_name) from information_schema.table_privileges
      where grantee like 'end\_%' group by 1
    rows: ["end_a|itv", "end_hand|t", "end_default|itv"]
  - run: --vars '{"to":"end_b, end_default"}'
  - query: *readers
    rows: ["end_a|i", "end_b|itv", "end_hand|t", "end_default|itv"]
  - run: '--full-refresh --vars "{to: false}"'
  - query: *readers
    rows: ["end_hand|t", "end_default|itv"]
  - run: '--vars "{to: end_a}"'
  - write: {dbt_project.yml: "{name: shop, profile: shop}"}
  - run: --full-refresh
  - query: *readers
    rows: ["end_hand|t", "end_default|itv"]
