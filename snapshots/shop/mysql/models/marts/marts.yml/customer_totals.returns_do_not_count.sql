-- delsert snapshot 1
-- node: "unit_test.shop.customer_totals.returns_do_not_count"
-- target: "mysql"
-- parents: ["model.shop.customer_totals"]
-- generator: 2
-- config: {}

set names utf8mb4, group_concat_max_len = 1 << 30,
  sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- After a failure each step is `do 0`, even under --force.
prepare verify from 'set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null';
set @ok = row_count() >= 0,
  @problem = if(@@sql_mode like '%NO_BACKSLASH%', 'delsert needs backslash escapes in sql_mode', null);
execute verify;

-- Wait for other runs, and clear leftovers.
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_24da37d4df30', 31536000);
set @sql = if(@ok and not exists (select 1 from information_schema.schemata
  where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; execute verify;
drop /*M! temporary */ table if exists `demo`.`delsert_given_1_24da37d4df30`, `demo`.`delsert_given_2_24da37d4df30`,
  `demo`.`delsert_actual_24da37d4df30`, `demo`.`delsert_expected_24da37d4df30`;
set autocommit = 0;

-- An empty table. The union sheds NOT NULL and defaults.
set @query = '
select shape.* from (select 1 as one) as one left join (
select * from `demo`.`customers`
) as shape on false limit 0
';
set @sql = if(@ok,
  concat('create /*M! or replace */ table `demo`.`delsert_given_1_24da37d4df30` as with model as (', @query, ')
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- A text arrives whole, however short the real column is.
set @changes = (
  select group_concat('modify `', replace(column_name, '`', '``'), if(needed > 1000, '` text(', '` varchar('),
    needed, ') collate ', collation_name)
  from (select distinct column_name, collation_name, character_maximum_length as size,
      case lower(column_name) when 'id' then 1 end as needed
    from information_schema.columns
    where table_schema = 'demo' and table_name = 'delsert_given_1_24da37d4df30' and data_type = 'varchar') as texts
  where needed > size);
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`delsert_given_1_24da37d4df30` ', @changes), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Run the query.
set @sql = if(@ok, concat('insert into `demo`.`delsert_given_1_24da37d4df30`', @query), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Add a row.
set @sql = if(@ok, 'insert into `demo`.`delsert_given_1_24da37d4df30` (`id`)
  values (1)', 'do 0');
prepare step from @sql; execute step; execute verify;

-- An empty table. The union sheds NOT NULL and defaults.
set @query = '
select shape.* from (select 1 as one) as one left join (
select * from `demo`.`orders`
) as shape on false limit 0
';
set @sql = if(@ok,
  concat('create /*M! or replace */ table `demo`.`delsert_given_2_24da37d4df30` as with model as (', @query, ')
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- A text arrives whole, however short the real column is.
set @changes = (
  select group_concat('modify `', replace(column_name, '`', '``'), if(needed > 1000, '` text(', '` varchar('),
    needed, ') collate ', collation_name)
  from (select distinct column_name, collation_name, character_maximum_length as size,
      case lower(column_name) when 'customer_id' then 1 when 'day' then 10 when 'status' then 8
    when 'cents' then 3 end as needed
    from information_schema.columns
    where table_schema = 'demo' and table_name = 'delsert_given_2_24da37d4df30' and data_type = 'varchar') as texts
  where needed > size);
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`delsert_given_2_24da37d4df30` ', @changes), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Run the query.
set @sql = if(@ok, concat('insert into `demo`.`delsert_given_2_24da37d4df30`', @query), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Add a row.
set @sql = if(@ok, 'insert into `demo`.`delsert_given_2_24da37d4df30` (`customer_id`, `day`, `status`, `cents`)
  values (1, ''2024-05-01'', ''shipped'', 100)', 'do 0');
prepare step from @sql; execute step; execute verify;

-- Add a row.
set @sql = if(@ok, 'insert into `demo`.`delsert_given_2_24da37d4df30` (`customer_id`, `day`, `status`, `cents`)
  values (1, ''2024-05-02'', ''returned'', 900)', 'do 0');
prepare step from @sql; execute step; execute verify;

-- An empty table. The union sheds NOT NULL and defaults.
set @query = '
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, (cast(sum(o.cents) as decimal(65, 0)) div 1) as spent_cents
from `demo`.`delsert_given_1_24da37d4df30` as c
join `demo`.`delsert_given_2_24da37d4df30` as o on o.customer_id = c.id
where o.status <> ''returned''
group by c.id
';
set @sql = if(@ok,
  concat('create /*M! or replace */ table `demo`.`delsert_actual_24da37d4df30` as with model as (', @query, ')
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Run the query.
set @sql = if(@ok, concat('insert into `demo`.`delsert_actual_24da37d4df30`', @query), 'do 0');
prepare step from @sql; execute step; execute verify;

-- An empty table. The union sheds NOT NULL and defaults.
set @query = '
select shape.* from (select 1 as one) as one left join (
select * from `demo`.`delsert_actual_24da37d4df30`
) as shape on false limit 0
';
set @sql = if(@ok,
  concat('create /*M! or replace */ table `demo`.`delsert_expected_24da37d4df30` as with model as (', @query, ')
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- A text arrives whole, however short the real column is.
set @changes = (
  select group_concat('modify `', replace(column_name, '`', '``'), if(needed > 1000, '` text(', '` varchar('),
    needed, ') collate ', collation_name)
  from (select distinct column_name, collation_name, character_maximum_length as size,
      case lower(column_name) when 'customer_id' then 1 when 'last_day' then 10 when 'orders' then 1
    when 'spent_cents' then 3 end as needed
    from information_schema.columns
    where table_schema = 'demo' and table_name = 'delsert_expected_24da37d4df30' and data_type = 'varchar') as texts
  where needed > size);
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`delsert_expected_24da37d4df30` ', @changes), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Run the query.
set @sql = if(@ok, concat('insert into `demo`.`delsert_expected_24da37d4df30`', @query), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Add a row.
set @sql = if(@ok,
  'insert into `demo`.`delsert_expected_24da37d4df30` (`customer_id`, `last_day`, `orders`, `spent_cents`)
  values (1, ''2024-05-01'', 1, 100)', 'do 0');
prepare step from @sql; execute step; execute verify;

-- Fail on each row that is missing or unexpected.
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed,
  concat(''unit test returns_do_not_count failed: '', group_concat(name separator '', '')) as message
from (
  select concat(case when sum(delsert_side) > 0 then ''unexpected'' else ''missing'' end, '' x'',
  cast(abs(sum(delsert_side)) as char), '' customer_id='',
  coalesce(cast(`customer_id` as char), ''NULL''), '' last_day='',
  coalesce(cast(`last_day` as char), ''NULL''), '' orders='',
  coalesce(cast(`orders` as char), ''NULL''), '' spent_cents='',
  coalesce(cast(`spent_cents` as char), ''NULL'')) as name
  from (select `customer_id`, `last_day`, `orders`, `spent_cents`, 1 as delsert_side
    from `demo`.`delsert_actual_24da37d4df30`
    union all select `customer_id`, `last_day`, `orders`, `spent_cents`, -1
    from `demo`.`delsert_expected_24da37d4df30`) as both_sides
  group by `customer_id`,
      cast(`customer_id` as binary),
    `last_day`,
      cast(`last_day` as binary),
    `orders`,
      cast(`orders` as binary),
    `spent_cents`,
      cast(`spent_cents` as binary)
  having sum(delsert_side) <> 0 order by 1 limit 20
) as offending having count(name) > 0
) as checked)', 'do 0');
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @code = 0; prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @ok = @ok and @rows >= 0, @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
execute verify;

-- Commit and clean up.
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step; set autocommit = 1;
drop table if exists `demo`.`delsert_given_1_24da37d4df30`, `demo`.`delsert_given_2_24da37d4df30`,
  `demo`.`delsert_actual_24da37d4df30`, `demo`.`delsert_expected_24da37d4df30`;
do release_lock('delsert_lock_24da37d4df30');
-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem,
  'customer_totals.returns_do_not_count failed; see the first error'), ',', ';'));
