-- delsert snapshot 1
-- node: "unit_test.shop.customer_totals.returns_do_not_count"
-- target: "sqlite"
-- parents: ["model.shop.customer_totals"]
-- generator: 2
-- config: {}

begin;
-- An input of the test.
create temp table delsert_given_1 as
select shape.* from (select 1 as one) as one left join (
select * from "main"."customers"
) as shape on false limit 0;
insert into temp.delsert_given_1 (`id`)
  values (1);
-- An input of the test.
create temp table delsert_given_2 as
select shape.* from (select 1 as one) as one left join (
select * from "main"."orders"
) as shape on false limit 0;
insert into temp.delsert_given_2 (`customer_id`, `day`, `status`, `cents`)
  values (1, '2024-05-01', 'shipped', 100);
insert into temp.delsert_given_2 (`customer_id`, `day`, `status`, `cents`)
  values (1, '2024-05-02', 'returned', 900);
-- The rows that the model gives.
create temp table delsert_actual as
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, case
  when sum(o.cents) is null
    or cast(sum(o.cents) as numeric) = sum(o.cents)
      and (cast(sum(o.cents) as integer) || '' = sum(o.cents) || ''
        or abs(cast(sum(o.cents) as real)) < 9e18)
  then cast(iif(cast(sum(o.cents) as integer) = sum(o.cents),
    sum(o.cents), round(sum(o.cents))) as integer)
  else json_extract('{}', 'cannot cast to bigint: ' || sum(o.cents)) end as spent_cents
from temp.delsert_given_1 as c
join temp.delsert_given_2 as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id;
-- The rows that it should give.
create temp table delsert_expected as
select shape.* from (select 1 as one) as one left join (
select * from temp.delsert_actual
) as shape on false limit 0;
insert into temp.delsert_expected (`customer_id`, `last_day`, `orders`, `spent_cents`)
  values (1, '2024-05-01', 1, 100);
-- Fail on each row that is missing or unexpected.
select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
select 1 as failed, 'unit test returns_do_not_count failed: ' || group_concat(name, ', ') as message
from (
  select case when sum(delsert_side) > 0 then 'unexpected' else 'missing' end || ' x'
  || cast(abs(sum(delsert_side)) as text) || ' customer_id='
  || coalesce(cast(`customer_id` as text), 'NULL') || ' last_day='
  || coalesce(cast(`last_day` as text), 'NULL') || ' orders='
  || coalesce(cast(`orders` as text), 'NULL') || ' spent_cents='
  || coalesce(cast(`spent_cents` as text), 'NULL') as name
  from (select `customer_id`, `last_day`, `orders`, `spent_cents`, 1 as delsert_side
    from temp.delsert_actual
    union all select `customer_id`, `last_day`, `orders`, `spent_cents`, -1
    from temp.delsert_expected) as both_sides
  group by `customer_id` collate binary, `last_day` collate binary, `orders` collate binary,
    `spent_cents` collate binary
  having sum(delsert_side) <> 0 order by 1 limit 20
) as offending having count(name) > 0
);
rollback;
