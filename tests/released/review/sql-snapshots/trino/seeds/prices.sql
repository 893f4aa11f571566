-- delsert snapshot 1
-- node: "seed.shop.prices"
-- relation: "main.prices"
-- materialization: "seed"
-- columns: {"id":"integer","price":"integer"}

create schema if not exists "main";
create or replace table "main"."delsert_new_44825c8373cd" (
  "id" integer,
  "price" integer
);
insert into "main"."delsert_new_44825c8373cd" select cast(c0 as integer), cast(c1 as integer) from (values
('1', '10'),
('2', '20')
) as seed (c0, c1);
create or replace table "main"."prices" as select * from "main"."delsert_new_44825c8373cd";
drop table "main"."delsert_new_44825c8373cd";
