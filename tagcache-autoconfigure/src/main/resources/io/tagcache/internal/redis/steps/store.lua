-- Stores the entry of a fill in parts, if the reservation still stands. An eviction of the key removes it.
local function step(id, reservation, replaces, entry, life, lock)
  local outcome = FENCED
  if call('GET', key('r', id)) == reservation then
    outcome = store(id, replaces, entry, life)
  end
  unlock(id, lock)
  return outcome
end
