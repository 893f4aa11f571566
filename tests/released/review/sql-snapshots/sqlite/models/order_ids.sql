-- delsert snapshot 1
-- node: "model.shop.order_ids"
-- relation: "main.order_ids"
-- materialization: "view"
-- parents: ["model.shop.orders"]
-- columns: {"id":"INTEGER"}
-- digests: ["e9ef635c","75256c5f"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'order_ids' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.order_ids is a table, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'table' from temp.delsert_state)
; drop view if exists "main"."order_ids"
; create view "main"."order_ids" as
select id from "main"."orders"
-- A view's query is not checked until it is read.
; select * from "main"."order_ids" limit 0
; drop table temp.delsert_state
; commit;
