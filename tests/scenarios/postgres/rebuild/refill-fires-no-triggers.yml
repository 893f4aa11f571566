about: A rebuild of a pinned table does not fire the triggers on it.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table') }}
    select 1 as id
steps:
  - run:
  - sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
  - sql: |
      create table notes as select 1 as id;
      create function gone() returns trigger language plpgsql as $$ begin delete from notes where id = old.id; return
        old; end $$;
      create trigger g after delete on t for each row execute function gone()
  - run:
  - query: select count(*) from notes
    rows: ["1"]
