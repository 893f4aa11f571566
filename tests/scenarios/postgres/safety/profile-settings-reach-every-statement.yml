about: The profile's role and search path hold in seeds, tests, hooks inside and outside the transaction, and the probe.
files:
  profiles.yml: |
    shop: {target: dev, outputs: {dev: {type: postgres, schema: built, role: Crate_Builder, search_path: "landing, public"}}}
  seeds/sizes.csv: "id\n1\n"
  models/crates.sql: |
    {{ config(materialized='table', pre_hook='set search_path = landing',
              post_hook=after_commit('create index concurrently if not exists by_value on rates (value)')) }}
    select 0 as value {% for row in run_query('select value from rates') if execute %} union all select {{ row[0] }} {% endfor %}
  tests/runs_as_the_role.sql: select 1 from {{ ref('crates') }} where current_user <> 'crate_builder'
steps:
  - sql: |
      create role crate_builder;
      do $$ begin execute format('grant create on database %I to crate_builder', current_database()); end $$;
      create schema landing authorization crate_builder;
      create table landing.rates as select 2 as value; alter table landing.rates owner to crate_builder;
      create table public.rates as select 1 as value
  - probe: delsert-catalog.json
  - run:
  - run:
  - query: select value from built.crates
    rows: ["0", "2"]
  - query: select distinct tableowner from pg_tables where schemaname = 'built'
    rows: [crate_builder]
  - query: select schemaname from pg_indexes where indexname = 'by_value'
    rows: [landing]
