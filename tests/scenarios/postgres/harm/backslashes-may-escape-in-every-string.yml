about: With standard_conforming_strings off, a fetched backslash stays text, a column still grows, and an index gets its name.
files:
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['id']}]) }}
    {% set path = run_query('select path from raw').columns[0].values()[0] if execute else '' %}
    select id, '{{ path }}'::text as path, path::varchar({{ var('width') }}) as copied from raw
steps:
  - sql: create table raw as select 1 as id, 'a\b' as path
  - run: "--vars 'width: 3'"
    env: {PGOPTIONS: -c standard_conforming_strings=off}
  - sql: update raw set id = 2, path = 'a\b\c\'
  - run: "--vars 'width: 9'"
    env: {PGOPTIONS: -c standard_conforming_strings=off}
    never_says: [nonstandard use of escape]
  - run: "--vars 'width: 9' --dry-run"
    env: {PGOPTIONS: -c standard_conforming_strings=off}
    never_says: [nonstandard use of escape]
  - query: select id, path, copied from m
    rows: ['1|a\b|a\b', '2|a\b\c\|a\b\c\']
  - query: select count(*) from pg_indexes where tablename = 'm' and indexname !~ '_new$'
    rows: ["1"]
