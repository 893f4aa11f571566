-- delsert snapshot 1
-- node: "seed.shop.products"
-- relation: "public.products"
-- materialization: "seed"
-- columns: {"sku":"character varying(12)","name":"text","price_cents":"integer","changed_on":"date"}

do $delsert$ begin
-- routines: begin, swap, refill, lock_views, traits, restore, sweep, made, record, hook, access_traits, column_traits, storage_traits, object_traits, comment_traits, pass_on, lock, column_names, realias, hand_over, undo, carry_over, park, seal, pins, can_refill, retire, install, move_views, revoke, isolation

declare rebuilt_next constant text[] := ;
declare
  target constant text := '"public"."products"';
  kept jsonb;
begin
  set local datestyle = 'ISO';
  perform pg_temp.delsert_begin(target, '');
  execute $sql$create table "public"."delsert_new_10cdc96fc855" (
  "sku" character varying(12),
  "name" text,
  "price_cents" integer,
  "changed_on" date
)$sql$;
  execute 'insert into "public"."delsert_new_10cdc96fc855" values' || $rows$
('tea', 'Green tea', 450, '2024-01-01'),
('pot', 'Teapot', 900, '2024-01-01'),
('cup', 'Cup', 350, '2024-01-01')
$rows$;
  kept := pg_temp.delsert_swap(target, '"public"."delsert_new_10cdc96fc855"', rebuilt_next);
  call pg_temp.delsert_carry_over(target, kept);
end;
end $delsert$;
