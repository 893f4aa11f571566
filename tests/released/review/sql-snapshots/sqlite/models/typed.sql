-- delsert snapshot 1
-- node: "model.shop.typed"
-- relation: "main.typed"
-- materialization: "view"
-- columns: {"a":"DATE","b":"TIMESTAMP","c":"INTEGER","d":"NUMERIC(10,2)","e":"BOOLEAN","f":"TEXT"}
-- digests: ["799f8b04","4d2c8cb0"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'typed' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.typed is a table, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'table' from temp.delsert_state)
; drop view if exists "main"."typed"
; create view "main"."typed" as
select case when a is null or date(substr(a, 1, 10), '+0 days') = substr(a, 1, 10) and time(a) is not null and (ltrim(substr(a, 20), '.0123456789') in ('', 'Z', '+00:00') and substr(a, 17, 1) in ('', ':')) then date(substr(a, 1, 10)) else json_extract('{}', 'cannot cast to date: ' || a) end as a, case when b is null or date(substr(b, 1, 10), '+0 days') = substr(b, 1, 10) and time(b) is not null and (ltrim(substr(b, 20), '.0123456789') in ('', 'Z', '+00:00') and substr(b, 17, 1) in ('', ':')) then datetime(substr(b, 1, 19)) || iif(substr(b, 20, 1) = '.', rtrim(rtrim(replace(substr(b, 20), '+00:00', ''), '0Z'), '.'), '') else json_extract('{}', 'cannot cast to timestamp without time zone: ' || b) end as b, case when c is null or cast(c as numeric) = c and (cast(c as integer) || '' = c || '' or abs(cast(c as real)) < 9e18) then cast(iif(cast(c as integer) = c, c, round(c)) as integer) else json_extract('{}', 'cannot cast to integer: ' || c) end as c, case when d is null or cast(d as real) = d and abs(cast(d as real)) < 1e15 then round(d, 2) else json_extract('{}', 'cannot cast to numeric: ' || d) end as d, case when e is null or typeof(e) = 'integer' or lower(e) in ('1', 't', 'true', 'y', 'yes', 'on', '0', 'f', 'false', 'n', 'no', 'off') then lower(e) not in ('0', 'f', 'false', 'n', 'no', 'off') else json_extract('{}', 'cannot cast to boolean: ' || e) end as e, cast(f as text) as f
from raw
-- A view's query is not checked until it is read.
; select * from "main"."typed" limit 0
; drop table temp.delsert_state
; commit;
