-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- relation: "demo.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":null,"last_day":null,"orders":null,"spent_cents":"BIGINT"}
-- digests: ["20b00046","b8c2afa6"]

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."customer_totals" as
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, cast(sum(o.cents) as bigint) as spent_cents
from "lake"."demo"."customers" as c
join "lake"."demo"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id;
comment on table "lake"."demo"."customer_totals" is 'What each customer has bought and kept.';
