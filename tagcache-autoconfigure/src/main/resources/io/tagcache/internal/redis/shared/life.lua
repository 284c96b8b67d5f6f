-- Extends a key to `extendedLife` if it has less than `life` milliseconds left. Returns the time that it now has left,
-- and whether it was extended.
local function keep(name, life, extendedLife)
  local left = call('PTTL', name)
  if left >= life then
    return left, false
  end
  call('PEXPIRE', name, extendedLife)
  return tonumber(extendedLife), true
end

-- Does that for a tag's set, and lets its version last as long. Returns the time that the set now has left.
local function keepTag(version, set, life, extendedLife)
  local left, extended = keep(set, life, extendedLife)
  if extended then
    keep(version, left, extendedLife)
  end
  return left
end
