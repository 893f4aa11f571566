# Random tests on random tables, views and constraints. The seed is fixed.
# needs_postgres: {icu: true}
. "$CHECK_DIR/screens.bash"
RANDOM=22
pick() { shift $((RANDOM % $#)); picked=$1; }

sql "create collation any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
declare -A values=(
  [i]="1 2 3 4 5 6 7 -1 null" [n]="1.0 1.00 2 2.5 3 0 'NaN' null" [t]="'a' 'A' 'b' 'c' 'd' '' '7' null"
  [c]="'a' 'A' 'b' 'B' 'c' 'd' null" [f]="0 '-0' 1 2 3 'NaN' null"
)
for table in t{1..12}; do
  rows=
  for _ in $(seq $((1 + RANDOM % 4))); do
    row=
    for column in i n t c f; do pick ${values[$column]}; row+=,$picked; done
    rows+=",(${row#,})"
  done
  echo "create table $table (i int, n numeric, t varchar, c text collate any_case, f float, j json default '1');"
  echo "insert into $table values ${rows#,}; create view ${table}_view as select * from $table;"

  # The server refuses those that the rows break.
  for _ in 1 2 3; do
    pick i n t c f
    pick "alter table $table alter $picked set not null" "create unique index on $table ($picked)"
    echo "$picked;"
  done

  tests=()
  for number in {1..16}; do
    pick i n t c f; column=$picked
    pick '' '' '' '' '' 'where: i > 2' "where: \"t <> 'a' or f = 1\"" 'severity: warn' 'error_if: ">1"' 'limit: 1' \
      'warn_if: "= 0"' 'fail_calc: "sum(1)"'
    config=$picked
    pick "not_null|$column" "not_null|$column" "unique|$column" "unique|$column" "distinct_rows|$column, i" \
      "distinct_rows|$column" "accepted_values|t|values: [a, b, c]" "accepted_values|i|values: [1, 2, 3], quote: false" \
      "holds|i|rule: '> 0'" "holds|n|rule: '<= 2 or i is null'" 'filled|t' 'unique|lower(t)' 'unique|j' 'not_null|j'
    IFS='|' read -r test column arguments <<<"$picked"
    tests+=("{$test: {name: ${table}_$number, arguments: {column_name: \"$column\", $arguments}, config: {$config}}}")
  done
  pick "$table" "$table" "${table}_view"
  tested "$picked" "${tests[@]}"
done >../tables.sql
psql -Xq -f ../tables.sql 2>/dev/null

ends_as_alone
for status in pass fail warn error; do grep -q " $status" ../alone || fail "no test ended as $status"; done
