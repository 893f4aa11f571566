-- delsert snapshot 1
-- node: "model.shop.typed"
-- relation: "main.typed"
-- materialization: "view"
-- columns: {"a":"DATE","b":"TIMESTAMP","c":"INTEGER","d":"NUMERIC(10,2)","e":"BOOLEAN","f":"TEXT"}
-- digests: ["49f85c9b","19bed5a1"]

create schema if not exists "main";
create or replace view "main"."typed" as
select cast(cast(a as timestamp(6)) as date) as a, cast(b as timestamp(6)) as b, cast(c as integer) as c, cast(d as decimal(10, 2)) as d, cast(e as boolean) as e, cast(f as varchar) as f
from raw;
