about: A model that reformats invocation_id sees the same id as one that pastes it.
files:
  models/a.sql: 'select ''{{ invocation_id }}''::text as id

    '
  models/b.sql: 'select ''{{ invocation_id | replace(''-'', '''') }}''::text as id

    '
steps:
- run: null
- query: select (replace(a.id, '-', '') = b.id)::text from a, b
  rows:
  - 'true'
