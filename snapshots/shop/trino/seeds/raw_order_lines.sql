-- delsert snapshot 1
-- node: "seed.shop.raw_order_lines"
-- relation: "demo.raw_order_lines"
-- materialization: "seed"
-- columns: {"order_id":"integer","sku":"varchar","quantity":"integer"}

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_new_908e240a9232" (
  "order_id" integer,
  "sku" varchar,
  "quantity" integer
);
insert into "lake"."demo"."delsert_new_908e240a9232" select cast(c0 as integer), cast(c1 as varchar), cast(c2 as integer) from (values
('1', 'tea', '1'),
('1', 'pot', '1'),
('2', 'tea', '1'),
('3', 'cup', '1')
) as seed (c0, c1, c2);
create or replace table "lake"."demo"."raw_order_lines" as select * from "lake"."demo"."delsert_new_908e240a9232";
drop table "lake"."demo"."delsert_new_908e240a9232";
