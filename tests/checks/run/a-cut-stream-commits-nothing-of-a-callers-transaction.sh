# psql -1 commits wherever its input ends, even between two statements of one node.
model cut "{{ config(materialized='table', pre_hook='set statement_timeout = 50000',
  post_hook=['set statement_timeout = 60000', 'insert into {{ this }} values (2)']) }} select 1 as id"
build
sql "drop table cut"
delsert compile --stdout >../stream.sql 2>../said || fail "the compile failed"

first=$(grep -n '\[1/1\] model cut' ../stream.sql | cut -d: -f1)
ends=$(awk -v first="$first" 'NR > first && /:delsert_(try|send|commit|report|summarize)$/ { print NR }' ../stream.sql)
[ "$(echo "$ends" | wc -l)" -ge 8 ] || fail "the node is not several statements"
for end in $ends; do
  head -n "$end" ../stream.sql | psql -X -1 -f - >../said 2>&1
  expect "select $end, to_regclass('cut') is null" "$end|t"
done

psql -X -1 -f ../stream.sql >../said 2>&1 || fail "the whole stream failed: $(tail -n 3 ../said)"
expect "select count(*) from cut" 2

# Whole streams leave the transaction free to commit, whatever their hooks close.
model closing "{{ config(materialized='table', post_hook='close all') }} select 1 as id"
delsert compile --stdout -s closing >../closing.sql 2>../said || fail "the compile failed"
sql "drop table cut"
psql -X -1 -f ../stream.sql -f ../closing.sql -f ../stream.sql >../said 2>&1 || fail "$(tail -n 3 ../said)"
expect "select count(*) from cut, closing" 2

rm models/closing.sql
delsert compile --stdout --dry-run >../dry.sql 2>../said || fail "the compile failed"
psql -X -1 -c "create table own ()" -f ../dry.sql >../said 2>&1 || fail "$(tail -n 3 ../said)"
expect "select count(*) from own" 0
