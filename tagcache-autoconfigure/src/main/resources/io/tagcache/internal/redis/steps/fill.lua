-- Runs a whole fill in one step. No eviction can come between its parts, so the fence may go first. The entry is
-- attached to the tags in `attached`, whose versions belong at byte `offset`; it has those of its other tags already.
-- Returns the outcome, and those versions followed by the log's head.
--
-- A tag with no version is given the entry's own token, which the caller has put in those places. If this step were run
-- again after the tag's eviction, the fence would keep it from bringing that version back.
local function step(id, tags, attached, offset, epoch, seq, exempt, replaces, entry, life, extendedLife, lock)
  unlock(id, lock)
  local head = fence(tags, epoch, seq, exempt)
  if not head then
    return FENCED
  end
  local tokens, differ = attach(id, attached, sub(entry, 1, TOKEN), life, extendedLife)
  local outcome = store(id, replaces, entry, life)
  if differ and outcome ~= OCCUPIED then
    -- Redis writes the versions into the entry, since joining them to it in Lua would copy and hash the whole value.
    call('SETRANGE', key('e', id), offset, tokens)
  end
  return outcome, tokens .. head
end
