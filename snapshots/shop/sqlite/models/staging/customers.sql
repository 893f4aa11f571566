-- delsert snapshot 1
-- node: "model.shop.customers"
-- relation: "main.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"INTEGER","name":"TEXT"}
-- digests: ["dd2920b0","63f5f5ef"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'customers' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'customers: the columns of main.raw_customers have changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when lower(a.col_name) in ('id', 'name', 'email') then 1 end) <> 3
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('raw_customers', 'main')) as a)
) where true
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.customers is a table, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'table' from temp.delsert_state)
; drop view if exists "main"."customers"
; create view "main"."customers" as
-- Everything but the e-mail address.
select id, name
from "main"."raw_customers"
-- A view's query is not checked until it is read.
; select * from "main"."customers" limit 0
; drop table temp.delsert_state
; commit;
