-- Stores an entry unless the key holds one whose token is not `replaces`, and releases the load lock. Returns the token of
-- an entry that is in the way. A put wants to know of a load under way, whose node may serve a value that is still to be filled.
local STORED, REPLACED, OCCUPIED = 0, 1, 2

local function step(id, replaces, entry, life, lock, isPut)
  unlock(id, lock)
  local name = key('e', id)
  local token = call('GETRANGE', name, '0', '7')
  if token ~= '' and token ~= replaces then
    return OCCUPIED, token
  end
  call('SET', name, entry, 'PX', life)
  return (token ~= '' or isPut == '1' and call('EXISTS', key('l', id)) == 1) and REPLACED or STORED
end
