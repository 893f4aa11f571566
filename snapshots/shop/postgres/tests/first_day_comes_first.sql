-- delsert snapshot 1
-- node: "test.shop.first_day_comes_first"
-- target: "postgres"
-- parents: ["model.shop.customer_totals"]
-- digests: ["b79e6a02","368073d4"]
-- generator: 2
-- config: {}
-- test: {"fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[276,77]],"sum":"9515fb0f"}]

do /* first_day_comes_first */ $delsert$
declare
  failed int;
  message text;
begin
  set local datestyle = 'ISO';
  execute $model$
select 1 as failed,
  'test first_day_comes_first: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select customer_id from "public"."customer_totals" where first_day > last_day
) as dbt_internal_test) as counted
where failures != 0
$model$ into failed, message;
  if failed = 1 then
    raise exception '%', message;
  end if;
exception when others or query_canceled then
  raise warning 'tests/first_day_comes_first.sql failed';
  raise;
end $delsert$;
