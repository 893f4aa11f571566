-- delsert snapshot 1
-- node: "model.shop.orders"
-- target: "sqlite"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"INT","customer_id":"INT","day":null,"status":"TEXT","cents":null}
-- digests: ["b114cf85","d148ee17"]
-- generator: 2
-- config: {"unique_key":"order_id"}
-- builds: {"kind":"table","schema":"main","name":"orders"}
-- queries: [{"runs":"first","at":[[1002,816]],"sum":"f3abec3f"},{"runs":"later","at":[[1979,1053]],"sum":"eb84e936"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.orders' from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'orders' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- Make the table if it is missing.
update delsert_run set ok = ok + 1, fault = iif(kind = 'view', 'it is a view; drop it first', null);
savepoint delsert;
create table if not exists "main"."orders" as
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "main"."raw_order_lines" as l
join "main"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, case
  when o.ordered_at is null
    or date(substr(o.ordered_at, 1, 10), '+0 days') = substr(o.ordered_at, 1, 10)
      and time(o.ordered_at) is not null
      and (ltrim(substr(o.ordered_at, 20), '.0123456789') in ('', 'Z', '+00:00')
      and substr(o.ordered_at, 17, 1) in ('', ':'))
  then date(substr(o.ordered_at, 1, 10))
  else json_extract('{}', 'cannot cast to date: ' || o.ordered_at) end as day, o.status, a.cents
from "main"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
; update delsert_run set ok = ok + 1;

-- Stage the batch, which is empty on a first run.
savepoint delsert;
create temp table delsert_batch as
select * from (
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "main"."raw_order_lines" as l
join "main"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, case
  when o.ordered_at is null
    or date(substr(o.ordered_at, 1, 10), '+0 days') = substr(o.ordered_at, 1, 10)
      and time(o.ordered_at) is not null
      and (ltrim(substr(o.ordered_at, 20), '.0123456789') in ('', 'Z', '+00:00')
      and substr(o.ordered_at, 17, 1) in ('', ':'))
  then date(substr(o.ordered_at, 1, 10))
  else json_extract('{}', 'cannot cast to date: ' || o.ordered_at) end as day, o.status, a.cents
from "main"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
where o.ordered_at >= (select (datetime(iif(substr(max(day), 20, 1) = '.', substr(max(day), 1, 19), max(day)),
      ((0) * 86400) || ' seconds')
    || iif(substr(max(day), 20, 1) = '.', substr(max(day), 20), '')) from "main"."orders")
) limit iif((select kind is 'table' from delsert_run), -1, 0);

-- Stop unless the batch fits the table.
update delsert_run set ok = ok + 1, fault = (
  select 'it does not fit its model: ' || group_concat(change, ', ')
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh'
  from (select a.name || iif(b.name is null, ' is no longer selected', ' has another type') as change
    from pragma_table_info('orders', 'main') as a
    left join pragma_table_info('delsert_batch') as b on a.name = b.name collate nocase
    where b.name is null or b.type = 'TEXT' and a.type <> '' and not exists (select 1
      from json_each('["char", "text", "lob", "date", "time"]') where instr(lower(a.type), value)))
  where (select kind is 'table' from delsert_run));
savepoint delsert;
create temp table delsert_fit as select * from "main"."orders" limit 0;
insert into delsert_fit select shape.* from (select * from "main"."orders" limit 0) as shape
    natural right join delsert_batch;
update delsert_run set ok = ok + 1, fault = (
  select 'a value would be changed by its column''s type; cast it, or use --full-refresh'
  from (select shape.* from (select * from delsert_fit limit 0) as shape
    natural right join delsert_batch except select * from delsert_fit));

-- Stop if the keys would lose rows.
update delsert_run set ok = ok + 1, fault = (
  with new as (select * from delsert_fit where `order_id` is null),
    old as (select * from "main"."orders"
      where `order_id` is null and exists (select 1 from new)),
    sorted as (select *, 0 as delsert_side, 0 from new union select *, 0, 0 from old
      union select *, 1, row_number() over () from old union select *, 2, row_number() over () from new order by 1)
  select 'a row whose key is NULL would be lost; set meta.delsert.null_keys to match or distinct'
  from (select delsert_side as side, sum(delsert_side = 0) over (rows unbounded preceding) as copies from sorted)
  group by copies having sum(side = 1) > sum(side = 2));

-- Delete the batch's keys. The trigger marks sqlite_sequence on success.
create temp trigger delsert_watch after delete on "main"."orders"
  when false begin insert into delsert_run (ok) values (0); end;
update delsert_run set seen = total_changes() + 2;
delete from temp.sqlite_sequence where name = 'delsert_run';
with delsert_keys as (select `order_id` from delsert_fit)
delete from "main"."orders"
where (`order_id` in delsert_keys or `order_id` is (select * from delsert_keys order by 1))
  and coalesce(`order_id` collate binary in delsert_keys, `order_id` is null);
update delsert_run set ok = ok + 1, fault = (
  select 'deleting its rows would change those of ' || name || '; use the merge strategy'
  from "main".sqlite_master, pragma_foreign_key_list(name, 'main'), pragma_foreign_keys
  where foreign_keys and `table` = 'orders' collate nocase
    and on_delete glob '[CS]*' and total_changes() > seen + changes())
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Insert the new rows.
update delsert_run set seen = (
  select (select count(*) from "main"."orders") + (select count(*) from delsert_fit)
  from "main".sqlite_master where name = 'orders' collate nocase and instr(lower(sql), 'conflict'));
create temp trigger delsert_watch after insert on "main"."orders"
  when false begin insert into delsert_run (ok) values (0); end;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."orders" select * from delsert_fit;
update delsert_run set ok = ok + 1, fault = (select 'ON CONFLICT would drop rows'
  where seen is not null and seen <> (select count(*) from "main"."orders"))
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Index the key.
savepoint delsert;
create index if not exists "main".delsert_key_089a_59c92abbe886 on "orders" (`order_id`);
update delsert_run set ok = ok + 1 from pragma_index_info('delsert_key_089a_59c92abbe886', 'main');
drop table temp.delsert_batch;
drop table temp.delsert_fit;

-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 9;
drop table temp.delsert_run;
commit;
