-- Returns the tags in the slots of all listed nodes, or TOO_MANY. It takes one argument, which it does not use.
local DONE, TOO_MANY, ROW, MOST_SLOTS, MOST_BYTES = 0, 1, 32, 2000, 262144

local function step()
  local rows, found, slotsRead, size = call('HGET', PREFIX .. 'control', 'peers') or '', {}, 0, 0
  for at = 1, #rows, ROW do
    local node = sub(rows, at, at + TOKEN - 1)
    local _, slots = enrolment(node)
    for slot = 0, slots - 1 do
      local tags = call('HGET', PREFIX .. 'control', slotField(node, slot))
      if tags then
        found[#found + 1], size = tags, size + #tags
      end
      slotsRead = slotsRead + 1
      if slotsRead > MOST_SLOTS or size > MOST_BYTES then
        return TOO_MANY
      end
    end
  end
  return DONE, table.concat(found, '}')
end
