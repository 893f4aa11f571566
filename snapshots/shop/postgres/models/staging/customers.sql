-- delsert snapshot 1
-- node: "model.shop.customers"
-- target: "postgres"
-- relation: "public.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"integer","name":"text"}
-- digests: ["7ea4a5d1","a2401d72"]
-- generator: 2
-- config: {}
-- builds: {"kind":"view","schema":"public","name":"customers"}
-- queries: [{"runs":"all","at":[[1714,83]],"sum":"02fe824d"}]

do /* customers */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."customers"';
    failed int;
    message text;
  begin
    perform public_delsert.open(target, '');
    execute $model$
select 1 as failed,
  'customers: the columns of public.raw_customers have changed; use compile --staged or probe again. Changes: '
  || string_agg(name, ', ') as message
from (
with known (col) as (values ('id'), ('name'), ('email')),
  listed as (select a.col_name as col from (select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, attnum as col_position from pg_attribute where attrelid = to_regclass('"public"."raw_customers"') and attnum > 0 and not attisdropped) as a)
select 'added ' || col as name from listed where col not in (select col from known)
union select case when exists (select 1 from listed) then 'removed ' || col else 'it does not exist' end
  from known where col not in (select col from listed)
) as offending having count(name) > 0
$model$ into failed, message;
    if failed = 1 then
      raise exception '%', message;
    end if;
    call public_delsert.build_view(target, $model$
-- Everything but the e-mail address.
select id, name
from "public"."raw_customers"
$model$);
  exception when others or query_canceled then
    raise warning 'models/staging/customers.sql failed';
    raise;
  end;
end $delsert$;
