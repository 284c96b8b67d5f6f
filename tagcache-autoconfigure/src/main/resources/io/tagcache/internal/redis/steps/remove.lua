-- Deletes the entry that has this token, unless it was seen `young` and has been promoted since.
local function step(id, token, young)
  local name = key('e', id)
  local start = call('GETRANGE', name, '0', FIXED + TOKEN - 1)
  return sub(start, 1, TOKEN) == token and (young == '0' or isYoung(start)) and call('UNLINK', name) or 0
end
