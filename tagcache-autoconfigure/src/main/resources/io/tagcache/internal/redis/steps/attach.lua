-- Lists entries under a tag, and returns the tag's version, which it makes if there is none. Each id follows its length.
--
-- The version's key also names the tag's first entry, and the others are in its set. Many tags have only one entry, and a
-- set would more than double what they cost.

-- A key with less than `life` milliseconds left is given the longer `extendedLife`, so that it seldom needs extending.
local function keep(name, life, extendedLife)
  if call('PTTL', name) < tonumber(life) then
    call('PEXPIRE', name, extendedLife)
  end
end

local function step(tag, count, ids, life, extendedLife)
  local name, members = key('v', tag), {read('>' .. string.rep('I4c0', count), ids)}
  local version = mint() .. members[1]
  if not call('SET', name, version, 'NX', 'PX', extendedLife) then
    version = call('GET', name)
    keep(name, life, extendedLife)
  end
  local from = sub(version, TOKEN + 1) == members[1] and 2 or 1
  if from <= tonumber(count) then
    call('SADD', key('s', tag), unpack(members, from, count))
    keep(key('s', tag), life, extendedLife)
  end
  return 0, sub(version, 1, TOKEN)
end
