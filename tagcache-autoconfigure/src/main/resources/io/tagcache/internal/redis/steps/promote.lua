-- Gives a young entry a header that has its versions, and its full life, if the key still holds that entry.
local function step(id, head, valueSize, life)
  local name = key('e', id)
  local entry = call('GET', name)
  if entry and sub(entry, 1, TOKEN) == sub(head, 1, TOKEN) and isYoung(entry) then
    call('SET', name, head .. sub(entry, #entry - valueSize + 1), 'PX', life)
  end
  return 0
end
