-- delsert snapshot 1
-- node: "seed.shop.raw_order_lines"
-- relation: "public.raw_order_lines"
-- materialization: "seed"
-- columns: {"order_id":"integer","sku":"text","quantity":"integer"}

do $delsert$ begin
-- routines: begin, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, isolation

declare rebuilt_next constant text[] := ;
declare
  target constant text := '"public"."raw_order_lines"';
  kept jsonb;
begin
  set local datestyle = 'ISO';
  perform pg_temp.delsert_begin(target, '');
  execute $sql$create table "public"."delsert_new_6472ad8f97ab" (
  "order_id" integer,
  "sku" text,
  "quantity" integer
)$sql$;
  execute 'insert into "public"."delsert_new_6472ad8f97ab" values' || $rows$
(1, 'tea', 1),
(1, 'pot', 1),
(2, 'tea', 1),
(3, 'cup', 1)
$rows$;
  kept := pg_temp.delsert_swap(target, '"public"."delsert_new_6472ad8f97ab"', rebuilt_next);
  call pg_temp.delsert_carry_over(target, kept);
end;
end $delsert$;
