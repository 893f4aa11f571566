about: A model that reformats invocation_id sees the same id as one that pastes it.
files:
  models/a.sql: select '{{ invocation_id }}'::text as id
  models/b.sql: select '{{ invocation_id | replace('-', '') }}'::text as id
steps:
  - run:
  - query: select count(*) from a, b where replace(a.id, '-', '') = b.id
    rows: ["1"]
