-- Adds entries that are stored already to a tag's set (see BusyTags), and makes the set and the tag's version outlast
-- them. Returns the tag's token, if it has one. Each id follows its length, which is quicker to split than a joined list.
local function step(tag, count, ids, life, extendedLife)
  local name, set = key('v', tag), key('s', tag)
  call('SADD', set, unpack({read('>' .. string.rep('I4c0', count), ids)}, 1, count))
  keepTag(name, set, tonumber(life), extendedLife)
  return 0, call('GETRANGE', name, '0', '7')
end
