about: A column's new collation reaches the views on its table, though CREATE OR REPLACE VIEW ignores it before version 15.
files:
  models/words.sql: "{{ config(materialized='table') }} select 'a'::text collate \"{{ var('order') }}\" as word"
  models/own.sql: "select 'a'::text collate \"{{ var('order') }}\" as word"
steps:
  - run: "--vars 'order: POSIX'"
  - sql: create view outside as table words; create view above as table outside
  - run: "--vars 'order: POSIX'"
  - run: "--vars 'order: C'"
  - query: select pg_collation_for(own.word), pg_collation_for(above.word) from own, above
    rows: ['"C"|"C"']
  - query: select count(*) from pg_class where relname ~ '^delsert_(old|new)_'
    rows: ["0"]
