-- delsert snapshot 1
-- node: "seed.shop.products"
-- relation: "demo.products"
-- materialization: "seed"
-- columns: {"sku":"varchar(12)","name":"varchar","price_cents":"integer","changed_on":"date"}

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_new_2e0f7ecae862" (
  "sku" varchar(12),
  "name" varchar,
  "price_cents" integer,
  "changed_on" date
);
insert into "lake"."demo"."delsert_new_2e0f7ecae862" select cast(c0 as varchar(12)), cast(c1 as varchar), cast(c2 as integer), cast(c3 as date) from (values
('tea', 'Green tea', '450', '2024-01-01'),
('pot', 'Teapot', '900', '2024-01-01'),
('cup', 'Cup', '350', '2024-01-01')
) as seed (c0, c1, c2, c3);
create or replace table "lake"."demo"."products" as select * from "lake"."demo"."delsert_new_2e0f7ecae862";
drop table "lake"."demo"."delsert_new_2e0f7ecae862";
