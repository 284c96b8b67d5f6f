-- A tag's version key holds its token and then the id of its first entry; the others are in its set. Many tags have
-- only one entry, and a set would more than double what they cost. The version lives at least as long as the set.

-- For each tag whose set this script has added to: the set's remaining life, and then the members that are still to be
-- added in one SADD.
local joined = {}

-- The sets of the tags that this script has given a version, and those tags.
local newSets, newTags = {}, {}

finishers[#finishers + 1] = function()
  for tag, known in pairs(joined) do
    if known[2] then
      call('SADD', key('s', tag), unpack(known, 2))
    end
  end
  -- A new tag has no set, but an evicted one keeps its set until it is swept.
  if newSets[1] and call('EXISTS', unpack(newSets)) > 0 then
    for i, set in ipairs(newSets) do
      local left = call('PTTL', set)
      if left > 0 then
        keep(key('v', newTags[i]), left, left)
      end
    end
  end
end

-- Lists the entry in the set of a tag whose version is under `name`.
local function join(id, tag, name, life, extendedLife)
  local known = joined[tag]
  if known and known[1] >= life then
    known[#known + 1] = id
    return
  end
  local set = key('s', tag)
  call('SADD', set, id)
  local left = keepTag(name, set, life, extendedLife)
  if known then
    known[1] = left
  else
    joined[tag] = {left}
  end
end

-- Lists the entry under each tag, and gives `token` to those that have no version. Returns the tags' tokens, and whether
-- any is another. Their versions and sets must last `life` milliseconds more. Those that would not are given the longer
-- `extendedLife`, so that a busy tag seldom needs extending.
local function attach(id, ids, token, life, extendedLife)
  local tags, names, count, differ = {''}, {''}, 0, false
  for tag in gmatch(ids, ID) do
    count = count + 1
    tags[count], names[count] = tag, key('v', tag)
  end
  if count == 0 then
    return '', false
  end
  local tokens = call('MGET', unpack(names))
  life = tonumber(life)
  for i = 1, count do
    local version = tokens[i]
    if not version then
      call('SET', names[i], token .. id, 'PX', extendedLife)
      tokens[i], newSets[#newSets + 1], newTags[#newTags + 1] = token, key('s', tags[i]), tags[i]
    else
      tokens[i], differ = sub(version, 1, TOKEN), true
      if #version == TOKEN + #id and sub(version, TOKEN + 1) == id then
        keep(names[i], life, extendedLife)
      else
        join(id, tags[i], names[i], life, extendedLife)
      end
    end
  end
  return table.concat(tokens), differ
end
