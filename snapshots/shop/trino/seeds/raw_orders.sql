-- delsert snapshot 1
-- node: "seed.shop.raw_orders"
-- relation: "demo.raw_orders"
-- materialization: "seed"
-- columns: {"id":"integer","customer_id":"integer","ordered_at":"timestamp(6)","status":"varchar"}

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_new_1064873e676c" (
  "id" integer,
  "customer_id" integer,
  "ordered_at" timestamp(6),
  "status" varchar
);
insert into "lake"."demo"."delsert_new_1064873e676c" select cast(c0 as integer), cast(c1 as integer), cast(c2 as timestamp(6)), cast(c3 as varchar) from (values
('1', '1', '2024-03-01 09:15:00', 'shipped'),
('2', '2', '2024-03-01 11:30:00', 'shipped'),
('3', '1', '2024-03-02 16:40:00', 'placed')
) as seed (c0, c1, c2, c3);
create or replace table "lake"."demo"."raw_orders" as select * from "lake"."demo"."delsert_new_1064873e676c";
drop table "lake"."demo"."delsert_new_1064873e676c";
