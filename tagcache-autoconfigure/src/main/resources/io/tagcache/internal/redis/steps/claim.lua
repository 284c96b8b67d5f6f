-- Returns the entry, unless it is invalid or has the `rejected` token. Otherwise tries to take the load lock, and
-- returns the token of the unusable entry, if any. The log says whether an entry is valid, since the keys of its
-- versions cannot be declared before it has been read. The caller must check the versions of an UNCHECKED entry.
--
-- Where there are shards, the fill will be in parts. The lock then comes with a reservation for it, which lasts for
-- `reserved` milliseconds and is returned in front of the token.
local MISSING, VALID, UNCHECKED, LOCKED, RESERVED, MOST_TAGS = 0, 1, 2, 3, 4, 500

local function step(id, epoch, rejected, lock, expiry, reserved)
  local name = key('e', id)
  local start, whole = header(name)
  local token = sub(start, 1, TOKEN)
  if token ~= rejected and #start >= FIXED and sub(start, 9, 16) == epoch then
    local ids, value, count = layout(start)
    local valid
    if SINGLE_SERVER and count <= MOST_TAGS then
      valid = fence(sub(start, ids + 1, value), epoch, string.format('%d', (read('>i8', start, 53))), '')
    end
    if valid ~= false then
      return valid and VALID or UNCHECKED, whole or call('GET', name)
    end
  end
  if lock == '' then
    return MISSING, token
  elseif not call('SET', key('l', id), lock, 'NX', 'PX', expiry) then
    return LOCKED, token
  elseif SINGLE_SERVER then
    return MISSING, token
  end
  return RESERVED, reserve(id, reserved) .. token
end
