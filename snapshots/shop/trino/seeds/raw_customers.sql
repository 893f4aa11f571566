-- delsert snapshot 1
-- node: "seed.shop.raw_customers"
-- relation: "demo.raw_customers"
-- materialization: "seed"
-- columns: {"id":"integer","name":"varchar","email":"varchar"}

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_new_031174b41548" (
  "id" integer,
  "name" varchar,
  "email" varchar
);
insert into "lake"."demo"."delsert_new_031174b41548" select cast(c0 as integer), cast(c1 as varchar), cast(c2 as varchar) from (values
('1', 'Customer One', 'one@example.com'),
('2', 'Customer Two', null),
('3', 'Customer Three', 'three@example.com')
) as seed (c0, c1, c2);
create or replace table "lake"."demo"."raw_customers" as select * from "lake"."demo"."delsert_new_031174b41548";
drop table "lake"."demo"."delsert_new_031174b41548";
