-- delsert snapshot 1
-- node: "seed.shop.raw_order_lines"
-- target: "postgres"
-- relation: "public.raw_order_lines"
-- materialization: "seed"
-- columns: {"order_id":"integer","sku":"text","quantity":"integer"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"public","name":"raw_order_lines"}
-- seed: {"rows":4,"values":{"order_id":"3fe2604a","quantity":"f8297547","sku":"02c25f14"}}
-- texts: [{"of":"rows","at":[[1088,58]],"sum":"00d87857"}]

do /* raw_order_lines */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."raw_order_lines"';
    kept jsonb;
  begin
    perform public_delsert.open(target, '');
    if public_delsert.has_seed(target, '<checksum>') then
      kept := public_delsert.keep_in_place(target);
    else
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
      kept := public_delsert.swap(target, '"public"."delsert_new_6472ad8f97ab"');
      call public_delsert.mark_seed(target, '<checksum>');
    end if;
    call public_delsert.carry_over(target, kept);
  exception when others or query_canceled then
    raise warning 'seeds/raw_order_lines.csv failed';
    raise;
  end;
end $delsert$;
