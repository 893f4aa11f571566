-- delsert snapshot 1
-- node: "seed.shop.prices"
-- relation: "main.prices"
-- materialization: "seed"
-- columns: {"id":"INTEGER","price":"INTEGER"}

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'prices' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.prices is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table "main"."delsert_new_44825c8373cd" (
  `id` INTEGER,
  `price` INTEGER
)
; insert into "main"."delsert_new_44825c8373cd" values
(1, 10),
(2, 20)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main.prices would change the rows of ' || names || '; turn foreign_keys off for this run' as message
from (select group_concat(name, ', ') as names from (
  select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k, pragma_foreign_keys as p
  where p.foreign_keys and k.`table` = 'prices' collate nocase and k.on_delete <> 'NO ACTION'
) as offending) as listed where names is not null
) where true
; create temp table delsert_kept as select name from "main".sqlite_master
  where tbl_name = 'prices' collate nocase and type in ('index', 'trigger') and sql is not null and name not glob 'delsert_*'
    and lower(name) not in ('')
; drop table if exists "main"."prices"
-- Or the views on the table would stop the rename.
; pragma legacy_alter_table = on
; alter table "main"."delsert_new_44825c8373cd" rename to "prices"
; pragma legacy_alter_table = off
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.prices would lose the index or trigger ' || names || '; make it in a post-hook, or drop it' as message
from (select group_concat(name, ', ') as names from (
  select name from temp.delsert_kept except select name from "main".sqlite_master
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_kept
; drop table temp.delsert_state
; commit;
