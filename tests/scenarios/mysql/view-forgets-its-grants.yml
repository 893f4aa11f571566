about: A grant on a view that a hook no longer makes goes with the next build. Those of others stay.
files:
  models/v.sql: |
    {{ config(post_hook="grant select on {{ this }} to viewer") }}
    with one as (select 'é' as name) select name from one -- the end
steps:
  - sql: create user if not exists viewer, guest
  - run:
  - sql: grant select on v to guest
  - run:
  - query: select * from v
    rows: [é]
  - write: {models/v.sql: select 1 as name}
  - run:
  - query: select grantee from information_schema.table_privileges where table_schema = database()
    rows: ["'guest'@'%'"]
