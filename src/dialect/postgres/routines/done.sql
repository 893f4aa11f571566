
-- Records the success of a script that runs alone. `node` is its package, a dot and its name. Where hooks follow the
-- commit, the step `built` keeps the figures in the session, and the step `ended` records them.
create or replace procedure @runtime@.done(
  node text, kind text = 'model', keep_days int = 30, profile_role text = null, step text = 'both')
language plpgsql as $routine$
declare
  figures text[];
begin
  -- A stream or a Makefile records its nodes itself.
  if current_setting('delsert.runner', true) = 'on' then
    return;
  end if;

  figures := array[node, coalesce(nullif(current_setting('delsert.id', true), ''), gen_random_uuid()::text),
                   extract(epoch from now())::text,
                   current_setting('delsert.deleted', true), current_setting('delsert.inserted', true)];

  -- The caller's transaction may hold another script.
  perform set_config('delsert.deleted', '', true), set_config('delsert.inserted', '', true),
          set_config('delsert.id', '', true);

  if step = 'built' then
    perform set_config('delsert.figures', figures::text, false);
    return;
  elsif step = 'ended' then
    figures := nullif(current_setting('delsert.figures', true), '');
    perform set_config('delsert.figures', '', false);
  end if;

  if figures[1] = node then
    perform @runtime@.record_run(figures[2], kind || '.' || node, substr(node, strpos(node, '.') + 1), 'success',
      to_timestamp(figures[3]::float8), figures[4], figures[5], null, null, keep_days, profile_role);
  end if;
end $routine$;
