-- Returns an entry's size and its header.
local function step(id)
  local name = key('e', id)
  local start, whole = header(name)
  return whole and #whole or call('STRLEN', name), start
end
