-- Appends tags to the log. A single server also deletes their versions and, unless `keep` is set, the entries of
-- evicted keys. On Cluster the caller does the deleting next, and the record stays open until close.lua runs or
-- `patience` milliseconds have passed.
local function step(node, server, lease, tags, since, keep, patience)
  load(node, server, lease)
  local contested, dropped = {}, {}
  for tag in gmatch(tags, ID) do
    if since ~= '' and tonumber(call('HGET', CONTROL, '@' .. tag) or state.floor) > tonumber(since) then
      contested[#contested + 1] = tag
    end
    if SINGLE_SERVER then
      if sub(tag, 1, 1) == 'k' then
        -- A node of version 0.2.0 or earlier may hold a reservation for a fill of the key.
        call('UNLINK', key('r', tag))
        if keep == '0' then
          call('UNLINK', key('e', tag))
        end
      end
      local name = key('v', tag)
      local version = call('GET', name)
      if version then
        call('DEL', name)
        dropped[#dropped + 1] = tag .. '}' .. sub(version, TOKEN + 1)
      end
    end
  end
  if not SINGLE_SERVER then
    state.open = without(state.open, 16) .. pack('>i8i8', state.head + 1, now + patience)
  end
  local notice = append(node, lease, tags)
  return 0, reply(notice .. text(table.concat(contested, '}')) .. text(table.concat(dropped, '}')))
end
