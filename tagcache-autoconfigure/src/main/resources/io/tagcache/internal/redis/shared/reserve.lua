-- Begins a fill in parts, and returns a token that lasts for `life` milliseconds or until the key is evicted.
local function reserve(id, life)
  local name, token = key('r', id), mint()
  if call('SET', name, token, 'NX', 'PX', life) then
    return token
  end
  call('PEXPIRE', name, life)
  return call('GET', name)
end
