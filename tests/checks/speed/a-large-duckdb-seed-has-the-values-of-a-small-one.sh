# A large seed is written as one string, and a small one as VALUES. Both give the same rows, in the file's order.
echo 'shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}' >profiles.yml
cat >>dbt_project.yml <<'YAML'
seeds:
  +column_types: {price: 'decimal(9,2)', tags: 'varchar[]', bytes: blob, mood: "enum('a|b', 'c')"}
  shop: {kept: {+full_refresh: false}}
YAML
repeated() { cat $(yes "$1" | head -n 1500); }
header=n,big,ratio,day,moment,flag,price,tags,bytes,mood,words
{
  echo '1,9007199254740993,0.1,2024-02-29,2024-01-01T01:30:00+02:00,TRUE,1.005,"[a, b]",\x00%41,a|b,it'"'"'s 100% |%7C+'
  echo '2,"1,250",-0.0,,,false,,[],,c,"two'$'\r\n''.lines;'$'\n''go"'
  echo '3,,1e-3,null,2024-01-01 00:00:00,,7,,,, é😀\n$$ -- /* '$'\t'
  echo '4,-1,.5,,,,,,,,'$'\xcc\x81'
  echo '5,1,0.86416758116804038,,,,,,,,'
} >../rows
{ echo $header; cat ../rows; } >seeds/small.csv
{ echo $header; repeated ../rows; } | tee seeds/kept.csv >seeds/large.csv
{ echo only; seq 1000; echo null; } >seeds/narrow.csv

ask() { duckdb -list -noheader shop.duckdb "$1"; }
rows() { ask "select encode(t::varchar) from $1 as t"; }
delsert compile --stdout >../script || fail 'the compile failed'
grep -q '^|4|' ../script || fail 'no seed is written as lines'
for _ in first second; do
  duckdb -cmd "set default_collation = 'noaccent'" shop.duckdb <../script >../said 2>&1 || fail "$(tail -n 3 ../said)"
done

rows small >../small
[ "$(wc -l <../small)" = 5 ] || fail 'the small seed lacks rows'
[ "$(ask "select ratio = '0.86416758116804038'::double from small where n = 5")" = true ] || fail 'a fraction is misrounded'
for table in large kept; do
  repeated ../small | cmp - <(rows $table) || fail "$table has other rows"
done
[ "$(ask 'select count(*), count("only") from narrow')" = '1001|1000' ] || fail 'a row of NULL is lost'

# A value that does not fit fails the load, and the table stays.
echo '6,,,,,,,,,no mood,' >>seeds/large.csv
! delsert compile --stdout -s large | duckdb shop.duckdb >../said 2>&1 || fail 'a bad value was loaded'
[ "$(ask 'select count(*) from large')" = 7500 ] || fail 'the failed load changed the table'
