# The position that the server gives is the line in the model's file, and a driver shows the node's name too.
long=models/a/folder/that/is/deep/enough/to/fill/the/first/line
mkdir -p $long
for materialized in view table incremental; do
  printf '%s\n' '{{ config(' "  materialized='$materialized'" ') }}' '' 'select 1 as id,' '  nowhere()' >$long/typo.sql
  for linking in '' --standalone; do
    try $linking && fail 'the run passed'
    says "$long/typo\.sql" 'LINE 6: +nowhere'
  done
done

echo "{{ config(materialized='table') }} select left(current_query(), 80) as seen" >$long/typo.sql
build
delsert compile && psql -X -c "$(cat target/postgres/$long/typo.sql)" || fail 'the script failed'
expect "select seen like '--%typo%' from typo" t
