-- delsert snapshot 1
-- node: "seed.shop.raw_customers"
-- target: "postgres"
-- relation: "public.raw_customers"
-- materialization: "seed"
-- columns: {"id":"integer","name":"text","email":"text"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"public","name":"raw_customers"}
-- seed: {"rows":3,"values":{"email":"6d3e217e","id":"acd854ef","name":"d4d81bf2"}}
-- texts: [{"of":"rows","at":[[1073,109]],"sum":"858558f6"}]

do /* raw_customers */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."raw_customers"';
    kept jsonb;
  begin
    perform public_delsert.open(target, '');
    if public_delsert.has_seed(target, '<checksum>') then
      kept := public_delsert.keep_in_place(target);
    else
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
      kept := public_delsert.swap(target, '"public"."delsert_new_c622180f78c2"');
      call public_delsert.mark_seed(target, '<checksum>');
    end if;
    call public_delsert.carry_over(target, kept);
  exception when others or query_canceled then
    raise warning 'seeds/raw_customers.csv failed';
    raise;
  end;
end $delsert$;
