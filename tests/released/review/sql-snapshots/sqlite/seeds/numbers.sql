-- delsert snapshot 1
-- node: "seed.shop.numbers"
-- relation: "main.numbers"
-- materialization: "seed"
-- columns: {"n":"INTEGER"}

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'numbers' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.numbers is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table "main"."delsert_new_b5de1ebac321" (
  `n` INTEGER
)
-- 1001 rows, xxh128:ee48b83ed851bc04e7348ccb18261fdd
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main.numbers would change the rows of ' || names || '; turn foreign_keys off for this run' as message
from (select group_concat(name, ', ') as names from (
  select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k, pragma_foreign_keys as p
  where p.foreign_keys and k.`table` = 'numbers' collate nocase and k.on_delete <> 'NO ACTION'
) as offending) as listed where names is not null
) where true
; create temp table delsert_kept as select name from "main".sqlite_master
  where tbl_name = 'numbers' collate nocase and type in ('index', 'trigger') and sql is not null and name not glob 'delsert_*'
    and lower(name) not in ('')
; drop table if exists "main"."numbers"
-- Or the views on the table would stop the rename.
; pragma legacy_alter_table = on
; alter table "main"."delsert_new_b5de1ebac321" rename to "numbers"
; pragma legacy_alter_table = off
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.numbers would lose the index or trigger ' || names || '; make it in a post-hook, or drop it' as message
from (select group_concat(name, ', ') as names from (
  select name from temp.delsert_kept except select name from "main".sqlite_master
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_kept
; drop table temp.delsert_state
; commit;
