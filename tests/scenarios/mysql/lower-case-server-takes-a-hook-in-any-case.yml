about: On a server that stores names in lower case, a post-hook that names the model in capitals masks its new rows.
server: lower_case_names
files:
  models/people.sql: |
    {{ config(materialized='table', post_hook="update PEOPLE set secret = concat('hid', PEOPLE.id)") }}
    select 1 as id, 'secret' as secret
steps:
  - run:
  - run:
    query: select secret from people
    rows: [hid1]
