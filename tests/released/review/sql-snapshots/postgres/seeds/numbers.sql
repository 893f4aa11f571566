-- delsert snapshot 1
-- node: "seed.shop.numbers"
-- relation: "main.numbers"
-- materialization: "seed"
-- columns: {"n":"integer"}

do $delsert$ begin
-- routines: begin, swap, refill, lock_views, traits, restore, sweep, revoke, isolation

declare rebuilt_next constant text[] := ;
declare
  target constant text := '"main"."numbers"';
  kept jsonb;
begin
  perform pg_temp.delsert_begin(target, '');
  execute $sql$create table "main"."delsert_new_b5de1ebac321" (
  "n" integer
)$sql$;
-- 1001 rows, xxh128:52b2504885baff52bc5f6cb2d2db293d
  kept := pg_temp.delsert_swap(target, '"main"."delsert_new_b5de1ebac321"', rebuilt_next);
  call pg_temp.delsert_restore(target, kept);
end;
end $delsert$;
