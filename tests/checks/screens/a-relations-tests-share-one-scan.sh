# The view advances a sequence each time that it is read.
. "$CHECK_DIR/screens.bash"
sql "create sequence reads minvalue 0 start 0; select nextval('reads');
  create table base as select n as id, md5(n::text) as code, 'é' as kind, n % 2 as half from generate_series(1, 9) as n;
  create view orders as select * from base where (select nextval('reads')) > 0" >/dev/null
reads() { expect "select last_value from reads" "$1"; sql "select setval('reads', 0)" >/dev/null; }

tested orders "$(on unique id)" "$(on unique code)" "$(on not_null id)" "$(on accepted_values kind 'values: [é, $sql$]')" \
  "$(on holds id "rule: '< 5'" 'where: id < 3')" "$(on filled code)" "$(on distinct_rows 'half, code')" \
  "$(on not_null code '' 'severity: warn, warn_if: "> 3"')"
build
says '8 succeeded'
reads 1
build --show-failures 3
reads 1

# A test that fails is read again, and one that the server refuses does not spoil the scan.
printf '    - %s\n' "$(on unique half)" "$(on not_null missing)" >>models/sources.yml
try --keep-going && fail "the run succeeded"
says '8 succeeded, 2 failed' 'failures = 2' '"missing" does not exist'
reads 2

# An error in the scan leaves each test to its own script.
printf '    - %s\n' "$(on holds code "rule: '::int > 0'")" >>models/sources.yml
ends_as_alone
ended pass 8
ended error 2
