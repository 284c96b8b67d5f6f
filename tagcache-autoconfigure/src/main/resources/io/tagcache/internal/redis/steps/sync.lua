-- Returns the records after `applied`. A heartbeat also renews the node's lease, and leaving gives it back.
-- LogReader.Mode describes the modes.
local HEARTBEAT, JOIN, RESET, LEAVE, MOST_BYTES = 'heartbeat', 'join', 'reset', 'leave', 262144

-- Returns whether the servers are those that the log names, and none has been restarted or promoted since.
local function continues(server)
  local known = call('HMGET', CONTROL, 'server', 'history')
  if not known[2] then
    return known[1] == sub(server, 1, DIGEST)
  end
  for word in gmatch(sub(server, DIGEST + 1), ID) do
    if not string.find(known[2], word, 1, true) then
      return false
    end
  end
  return true
end

-- The field `levels` says what each node can do, in rows like those of `nodes`. A node of version 0.2.0 or earlier has none.
local LEVEL = 1

-- Renews the node's level, and returns how many nodes have none.
local function countOlder(node, lease)
  local levels = without(call('HGET', CONTROL, 'levels') or '', 24, node) .. node .. pack('>i8i8', now + lease, LEVEL)
  call('HSET', CONTROL, 'levels', levels)
  local older = 0
  for at = 1, #state.nodes, 24 do
    older = older + (string.find(levels, sub(state.nodes, at, at + TOKEN - 1), 1, true) and 0 or 1)
  end
  return older
end

local function step(node, server, lease, mode, epoch, applied, near)
  load(node, server, lease)
  applied = tonumber(applied)
  local rewound = epoch == state.epoch and applied > state.head
  if mode == RESET or rewound or (mode == JOIN and not continues(server)) then
    begin(node, server, lease)
  elseif mode == JOIN then
    identify(server)
  end
  local same = epoch == state.epoch
  if mode == HEARTBEAT or mode == LEAVE then
    state.nodes = without(state.nodes, 24, node)
    if mode == HEARTBEAT then
      state.nodes = state.nodes .. node .. pack('>i8i8', now + lease, near == '0' and -1 or same and applied or 0)
    end
    call('HSET', CONTROL, 'nodes', state.nodes)
    trim()
    copyHead(lease)
  end
  local from, records, size = same and applied >= state.floor and applied or state.head, {}, 0
  while from + #records < state.head and #records < MOST_TAGS and size < MOST_BYTES do
    local tags = sub(call('HGET', CONTROL, '#' .. string.format('%d', from + #records + 1)), 9)
    records[#records + 1], size = text(tags), size + #tags
  end
  return mode == HEARTBEAT and countOlder(node, lease) or 0, reply(update(from, records))
end
