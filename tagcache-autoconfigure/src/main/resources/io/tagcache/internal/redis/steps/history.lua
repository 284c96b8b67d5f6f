-- Reads the log for people, and keeps the notes on swept entries that RedisHistory describes. The notes fill a ring of
-- fields of the control hash: `~` has the number of the field that is being filled, and `~<number>` are the fields.
local FIELDS, FIELD_BYTES, MOST_BYTES = 32, 8192, 262144

local function record(seq)
  return pack('>i8', seq) .. text(call('HGET', CONTROL, '#' .. string.format('%d', seq)))
end

local function note(notes)
  local number = call('HGET', CONTROL, '~') or '0'
  local earlier = call('HGET', CONTROL, '~' .. number) or ''
  if #earlier + #notes > FIELD_BYTES then
    number, earlier = string.format('%d', (number + 1) % FIELDS), ''
  end
  call('HSET', CONTROL, '~', number, '~' .. number, earlier .. notes)
end

local function step(node, server, lease, action, argument)
  load(node, server, lease)
  local found, size = {}, 0
  if action == 'recent' then
    while #found < tonumber(argument) and state.head - #found > state.floor and size < MOST_BYTES do
      found[#found + 1] = record(state.head - #found)
      size = size + #found[#found]
    end
  elseif action == 'last' then
    local seq = call('HGET', CONTROL, '@' .. argument)
    found[1] = seq and record(tonumber(seq)) or ''
  elseif action == 'notes' then
    for number = 0, FIELDS - 1 do
      found[#found + 1] = call('HGET', CONTROL, '~' .. number) or ''
    end
  else
    note(argument)
  end
  return 0, table.concat(found)
end
