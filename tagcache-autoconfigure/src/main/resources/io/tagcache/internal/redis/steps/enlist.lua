-- Adds entries that are stored already to a tag's set (see BusyTags), and returns the tag's token, if it has one.
local function step(tag, ids, life, extendedLife)
  local name, set, members = key('v', tag), key('s', tag), {}
  for id in gmatch(ids, ID) do
    members[#members + 1] = id
  end
  call('SADD', set, unpack(members))
  local left, extended = keep(set, tonumber(life), extendedLife)
  if extended then
    keep(name, left, extendedLife)
  end
  return 0, call('GETRANGE', name, '0', '7')
end
