about: A view that is redefined in place loses the project's former grants, options and comments, and keeps others'.
needs_postgres: {version: 15}
files:
  models/v.sql: |
    {{ config(post_hook=['grant select on {{ this }} to view_former', 'alter view {{ this }} set (security_barrier)',
                         "comment on view {{ this }} is 'x'"]) }}
    select 1 as id
steps:
  - sql: |
      create role view_former; create role view_other;
      create view v as select 1 as id; grant select on v to view_former, view_other; alter view v set (security_invoker)
  - run:
  - run:
  - write: {models/v.sql: select 1 as id}
  - run:
  - query: |
      select has_table_privilege('view_former', 'v', 'select'), has_table_privilege('view_other', 'v', 'select'),
             reloptions, obj_description(oid, 'pg_class') from pg_class where oid = 'v'::regclass
    rows: ["f|t|{security_invoker=true}|NULL"]
