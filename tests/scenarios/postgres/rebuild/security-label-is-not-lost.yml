about: A security label that cannot be given to the new table fails the rebuild by name.
files:
  models/t.sql: "{{ config(materialized='table') }} select 1 as wage"
steps:
  - run:
  - sql: insert into pg_seclabel values ('t'::regclass, 'pg_class'::regclass, 1, 'masking', 'hidden')
  - run:
    fails: [masking on column wage, not loaded]
