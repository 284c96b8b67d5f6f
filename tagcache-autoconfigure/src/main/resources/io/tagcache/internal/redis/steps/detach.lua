-- Takes entries off a tag's list. If they are listed as `gone`, one that has been filled again meanwhile stays. The
-- tag's version is deleted with its last member, unless this is the tag being `swept`: its version is newer than the
-- eviction, and a promotion that is under way may need it.
local function step(tag, ids, gone, swept)
  local name, set, members = key('v', tag), key('s', tag), {}
  local version = call('GET', name) or ''
  local first, hadFirst = sub(version, TOKEN + 1), false
  for id in gmatch(ids, ID) do
    if not (SINGLE_SERVER and gone == '1' and call('EXISTS', key('e', id)) == 1) then
      members[#members + 1], hadFirst = id, hadFirst or id == first
    end
  end
  local removed = members[1] and call('SREM', set, unpack(members)) > 0
  if swept == '0' and (hadFirst or removed and first == '') and call('EXISTS', set) == 0 then
    call('DEL', name)
  elseif hadFirst then
    call('SET', name, sub(version, 1, TOKEN), 'KEEPTTL')
  end
  return 0
end
