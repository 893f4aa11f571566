-- delsert snapshot 1
-- node: "model.shop.typed"
-- relation: "main.typed"
-- materialization: "view"
-- columns: {"a":"date","b":"timestamp without time zone","c":"integer","d":"numeric(10,2)","e":"boolean","f":"text"}
-- digests: ["b984ce06","6bff24b9"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"main"."typed"';
  kept jsonb;
begin
  perform pg_temp.delsert_begin(target, '');
  kept := pg_temp.delsert_replace_view(target, '"main"."delsert_new_953a606ebcf0"', rebuilt_next, $model$(
select a::date as a, b::timestamp as b, c::integer as c, d::numeric(10, 2) as d, e::boolean as e, f::text as f
from raw
)$model$);
  call pg_temp.delsert_restore(target, kept);
end $main$;
-- routines: begin, replace_view, swap, refill, lock_views, traits, restore, sweep, revoke, isolation
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
