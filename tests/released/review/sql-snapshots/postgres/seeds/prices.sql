-- delsert snapshot 1
-- node: "seed.shop.prices"
-- relation: "main.prices"
-- materialization: "seed"
-- columns: {"id":"integer","price":"integer"}

do $delsert$ begin
-- routines: begin, swap, refill, lock_views, traits, restore, sweep, revoke, isolation

declare rebuilt_next constant text[] := ;
declare
  target constant text := '"main"."prices"';
  kept jsonb;
begin
  perform pg_temp.delsert_begin(target, '');
  execute $sql$create table "main"."delsert_new_44825c8373cd" (
  "id" integer,
  "price" integer
)$sql$;
  execute 'insert into "main"."delsert_new_44825c8373cd" values' || $rows$
(1, 10),
(2, 20)
$rows$;
  kept := pg_temp.delsert_swap(target, '"main"."delsert_new_44825c8373cd"', rebuilt_next);
  call pg_temp.delsert_restore(target, kept);
end;
end $delsert$;
