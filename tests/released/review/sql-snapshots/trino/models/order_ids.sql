-- delsert snapshot 1
-- node: "model.shop.order_ids"
-- relation: "main.order_ids"
-- materialization: "view"
-- parents: ["model.shop.orders"]
-- columns: {"id":"integer"}
-- digests: ["e9ef635c","963b960c"]

create schema if not exists "main";
create or replace view "main"."order_ids" as
select id from "main"."orders";
