-- delsert snapshot 1
-- node: "model.shop.order_ids"
-- relation: "main.order_ids"
-- materialization: "view"
-- parents: ["model.shop.orders"]
-- columns: {"id":"integer"}
-- digests: ["e9ef635c","21f804ed"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"main"."order_ids"';
  kept jsonb;
begin
  perform pg_temp.delsert_begin(target, '');
  kept := pg_temp.delsert_replace_view(target, '"main"."delsert_new_4bdb528afd9e"', rebuilt_next, $model$(
select id from "main"."orders"
)$model$);
  call pg_temp.delsert_restore(target, kept);
end $main$;
-- routines: begin, replace_view, swap, refill, lock_views, traits, restore, sweep, revoke, isolation
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
