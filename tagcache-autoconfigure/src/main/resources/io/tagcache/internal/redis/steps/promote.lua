-- Gives a young entry its full life, and a header of the same size that has its versions, if the key still holds that entry.
local function step(id, head, life)
  local name = key('e', id)
  if call('GETRANGE', name, '0', '7') == sub(head, 1, TOKEN) then
    call('SETRANGE', name, '0', head)
    call('PEXPIRE', name, life)
  end
  return 0
end
