-- delsert snapshot 1
-- node: "seed.shop.raw_orders"
-- relation: "public.raw_orders"
-- materialization: "seed"
-- columns: {"id":"integer","customer_id":"integer","ordered_at":"timestamp without time zone","status":"text"}

do $delsert$ begin
-- routines: begin, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, isolation

declare rebuilt_next constant text[] := ;
declare
  target constant text := '"public"."raw_orders"';
  kept jsonb;
begin
  set local datestyle = 'ISO';
  perform pg_temp.delsert_begin(target, '');
  execute $sql$create table "public"."delsert_new_4d609f09cb9f" (
  "id" integer,
  "customer_id" integer,
  "ordered_at" timestamp without time zone,
  "status" text
)$sql$;
  execute 'insert into "public"."delsert_new_4d609f09cb9f" values' || $rows$
(1, 1, '2024-03-01 09:15:00', 'shipped'),
(2, 2, '2024-03-01 11:30:00', 'shipped'),
(3, 1, '2024-03-02 16:40:00', 'placed')
$rows$;
  kept := pg_temp.delsert_swap(target, '"public"."delsert_new_4d609f09cb9f"', rebuilt_next);
  call pg_temp.delsert_carry_over(target, kept);
end;
end $delsert$;
