# A seed's column and a snapshot's own are renamed, and a table moves, with all their values.
. "$CHECK_DIR/project.bash"
build; sed -i s/100/101/ seeds/raw.csv; build; delsert snapshot -q

sed -i "s/'all'/'all', snapshot_meta_column_names={'dbt_valid_to': 'ends'}/" snapshots/history.sql
delsert diff >../said
says 'next run fails, since .ends. is still .dbt_valid_to.' 'delsert migrate'; lacks NULL.there NULL.in.new

sed -i s/note/memo/ seeds/raw.csv models/sales.sql snapshots/history.sql
sed -i "s/'id'/'id', schema='marts', alias='sold'/" models/sales.sql
migrate --allow-drops; migrate --allow-drops
expect 'select memo from public_marts.sold order by id' 'a b'
build
expect 'select net, memo, ends is null from kept.history order by net' '100|a|f 101|a|t 200|b|t'
