local FIRST_LOOK, NO_VERSION = 2048, string.rep('\0', TOKEN)

-- Takes an entry's bytes, at least up to the end of its first version.
local function isYoung(start)
  return sub(start, FIXED + 1, FIXED + TOKEN) == NO_VERSION
end

-- Returns an entry without its value, which is shorter than FIXED if there is no entry, and the entry's length.
local function header(name)
  local start = call('GETRANGE', name, '0', FIRST_LOOK - 1)
  if #start < FIXED then
    return start, #start
  end
  local count, idsSize = read('>I4I4', start, 17)
  local size = FIXED + count * TOKEN + idsSize
  return size <= #start and sub(start, 1, size) or call('GETRANGE', name, '0', string.format('%d', size - 1)),
         #start < FIRST_LOOK and #start or call('STRLEN', name)
end
