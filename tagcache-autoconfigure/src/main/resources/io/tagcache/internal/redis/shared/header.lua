-- Returns where an entry's tag ids begin and where its value does, and the number of its tags.
local function layout(entry)
  local count, size = read('>I4I4', entry, 17)
  return FIXED + count * TOKEN, FIXED + count * TOKEN + size, count
end

local FIRST_LOOK = 2048

-- Returns an entry without its value, which is shorter than FIXED if there is no entry. A small entry is read whole, and
-- is then the second result.
local function header(name)
  local start = call('GETRANGE', name, '0', FIRST_LOOK - 1)
  if #start < FIXED then
    return start
  end
  local _, size = layout(start)
  return size <= #start and sub(start, 1, size) or call('GETRANGE', name, '0', size - 1), #start < FIRST_LOOK and start
end
