# Neither data in an error nor a test's name passes for a count, and no count is cut to its first digits.
echo "select 'x: failures = 3'::int" >tests/quoting.sql
echo "select 1 union all select 2" >"tests/odd: failures = 7 name.sql"
echo "{{ config(fail_calc='max(n)') }} select 0.5 as n" >tests/half.sql
echo "{{ config(fail_calc='max(n)') }} select 4.00 as n" >tests/whole.sql
echo "{{ config(fail_calc='max(n)') }} select 1e20::float as n" >tests/huge.sql
echo "{{ config(fail_calc='max(n)') }} select null::int as n" >tests/nothing.sql
echo "{{ config(fail_calc='max(n)', severity='warn') }} select 'NaN'::float as n" >tests/nan.sql
model one "select 1 as id"

try --keep-going && fail "the run succeeded"
says "1 succeeded, 6 failed, 0 skipped, 1 warned"
expect "select left(name, 3), status, failures from public_delsert.runs where resource_type = 'test' order by name" \
  "hal|fail| hug|fail| nan|warn| not|error| odd|fail|2 quo|error| who|fail|4"
