# A schema whose name begins with that of ours may be another target's, and so may ours be in its snapshots.
. "$CHECK_DIR/project.bash"
record() { build --schema "$1"; delsert snapshot -q --schema "$1"; find sql-snapshots -type f -exec sed -i '/^-- target:/d' {} +; }
refuses() { try_migrate --allow-drops --schema "$1" && fail "it changed the tables of another target"; says 'another target'; }

record analytics_dev
refuses analytics
model extra "{{ config(schema='dev') }} select 1 as id"
rm models/report.sql
refuses analytics
expect 'select count(*) from analytics_dev.report' 2

record analytics
refuses analytics_dev

rm models/extra.sql
migrate --allow-drops --schema analytics
expect "select to_regclass('analytics_dev.extra') is null" t
