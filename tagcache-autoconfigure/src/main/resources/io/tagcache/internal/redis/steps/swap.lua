-- Replaces the value of the entry that has the expected token. A young entry must be promoted first, or the announcement
-- of the change would end it.
local REPLACED, OCCUPIED, YOUNG = 1, 2, 3

local function step(id, expected, token, value)
  local name = key('e', id)
  local old = header(name)
  if sub(old, 1, TOKEN) ~= expected then
    return OCCUPIED
  elseif isYoung(old) then
    return YOUNG
  end
  call('SET', name, token .. sub(old, TOKEN + 1) .. value, 'KEEPTTL')
  return REPLACED
end
