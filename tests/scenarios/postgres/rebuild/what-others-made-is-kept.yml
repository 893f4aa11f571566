about: Column settings, sequences, storage options and comments that someone else made outlast two rebuilds.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='alter table {{ this }} add check (a < 100)' if var('more', false) else []) }}
    select 1 as id, 2 as a, 'x'::text as b, 1 as n
steps:
  - run:
  - sql: |
      alter table t alter id set not null, alter a set default 5, alter b set storage external, alter b set statistics 7,
        alter b set compression pglz, alter a set (n_distinct = 3), set (fillfactor = 50, toast.autovacuum_enabled = off),
        add check (a > 0), add twice int generated always as (a * 2) stored, set unlogged;
      alter table t alter id add generated always as identity (start 40);
      create sequence t_n owned by t.n; alter table t alter n set default nextval('t_n');
      insert into t (b) values ('y');
      create index by_a on t (a); alter table t cluster on by_a;
      create policy p on t using (true);
      create trigger quiet before update on t for each row execute function suppress_redundant_updates_trigger();
      create rule keep as on delete to t do instead nothing; alter table t disable rule keep;
      comment on index by_a is 'c1'; comment on constraint t_a_check on t is 'c2'; comment on policy p on t is 'c3';
      comment on trigger quiet on t is 'c4'; comment on table t is 'c5'
  - run:
  - query: select description from pg_description where description ~ '^c[0-9]$'
    rows: [c1, c2, c3, c4, c5]
  - run: "--vars '{more: true}'"
  - run:
  - sql: insert into t (b) values ('z')
  - query: select * from t
    rows: ["1|2|x|1|4", "41|5|z|2|10"]
  - query: select pg_get_constraintdef(oid) from pg_constraint where conrelid = 't'::regclass and contype = 'c'
    rows: ["CHECK ((a > 0))"]
  - query: |
      select c.relpersistence, c.reloptions, toast.reloptions, indisclustered, ev_enabled, pg_get_serial_sequence('t', 'n')
      from pg_class c join pg_class toast on toast.oid = c.reltoastrelid join pg_index on indrelid = c.oid
      join pg_rewrite on ev_class = c.oid where c.oid = 't'::regclass
    rows: ["u|{fillfactor=50}|{autovacuum_enabled=off}|t|D|public.t_n"]
  - query: select attstorage, attstattarget, attcompression from pg_attribute where attrelid = 't'::regclass and attname = 'b'
    rows: ["e|7|p"]
  - write: {models/t.sql: "{{ config(materialized='table') }} select 1 as id, null::int as a, 'x'::text as b"}
  - run:
    fails: [sequence n, cannot be kept]
