-- delsert snapshot 1
-- node: "seed.shop.raw_orders"
-- target: "postgres"
-- relation: "public.raw_orders"
-- materialization: "seed"
-- columns: {"id":"integer","customer_id":"integer","ordered_at":"timestamp without time zone","status":"text"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"public","name":"raw_orders"}
-- seed: {"rows":3,"values":{"customer_id":"45514bc7","id":"acd854ef","ordered_at":"1665f5cd","status":"631c8383"}}
-- texts: [{"of":"rows","at":[[1122,123]],"sum":"e4f96574"}]

do /* raw_orders */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."raw_orders"';
    kept jsonb;
  begin
    perform public_delsert.open(target, '');
    if public_delsert.has_seed(target, '<checksum>') then
      kept := public_delsert.keep_in_place(target);
    else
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
      kept := public_delsert.swap(target, '"public"."delsert_new_4d609f09cb9f"');
      call public_delsert.mark_seed(target, '<checksum>');
    end if;
    call public_delsert.carry_over(target, kept);
  exception when others or query_canceled then
    raise warning 'seeds/raw_orders.csv failed';
    raise;
  end;
end $delsert$;
