about: Where letter case tells tables apart, a post-hook on a table in capitals leaves the model alone.
files:
  models/people.sql: |
    {{ config(materialized='table', post_hook="update PEOPLE set secret = concat('hid', PEOPLE.id)") }}
    select 1 as id, 'secret' as secret
steps:
  - sql: create table PEOPLE (id int, secret text); insert into PEOPLE values (2, 'other')
  - run:
    query: select secret from people union all select secret from PEOPLE
    rows: [secret, hid2]
