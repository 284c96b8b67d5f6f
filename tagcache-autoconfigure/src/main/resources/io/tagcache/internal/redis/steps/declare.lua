-- Adds names to the field `declared` of the control hash, which goes only with the epoch, and returns all its names.
local function step(node, server, lease, names)
  load(node, server, lease)
  if names == '' and now < state.quiet then
    -- Nodes of the last epoch may still serve entries, and what they declared is lost.
    return 1, ''
  end
  local all, seen = {}, {}
  for name in gmatch((call('HGET', CONTROL, 'declared') or '') .. '}' .. names, ID) do
    if not seen[name] then
      all[#all + 1], seen[name] = name, true
    end
  end
  local joined = table.concat(all, '}')
  if names ~= '' then
    call('HSET', CONTROL, 'declared', joined)
  end
  return 0, joined
end
