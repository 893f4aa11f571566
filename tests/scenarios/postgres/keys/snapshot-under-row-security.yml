about: A snapshot fails where row security hides stored versions from its match or its update.
dbt: Leaves a key with two current versions.
files:
  snapshots/hist.sql: |
    {% snapshot hist %}
    {{ config(unique_key='id', strategy='check', check_cols=['v'],
              pre_hook=var('hook', []), hard_deletes='invalidate') }}
    select * from raw where {{ var('any', true) }}
    {% endsnapshot %}
steps:
  - sql: create role historian; create table raw as select 1 as id, 1 as v; grant select on raw to historian
  - run:
  - sql: |
      update raw set v = 2; grant all on hist to historian; alter table hist enable row level security;
      create policy adds on hist for insert with check (true); create policy reads on hist for select using (true)
  - run: '--vars "{hook: set role historian}"'
    fails: [hist, row security]
  - run: '--vars "{hook: set role historian, any: false}"'
    fails: [hist, row security]
  - sql: create policy edits on hist for update using (true)
  - run: '--vars "{hook: set role historian}"'
  - query: select v, dbt_valid_to is null from hist
    rows: ["1|f", "2|t"]
