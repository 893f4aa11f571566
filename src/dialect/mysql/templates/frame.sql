The start and the end of a script, and the ways to run a step.

--- begin
set names utf8mb4{{collate}}, group_concat_max_len = 1 << 30,
  sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- After a failure each step is `do 0`, even under --force.
prepare verify from 'set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null';
set @ok = row_count() >= 0,
  @problem = if(@@sql_mode like '%NO_BACKSLASH%', 'delsert needs backslash escapes in sql_mode', null);
execute verify

--- patience
-- Waiting DDL blocks readers, so keep it short. MariaDB retries.
set @mariadb = version() like '%MariaDB%', @wait = @@lock_wait_timeout;
set @retried = if(@mariadb, 'begin not atomic set lock_wait_timeout = 1; tries: for try in 1 .. 300 do begin
  declare exit handler for 1205 if try = 300 or sleep(1) then resignal; end if; ?
  ; leave tries; end; end for; end', '?')

--- own_run
set @delsert_own_run = concat(date_format(utc_timestamp(6), '%Y-%m-%d %H:%i:%s.%f '), uuid())

--- lock

-- Wait for other runs, and clear leftovers.
set session transaction isolation level read committed;
set @ok = @ok and get_lock({{lock}}, 31536000)

--- inspect
select max(table_type <> 'VIEW') <=> 1, count(*), max(engine) into @later, @exists, @engine
from information_schema.tables where {{is_target}}

--- step
prepare step from @sql; execute step; execute verify

--- unverified_step
prepare step from @sql; execute step

--- ddl
set @sql = replace(@retried, '?', @sql), lock_wait_timeout = 3;
prepare step from @sql; execute step; execute verify; set lock_wait_timeout = @wait

--- reading_step
prepare step from @sql; execute step; set @ok = @ok and @@error_count = 0, @sql = null

--- strict
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @code = 0; prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @ok = @ok and @rows >= 0, @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
execute verify

--- verdict
-- The first digit is 1 for a failure, and 0 for a warning.
set @problem = if(left(@verdict, 1) <=> '1', substr(@verdict, 2), @problem);
execute verify;
select substr(@verdict, 2) as warning from dual where left(@verdict, 1) = '0'

--- end

-- Commit and clean up.
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step; set autocommit = 1

--- count_changed
set @ok = @ok and row_count() >= 0,
  @delsert_{{counter}} = if({{applies}},
    ifnull(@delsert_{{counter}}, 0) + row_count(), @delsert_{{counter}})

--- count_rows
set @delsert_inserted = (select count(*) from {{rows}})

--- note_failure
execute delsert_judge

--- record_failure
execute delsert_settle; execute delsert_record
