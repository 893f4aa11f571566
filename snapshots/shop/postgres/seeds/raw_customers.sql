-- delsert snapshot 1
-- node: "seed.shop.raw_customers"
-- relation: "public.raw_customers"
-- materialization: "seed"
-- columns: {"id":"integer","name":"text","email":"text"}

do $delsert$ begin
-- routines: begin, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, isolation

declare rebuilt_next constant text[] := ;
declare
  target constant text := '"public"."raw_customers"';
  kept jsonb;
begin
  set local datestyle = 'ISO';
  perform pg_temp.delsert_begin(target, '');
  execute $sql$create table "public"."delsert_new_c622180f78c2" (
  "id" integer,
  "name" text,
  "email" text
)$sql$;
  execute 'insert into "public"."delsert_new_c622180f78c2" values' || $rows$
(1, 'Customer One', 'one@example.com'),
(2, 'Customer Two', null),
(3, 'Customer Three', 'three@example.com')
$rows$;
  kept := pg_temp.delsert_swap(target, '"public"."delsert_new_c622180f78c2"', rebuilt_next);
  call pg_temp.delsert_carry_over(target, kept);
end;
end $delsert$;
