-- These make each node's line. A script leaves its counts and its test's verdict in variables.
set @delsert_succeeded = 0, @delsert_failed = 0, @delsert_warned = 0;
prepare delsert_start from 'set @delsert_started = utc_timestamp(6), @delsert_deleted = null, @delsert_inserted = null,
  @delsert_failure = null, @delsert_is_over = false, @ok = true, @problem = null, @verdict = null';
-- Under --force a node goes on after a failure, so the first one is kept.
prepare delsert_judge from 'set @delsert_failure = ifnull(cast(@delsert_failure as char),
  if(@ok, null, ifnull(cast(@problem as char), ''see the first error'')))';
prepare delsert_settle from 'select status, message, if(status = ''pass'', 0, counted)
  into @delsert_status, @delsert_message, @delsert_failures
  from (select message, counted, case when @delsert_is_skipped then ''skipped''
      when @delsert_failure is not null then if(counted is null, ''error'', ''fail'')
      when not is_test then ''success''
      when message is null then ''pass'' else ''warn'' end as status
    from (select is_test, message, case when is_test and message like ''unit test % failed: %'' then ''1''
        when is_test and locate(opening, message) = 1
          then nullif(regexp_substr(substr(message, char_length(opening) + 1), ''^-?[0-9]{1,18}''), '''') end as counted
      from (select @delsert_id like ''test.%'' or @delsert_id like ''unit_test.%'' as is_test,
        concat(''test '', cast(@delsert_name as char), '': failures = '') as opening,
        ifnull(cast(@delsert_failure as char), substr(cast(@verdict as char), 2)) as message) as said) as counts
  ) as node';
prepare delsert_tally from 'set @delsert_is_over = true,
  @delsert_succeeded = @delsert_succeeded + (@delsert_status in (''success'', ''pass'')),
  @delsert_failed = @delsert_failed + (@delsert_status in (''error'', ''fail'')),
  @delsert_warned = @delsert_warned + (@delsert_status = ''warn'')';
prepare delsert_line from 'select concat(rpad(cast(@delsert_status as char), 8, '' ''), cast(@delsert_name as char),
  if(@delsert_is_skipped, '''', concat('' ... '', concat_ws('', '',
    if(@delsert_failure is null,
      concat(cast(@delsert_inserted as signed), if(@delsert_inserted = 1, '' row'', '' rows''),
      ifnull(concat('' inserted, '', cast(@delsert_deleted as signed), '' deleted''), '''')), null),
    concat(nullif(cast(@delsert_failures as signed), 0), if(@delsert_failures = 1, '' failure'', '' failures'')),
    concat(round(timestampdiff(microsecond, @delsert_started, utc_timestamp(6)) / 1000000, 2), '' s''))))) as ` `';
