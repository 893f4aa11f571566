--- about load.sql
The statements that load a batch into a stored table. See batch.rs and load.rs.

In `changed_columns`, `a` is a stored column and `b` the batch's. Text may not go into a column whose affinity would
turn '007' into 7. No LIKE here meets a capital letter, since a hook may set `case_sensitive_like`.

--- changed_columns
update delsert_run set ok = ok + 1, fault = (
  select 'it does not fit its model: ' || group_concat(change, ', ')
    || ' (on_schema_change is {{policy}}); alter the table, or use --full-refresh'
  from (select a.name || iif(b.name is null, ' is no longer selected', ' has another type') as change
    from pragma_table_info({{identifier_text}}, {{schema_text}}) as a
    left join pragma_table_info('delsert_batch') as b on a.name = b.name collate nocase
    where {{is_lost}}b.type = 'TEXT' and a.type <> '' and not exists (select 1
      from json_each('["char", "text", "lob", "date", "time"]') where instr(lower(a.type), value)){{new_columns}}){{narrowed}})

--- new_columns

    union all select name || ' is new' from pragma_table_info('delsert_batch')
    where lower(name) not in (
      select lower(name) from pragma_table_info({{identifier_text}}, {{schema_text}}))

--- fit
create temp table delsert_fit as select * from {{target}} limit 0;
insert into delsert_fit {{rows}}

--- fit_back
create temp table delsert_back as select * from delsert_batch limit 0;
insert into delsert_back select delsert_back.* from delsert_back natural right join delsert_fit

--- unfit
update delsert_run set ok = ok + 1, fault = {{fault}}

--- changed_value
(
  select 'a value would be changed by its column''s type; cast it, or use --full-refresh'
  from ({{before}} except select * from {{after}}))

--- unfilled
update delsert_run set ok = ok + 1, fault = (
  select 'the script cannot fill ' || group_concat(name, ', ')
    || ', {{fault}}; list the model''s columns, or describe its inputs with --catalog'
  from pragma_table_info({{identifier_text}}, {{schema_text}})
  where {{test}}
    and lower(name) {{is_in}} (select lower(name) from pragma_table_info('delsert_batch')))

--- keyless_rows
update delsert_run set ok = ok + 1, fault = (
  with new as (select * from {{new}} where {{keyless}}),
    old as ({{old}}),
    sorted as (select *, 0 as delsert_side, 0 from new union select *, 0, 0 from old
      union select *, 1, row_number() over () from old union select *, 2, row_number() over () from new order by 1)
  select 'a row whose key is NULL would be lost; set meta.delsert.null_keys to match or distinct'
  from (select delsert_side as side, sum(delsert_side = 0) over (rows unbounded preceding) as copies from sorted)
  group by copies having sum(side = 1) > sum(side = 2))

--- stage_keys
create temp table delsert_keys as
select distinct {{keys}}
from delsert_fit{{in_batch}};
create index temp.delsert_keys_index on delsert_keys ({{names}})

--- delete
delete from {{table}}
where ({{parts}}) in delsert_keys
  and ({{exact_parts}}) in delsert_keys{{narrowed}}

--- delete_by_one_part
delete from {{table}}
where ({{part}} in delsert_keys or {{part}} is (select * from delsert_keys order by 1))
  and coalesce({{part}} collate binary in delsert_keys, {{part}} is null){{narrowed}}

--- delete_partial_nulls
delete from {{table}}
where ({{part}} is null or {{part}} in (
    select delsert_key_1 from delsert_keys where {{key_has_null}}))
  and ({{has_null}})
  and (select 1 from delsert_keys where {{matching}}){{narrowed}}

--- before_deletes
update delsert_run set seen = total_changes() + 2

--- between_deletes
update delsert_run set ok = ok + 1, seen = seen + changes() + 2
{{if_marked}}

--- after_deletes
update delsert_run set ok = ok + 1, fault = (
  select 'deleting its rows would change those of ' || name || '; {{advice}}'
  from {{references}}
    and on_delete glob '[CS]*' and total_changes() > seen + changes())
{{if_marked}}

--- new_rows
create temp table delsert_new as
select DBT_INTERNAL_SOURCE.* from {{batch}} as DBT_INTERNAL_SOURCE
where not exists (select 1 from {{target}} as DBT_INTERNAL_DEST
  where {{matching}})

--- expect_rows
update delsert_run set seen = (
  select (select count(*) from {{target}}) + ({{more}})
  from {{schema}}.sqlite_master where name = {{identifier_text}} collate nocase and instr(lower(sql), 'conflict'))

--- dropped_rows
update delsert_run set ok = ok + 1, fault = (select 'ON CONFLICT would drop rows'
  where seen is not null and seen <> (select count(*) from {{target}}){{updated}})
{{if_marked}}
