about: A table's ON CONFLICT clause cannot drop a row in silence, and the clauses in its triggers still apply.
files:
  models/replacing.sql: "{{ config(materialized='incremental', unique_key='id') }} select * from raw"
  models/ignoring.sql: "{{ config(materialized='incremental') }} select * from raw"
  models/merged.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }} select id, mail from raw
  models/skipped.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }} select id, mail from raw
steps:
  - sql: |
      create table replacing (id int, mail text unique on conflict replace);
      create table ignoring (id int, mail text unique on conflict ignore);
      create table merged (id int, mail text unique on conflict replace);
      create table skipped (id int, mail text unique on conflict ignore);
      create table latest (one int primary key, id int);
      create trigger note after insert on replacing begin insert or replace into latest values (1, new.id); end;
      create table raw (id int, mail text); insert into raw values (1, 'a'), (2, 'b')
  - run:
  - run: --exclude ignoring
  - sql: delete from raw; insert into raw values (2, 'a')
  - {run: --select replacing, fails: [replacing, on conflict]}
  - {run: --select ignoring, fails: [ignoring, on conflict]}
  - {run: --select merged, fails: [merged, on conflict]}
  - {run: --select skipped, fails: [skipped, on conflict]}
  - query: |
      select mail, count(*) from (select * from replacing union all select * from ignoring
        union all select * from merged union all select * from skipped) group by id, mail
    rows: ["a|4", "b|4"]
