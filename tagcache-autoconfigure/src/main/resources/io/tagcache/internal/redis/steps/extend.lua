-- Follows the SADD of entries that are stored already (see BusyTags). It makes the tag's set and version outlast them,
-- and returns the tag's token, if it has one.
local function step(tag, life, extendedLife)
  local name = key('v', tag)
  keepTag(name, key('s', tag), tonumber(life), extendedLife)
  return 0, call('GETRANGE', name, '0', '7')
end
