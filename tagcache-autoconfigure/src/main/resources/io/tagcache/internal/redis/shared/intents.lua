-- A node's intents are fields of the control hash, so they are lost only together with the epoch:
--
--   !<node>         the number of the node's latest link, and how many slots it has used
--   !<node><slot>   the tags of one intent
--
-- Some servers' Lua tells floats from integers and unpacks numbers as floats, which it would write as '500.0'.
local function slotField(node, slot)
  return '!' .. node .. string.format('%d', slot)
end

-- Returns the number of a node's latest link and how many slots it has used, or zeros if the node is not listed.
local function enrolment(node)
  local found = call('HGET', PREFIX .. 'control', '!' .. node)
  if not found then
    return 0, 0
  end
  local link, slots = read('>i8i8', found)
  return link, math.floor(slots)
end

local function enrol(node, link, slots)
  call('HSET', PREFIX .. 'control', '!' .. node, pack('>i8i8', link, slots))
end
