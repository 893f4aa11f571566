-- delsert snapshot 1
-- node: "seed.shop.numbers"
-- relation: "main.numbers"
-- materialization: "seed"
-- columns: {"n":"integer"}

create schema if not exists "main";
create or replace table "main"."delsert_new_b5de1ebac321" (
  "n" integer
);
-- 1001 rows, xxh128:59105df5016ed3097a77fad73c1909ea
create or replace table "main"."numbers" as select * from "main"."delsert_new_b5de1ebac321";
drop table "main"."delsert_new_b5de1ebac321";
