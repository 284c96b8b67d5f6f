-- Returns an entry's size and its header.
local function step(id)
  local start, size = header(key('e', id))
  return size, start
end
