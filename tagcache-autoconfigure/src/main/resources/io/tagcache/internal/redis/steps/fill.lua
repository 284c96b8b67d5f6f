-- Runs a whole fill in one step. No eviction can come between its parts, so the fence may go first. The entry is
-- attached to the tags in `attached`, whose versions belong at byte `offset`; it has those of its other tags already.
-- Returns the outcome, and those versions followed by the log's head.
local function step(id, tags, attached, offset, epoch, seq, exempt, replaces, entry, life, extendedLife, lock)
  local head = fence(tags, epoch, seq, exempt)
  if not head then
    unlock(id, lock)
    return FENCED
  end
  local tokens = attach(id, attached, life, extendedLife)
  local outcome = store(id, replaces, entry, life)
  if outcome ~= OCCUPIED and tokens ~= '' then
    -- Redis writes the versions into the entry, since joining them to it in Lua would copy and hash the whole value.
    call('SETRANGE', key('e', id), offset, tokens)
  end
  unlock(id, lock)
  return outcome, tokens .. head
end
