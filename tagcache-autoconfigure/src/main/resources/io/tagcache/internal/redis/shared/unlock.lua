-- The load locks that this script is to release, and their holders' tokens.
local locks, holders = {}, {}

finishers[#finishers + 1] = function()
  if locks[1] then
    local held = {}
    for i, holder in ipairs(call('MGET', unpack(locks))) do
      if holder == holders[i] then
        held[#held + 1] = locks[i]
      end
    end
    if held[1] then
      call('DEL', unpack(held))
    end
  end
end

local function unlock(id, lock)
  if lock ~= '' then
    locks[#locks + 1], holders[#holders + 1] = key('l', id), lock
  end
end
