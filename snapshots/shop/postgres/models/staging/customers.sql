-- delsert snapshot 1
-- node: "model.shop.customers"
-- relation: "public.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"integer","name":"text"}
-- digests: ["7ea4a5d1","608fab9b"]

do $delsert$ declare checks constant text := current_setting('check_function_bodies'); begin
set local check_function_bodies = off;
create or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{}') language plpgsql as $main$
declare
  target constant text := '"public"."customers"';
  failed int; message text; kept jsonb;
begin
  set local datestyle = 'ISO';
  perform pg_temp.delsert_begin(target, '');
  execute $model$
select 1 as failed, 'customers: the columns of public.raw_customers have changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when a.col_name in ('id', 'name', 'email') then 1 end) <> 3
  from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('"public"."raw_customers"') and attnum > 0 and not attisdropped) as a)
$model$ into failed, message;
  if failed = 1 then raise exception '%', message; end if;
  kept := pg_temp.delsert_replace_view(target, '"public"."delsert_new_f1a154d0f10b"', rebuilt_next, $model$(
-- Everything but the e-mail address.
select id, name
from "public"."raw_customers"
)$model$);
  call pg_temp.delsert_carry_over(target, kept);
end $main$;
-- routines: begin, replace_view, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, isolation
perform set_config('check_function_bodies', checks, true);
call pg_temp.delsert_main();
end $delsert$;
