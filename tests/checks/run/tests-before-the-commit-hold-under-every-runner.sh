# However the scripts run, a test before the commit runs once, holds bad rows back, and has its line and its record.
sql "create table inbox as select 1 as id, 5 as amount; create sequence asked"
model m "{{ config(materialized='table', meta={'delsert': {'test_before_commit': true}}) }} select * from inbox"
model below "select * from {{ ref('m') }}"
echo "select * from {{ ref('m') }} where nextval('asked') < 0" >tests/counted.sql
echo 'models: [{name: m, columns: [{name: amount, data_tests: [not_null]}]}]' >models/tests.yml
delsert compile -q || exit 1
grep '"name":"counted"' target/postgres/manifest.json | grep -q '"passed_by":"model.shop.m"' || fail 'the manifest lacks passed_by'

strict='psql -X -v ON_ERROR_STOP=1'
piped() { delsert compile --stdout | psql -X; }
going_on() { delsert compile --stdout --keep-going | psql -X; }
by_file() { psql -X -f target/postgres/run.sql; }
made() { make -s -k -j2 -C target/postgres; }
plain() { delsert compile --stdout --plain | $strict; }
alone() { $strict -f target/postgres/models/m.sql; }
recorded() { # NAME ROW
  expect "select status, failures from public_delsert.runs where name = '$1' order by finished_at desc limit 1" "$2"
}

for runner in piped going_on by_file made plain alone; do
  sql "update inbox set amount = 5; alter sequence asked restart"
  $runner >../said 2>&1 || fail "$runner failed: $(tail -n 3 ../said)"
  expect "select last_value, is_called from asked" '1|t'
  case $runner in plain | alone) ;; *)
    says 'pass +counted' '4 succeeded, 0 failed, 0 skipped'; recorded not_null_m_amount 'pass|0'
  esac

  sql 'update inbox set amount = null'
  $runner >../said 2>&1 && fail "$runner exited 0"
  says '^test not_null_m_amount: failures = 1$'; expect 'table m' '1|5'
  case $runner in plain | alone) ;; *)
    says 'fail +not_null_m_amount' '0 succeeded, 2 failed, 2 skipped'
    recorded m 'error|'; recorded not_null_m_amount 'fail|1'; recorded counted 'skipped|'
  esac
done

# The test's own file is still the test.
sql 'update m set amount = null'
$strict -f target/postgres/models/tests.yml/not_null_m_amount.sql >../said 2>&1 && fail 'the lone test passed'
says 'failures = 1'

# A review sees the setting, but neither a test in its model nor the line of a test.
delsert snapshot -q || exit 1
sed -i '1i # A comment.' models/tests.yml; echo 'and true' >>tests/counted.sql
[ "$(delsert ls -q -s state:modified --output name)" = counted ] || fail "modified: $(delsert ls -q -s state:modified)"
sed -i 's/: true/: false/' models/m.sql
delsert diff >../said 2>&1
says 'test_before_commit: true -> false'
