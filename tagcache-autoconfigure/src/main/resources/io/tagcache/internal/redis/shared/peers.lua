-- The field `peers` of the control hash has a row for each node that may have writes to finish. Roster.Row describes it.
local ROW = 32

-- Returns all rows but the node's own, and then the three numbers of that one if it is there.
local function peer(node)
  local rows = call('HGET', CONTROL, 'peers') or ''
  for at = 1, #rows, ROW do
    if sub(rows, at, at + TOKEN - 1) == node then
      local currentUntil, due, passes = read('>i8i8i8', rows, at + TOKEN)
      return sub(rows, 1, at - 1) .. sub(rows, at + ROW), currentUntil, due, passes
    end
  end
  return rows
end

local function row(node, currentUntil, due, passes)
  return node .. pack('>i8i8i8', currentUntil, due, passes)
end
