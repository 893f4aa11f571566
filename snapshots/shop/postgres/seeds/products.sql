-- delsert snapshot 1
-- node: "seed.shop.products"
-- target: "postgres"
-- relation: "public.products"
-- materialization: "seed"
-- columns: {"sku":"character varying(12)","name":"text","price_cents":"integer","changed_on":"date"}
-- generator: 2
-- config: {"column_types":{"sku":"varchar(12)"}}
-- builds: {"kind":"table","schema":"public","name":"products"}
-- seed: {"rows":3,"values":{"changed_on":"18b433d5","name":"1ad46dcf","price_cents":"0fff695e","sku":"a3e24fbb"}}
-- texts: [{"of":"rows","at":[[1108,112]],"sum":"97549624"}]

do /* products */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."products"';
    kept jsonb;
  begin
    perform public_delsert.open(target, '');
    if public_delsert.has_seed(target, '<checksum>') then
      kept := public_delsert.keep_in_place(target);
    else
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
      kept := public_delsert.swap(target, '"public"."delsert_new_10cdc96fc855"');
      call public_delsert.mark_seed(target, '<checksum>');
    end if;
    call public_delsert.carry_over(target, kept);
  exception when others or query_canceled then
    raise warning 'seeds/products.csv failed';
    raise;
  end;
end $delsert$;
