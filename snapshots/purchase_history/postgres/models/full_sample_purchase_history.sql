-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- target: "postgres"
-- relation: "public.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"date"}
-- digests: ["81eb9d05","b380f8fc"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":["created_at"]}
-- builds: {"kind":"table","schema":"public","name":"full_sample_purchase_history"}
-- queries: [{"runs":"all","at":[[745,157]],"sum":"46b12d09"}]

do /* full_sample_purchase_history */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."full_sample_purchase_history"';
    model constant text := $model$
WITH batch AS (
  SELECT purchase_id, item_name, number, created_at::DATE AS created_at
  FROM "public"."daily_sample_purchase_history"
)
SELECT * FROM batch
$model$;
    columns text[];
  begin
    if not public_delsert.open(target, '') then
      call public_delsert.build_table(target, model);
    else
      execute 'create temp table delsert_batch as (' || model || ')';
      columns := public_delsert.fit_columns(target, on_schema_change => 'ignore');
      call public_delsert.replace_rows(target, columns, unique_key => array['"created_at"'],
        null_keys => 'guarded',
        deletion => $sql$delete from "public"."full_sample_purchase_history" as dbt_internal_dest
          where ("created_at") in (select "created_at" from pg_temp.delsert_batch)$sql$,
        insertion => $sql$insert into "public"."full_sample_purchase_history" (%1$s)
          overriding system value select %1$s from pg_temp.delsert_batch$sql$);
    end if;
    call public_delsert.close(target);
  exception when others or query_canceled then
    raise warning 'models/full_sample_purchase_history.sql failed';
    raise;
  end;
end $delsert$;
