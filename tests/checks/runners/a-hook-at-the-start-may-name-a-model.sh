# An on-run-start hook with a ref runs before that model. So the model's run does not take back that the hook is done.
cat >>dbt_project.yml <<'END'
on-run-start: insert into begun values ('{{ ref("orders").identifier }}')
END
model orders 'select 1 as id'
sql 'create table begun (name text)'
made() { make -s -C target/postgres "$@" >../said 2>&1; }

for flags in '' --staged; do
  sql 'delete from begun'
  delsert compile $flags && made || fail "the run failed: $(cat ../said)"
  says '^2 succeeded, 0 failed, 0 skipped$'
  made resume || fail 'resume failed'
  expect 'select name from begun' orders
done
