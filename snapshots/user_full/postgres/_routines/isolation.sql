-- delsert snapshot 1
-- node: "routine.delsert.isolation"

-- A run that waited for the lock must see what the run before it committed.
if current_setting('transaction_isolation') <> 'read committed' then
  commit;
  set transaction isolation level read committed;
end if;

