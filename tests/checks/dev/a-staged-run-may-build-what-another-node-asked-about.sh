# A node asks whether a model exists that it does not wait for. That model may be built between the probe and the script.
. "$CHECK_DIR/stages.bash"
rm models/*.sql
exists() { echo "$table select {{ adapter.get_relation(target.database, 'public', '$1') is not none }} as found"; }
model a_first "$(exists nothing)"
model b_second "$(exists a_first)"
staged
run_make -j1
expect 'select found from a_first' f
expect 'select found from b_second' f
