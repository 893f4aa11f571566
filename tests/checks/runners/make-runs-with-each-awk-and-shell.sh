# Debian, macOS and Alpine each ship another awk and another sh. The Makefile does the same with each pair.
echo 'on-run-start: select 1' >>dbt_project.yml
model orders 'select 1 as id union all select 1'
model late "select id from {{ ref('orders') }}, not_yet"
echo 'models: [{name: orders, columns: [{name: id, data_tests: [not_null, unique: {config: {severity: warn}}]}]}]' \
  >models/schema.yml
delsert compile || exit 1

mkdir ../bin
made() { PATH="$PWD/../bin:$PATH" make -s -j2 -C target/postgres "$@" >../said 2>&1; }

for pair in mawk:dash original-awk:bash busybox:busybox; do
  echo "With $pair"
  ln -sf "$(command -v "${pair%:*}")" ../bin/awk || fail 'that awk is missing'
  ln -sf "$(command -v "${pair#*:}")" ../bin/sh || fail 'that shell is missing'
  sql 'drop table if exists not_yet cascade'

  made ordres && fail 'a wrong goal passed'
  says 'no node named ordres'

  made -k late && fail 'a failing goal passed'
  says '^3 succeeded, 1 failed, 0 skipped, 1 warned'

  sql 'create table not_yet as select 1 as n'
  made resume || fail "resume failed: $(cat ../said)"
  says '^4 succeeded, 0 failed, 0 skipped, 1 warned'
  expect 'select id from late' '1 1'
done
