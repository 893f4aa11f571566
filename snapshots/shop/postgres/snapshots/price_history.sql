-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- target: "postgres"
-- relation: "public.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"character varying(12)","name":"text","price_cents":"integer","changed_on":"date","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["ec24b53f","f95e2d6f"]
-- generator: 2
-- config: {"strategy":"timestamp","unique_key":"sku","updated_at":"changed_on"}
-- builds: {"kind":"table","schema":"public","name":"price_history"}
-- history: {"compares":"updated_at","updated_at":"changed_on","hard_deletes":"ignore","added_columns":["dbt_scd_id","dbt_updated_at","dbt_valid_from","dbt_valid_to"],"macros":"9273827e"}
-- queries: [{"runs":"all","at":[[1011,33]],"sum":"655f2d70"}]

do /* price_history */ $delsert$ begin  -- see runtime.sql
  perform from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = 'public_delsert' and n.oid in (select pronamespace from pg_proc where proname = 'enter')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = 'public'))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off');
  if not found then raise 'run runtime.sql: its routines are absent, of another version or not trusted'; end if;
  call public_delsert.enter();
  declare
    target constant text := '"public"."price_history"';
    model constant text := $model$
select source.*,
  md5(cast(coalesce(cast("sku" as TEXT), '') || '|'
  || coalesce(cast(changed_on as TEXT), '') as TEXT)) as "dbt_scd_id",
  changed_on as "dbt_updated_at",
  changed_on as "dbt_valid_from",
  case when false then changed_on end /* a NULL of its type */ as "dbt_valid_to"
from (
select * from "public"."products"
) as source
$model$;
    kept jsonb;
    failed int;
    message text;
    columns text[];
    inserted bigint;
  begin
    if not public_delsert.open(target, '') then
      execute 'create table "public"."delsert_new_b066a38cb39c" as (' || model || ')';
      kept := public_delsert.swap(target, '"public"."delsert_new_b066a38cb39c"');
      execute $model$
select 1 as failed, 'price_history: the source has several rows for one unique_key, '
  || 'so their history cannot be told apart' as message
where exists (select 1 from "public"."price_history"
  group by "sku" having count(*) > 1)
  or exists (select 1 from "public"."price_history"
  group by "dbt_scd_id" having count(*) > 1)
$model$ into failed, message;
      if failed = 1 then
        raise exception '%', message;
      end if;
    else
      execute 'create temp table delsert_batch as (' || model || ')';
      call public_delsert.prepare_snapshot(target, closes_missing => false);
      execute $model$
select 1 as failed, 'price_history: the source has several rows for one unique_key, '
  || 'so their history cannot be told apart' as message
where exists (select 1 from pg_temp.delsert_batch
  group by "sku" having count(*) > 1)
  or exists (select 1 from pg_temp.delsert_batch
  group by "dbt_scd_id" having count(*) > 1)
$model$ into failed, message;
      if failed = 1 then
        raise exception '%', message;
      end if;
      execute $model$create temp table delsert_matched as (
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from"
  then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0
  from "public"."price_history" as stored_rows
  where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0
  from pg_temp.delsert_batch as source_rows) as s
  on t.delsert_key_0 = s.delsert_key_0
union all
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from"
  then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0
  from "public"."price_history" as stored_rows
  where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0
  from pg_temp.delsert_batch as source_rows) as s
  on jsonb_build_array(t.delsert_key_0, num_nulls(t.delsert_key_0)) = jsonb_build_array(s.delsert_key_0,
  num_nulls(s.delsert_key_0))
where s.delsert_key_0 is null
)$model$;
      columns := public_delsert.fit_columns(target, on_schema_change => 'append_new_columns');
      execute $sql$update "public"."price_history" as t
set "dbt_valid_to" = m.ends
from (select * from pg_temp.delsert_matched) as m
where m.changed = 1 and t."dbt_scd_id" = m.stored_id and t."dbt_valid_to" is null$sql$;
      execute $sql$delete from pg_temp.delsert_batch
where "dbt_scd_id" in (select * from
  (select source_id from pg_temp.delsert_matched where changed = 0) as same)$sql$;
      execute format('insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch',
        target, array_to_string(columns, ', '));
      get diagnostics inserted = row_count;
      raise notice '%: inserted %', target, inserted;
      drop table pg_temp.delsert_batch;
      drop table pg_temp.delsert_matched;
    end if;
    call public_delsert.carry_over(target, kept);
  exception when others or query_canceled then
    raise warning 'snapshots/price_history.yml failed';
    raise;
  end;
end $delsert$;
