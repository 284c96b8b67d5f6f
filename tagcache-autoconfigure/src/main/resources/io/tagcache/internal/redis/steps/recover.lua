-- Works on the intents of a node that is gone, unless its row no longer has this `due` time. A step that returns a
-- positive number is to be repeated, with that number as `from`.
--
-- READ returns the tags of some slots. FINISH ends a pass, and makes the next one due after `pause` milliseconds. With
-- no pause it removes the node's slots and then its row.
local READ, PAGE, MOST_BYTES = 'read', 500, 262144

local function step(node, server, lease, action, gone, due, from, pause)
  load(node, server, lease)
  local others, currentUntil, listedDue, passes = peer(gone)
  if listedDue ~= tonumber(due) then
    return 0
  end
  local link, slots = enrolment(gone)
  if action == READ then
    local slot, found, size = tonumber(from), {}, 0
    local last = math.min(slots, slot + PAGE)
    while slot < last and size < MOST_BYTES do
      local tags = call('HGET', CONTROL, slotField(gone, slot))
      if tags then
        found[#found + 1], size = tags, size + #tags
      end
      slot = slot + 1
    end
    return slot < slots and slot or 0, table.concat(found, '}')
  elseif pause ~= '0' then
    call('HSET', CONTROL, 'peers', others .. row(gone, currentUntil, now + pause, passes + 1))
    return 0
  end
  local left, fields = math.max(0, slots - PAGE), {'!' .. gone}
  for slot = left, slots - 1 do
    fields[#fields + 1] = slotField(gone, slot)
  end
  call('HDEL', CONTROL, unpack(fields))
  if left > 0 then
    enrol(gone, link, left)
  else
    call('HSET', CONTROL, 'peers', others)
  end
  return left
end
