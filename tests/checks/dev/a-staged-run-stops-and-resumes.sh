# A failure in any round holds back what is below it, says why, and can be resumed.
. "$CHECK_DIR/stages.bash"
sql "create table inbox as select 'red' as colour"

# A plain compile names the way, and a mistake that no probe can mend stops the first compile.
! try || fail 'it compiled without a probe'
says 'help: run `delsert compile --staged && make -C target/postgres`'
model below "select {{ misspelt() }} from {{ ref('wider') }}"
! delsert compile --staged >../said 2>&1 || fail 'the mistake was passed over'
says 'models/below.sql:1'; lacks wide.sql
rm models/below.sql
for flags in --stdout --dry-run '--catalog x.json'; do
  ! delsert compile --staged $flags >../said 2>&1 || fail "$flags was taken"
  says "${flags% *}" --staged
done

# A question that has no answer fails its own node.
model stuck "$(pivot missing colours)"
model under "select * from {{ ref('stuck') }}"
staged; make_fails -k
says 'models/stuck.sql:2' 'column "missing" does not exist' 'no progress' 'skipped under' '4 succeeded, 1 failed, 1 skipped'
expect 'select red_ish from wider' red_ish_ish
expect "select status from public_delsert.runs where name in ('stuck', 'under') order by name" 'error skipped'

# An edit is noticed. After a new compile, resume runs only what is left.
model stuck "$(pivot colour colours)"
make_fails resume; says 'the project has changed'
staged; run_make resume; says '6 succeeded'; lacks 'success wide'
expect 'select red from under' red_ish; expect 'select count(*) from ticks' 1
expect 'select count(distinct invocation_id) from public_delsert.runs' 1

# What is below a changed script asks again.
model colours "$table select * from inbox union all select 'green'"
staged; run_make resume; expect 'select green from wide' green_ish; expect 'select count(*) from ticks' 1

# Without -k no round follows a failure. With --keep-going they do, and the last hook has its own.
model broken "$table select 1 / 0 as id"
echo "on-run-end: \"{% if execute %}{% for row in run_query('select colour from inbox') %}
  create table ended_{{ row[0] }} (){% endfor %}{% endif %}\"" >>dbt_project.yml
staged; make_fails; lacks 'success wide'
staged --keep-going; make_fails; says 'success wider' '7 succeeded, 1 failed'
[ "$(grep -c 'division by zero' ../said)" = 1 ] || fail 'the failed node ran again'
expect 'select count(*) from ended_red' 0
rm models/broken.sql; sed -i '/on-run-end/,$d' dbt_project.yml

# So is an edit between two rounds, a variable that make lacks, and a client that prints no answer.
staged; make_fails CLIENT="sh -c 'echo >>$PWD/models/wider.sql; exec psql -X'"
says 'the project has changed'; lacks 'success wide'
model greeting "select '{{ env_var('GREETING', 'none') }}' as word"
GREETING=hello staged; make_fails; says 'variable GREETING has changed'
staged; make_fails CLIENT="sh -c 'psql -X >/dev/null'"; says "did not print the probe's answer"

# A model keeps its tests before the commit, unless one of those needs a probe.
echo "select * from {{ ref('wide') }} where red = 'red_ish'" >tests/no_red.sql
staged --test-before-commit; make_fails -k; says 'fail +no_red' 'skipped wider'
pivot colour colours | sed 's/{{ config[^}]*}}//' >tests/no_red.sql
! delsert compile --staged --test-before-commit >../said 2>&1 || fail 'a test was left out of its gate'
says 'the test `no_red` needs a probe'
