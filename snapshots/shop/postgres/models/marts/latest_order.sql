-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- target: "postgres"
-- relation: "public.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"integer","order_id":"integer","first_seen":"date"}
-- digests: ["4b6d5947","eeaf7bc8"]
-- generator: 2
-- config: {"incremental_strategy":"merge","merge_exclude_columns":["first_seen"],"unique_key":"customer_id"}
-- builds: {"kind":"table","schema":"public","name":"latest_order"}
-- queries: [{"runs":"all","at":[[713,113]],"sum":"fe9a22a3"}]

do /* latest_order */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."latest_order"';
    model constant text := $model$
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "public"."orders"
group by customer_id
$model$;
    columns text[];
  begin
    if not public_delsert.open(target, '') then
      call public_delsert.build_table(target, model);
    else
      execute 'create temp table delsert_batch as (' || model || ')';
      columns := public_delsert.fit_columns(target, on_schema_change => 'ignore');
      call public_delsert.merge_batch(target, columns, unique_key => array['"customer_id"'],
        null_keys => 'grouped', spared => array['first_seen']);
      drop table pg_temp.delsert_batch;
    end if;
    call public_delsert.close(target);
  exception when others or query_canceled then
    raise warning 'models/marts/latest_order.sql failed';
    raise;
  end;
end $delsert$;
