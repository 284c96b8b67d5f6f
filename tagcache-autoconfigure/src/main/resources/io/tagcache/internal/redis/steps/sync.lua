-- Returns the members and the records after `applied`. A heartbeat also renews the node's membership, and leaving ends it.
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

-- A member is listed in three fields, because nodes of earlier versions read the first or the first two: its lease in `nodes`,
-- its promise about evictions in `peers`, and what it can do in `levels`, whose rows are like those of `nodes`.
local LEVEL, UNLISTED, OLDER_NODES = 1, 1, 2

-- Renews or ends the node's lease and level. Returns OLDER_NODES if another node has a lease and no level.
local function renewLease(node, lease, applied, leaving)
  local function renewed(rows, value)
    return without(rows, 24, node) .. (leaving and '' or node .. pack('>i8i8', now + lease, value))
  end
  local levels = renewed(call('HGET', CONTROL, 'levels') or '', LEVEL)
  state.nodes = renewed(state.nodes, applied)
  call('HSET', CONTROL, 'nodes', state.nodes, 'levels', levels)
  for at = 1, #state.nodes, 24 do
    if not string.find(levels, sub(state.nodes, at, at + TOKEN - 1), 1, true) then
      return OLDER_NODES
    end
  end
  return 0
end

-- Renews the node's row, or marks it as that of a node that has left. Returns UNLISTED if the node must record its open
-- intents again, and all rows.
--
-- The row counts from when the request was sent. A stalled server runs requests whose senders have long given up, and
-- such a request must not make its node look as if it had nothing to replay.
local function renewRow(node, lease, link, sent, leaving)
  local latest, slots = enrolment(node)
  local others, _, _, passes = peer(node)
  if link < latest then
    return 0, ''
  elseif link > latest then
    enrol(node, link, slots)
  end
  local rows = others .. (leaving and row(node, 0, now, 0) or row(node, sent + math.floor(lease / 2), sent + lease, 0))
  call('HSET', CONTROL, 'peers', rows)
  return (link > latest or passes ~= 0) and UNLISTED or 0, rows
end

local function step(node, server, lease, mode, epoch, applied, near, link, sent)
  load(node, server, lease)
  applied = tonumber(applied)
  local rewound = epoch == state.epoch and applied > state.head
  if mode == RESET or rewound or (mode == JOIN and not continues(server)) then
    begin(node, server, lease)
  elseif mode == JOIN then
    identify(server)
  end
  local same, flags, rows = epoch == state.epoch, 0, ''
  if mode == HEARTBEAT or mode == LEAVE then
    flags, rows = renewRow(node, lease, tonumber(link), math.min(now, tonumber(sent)), mode == LEAVE)
    flags = flags + renewLease(node, lease, near == '0' and -1 or same and applied or 0, mode == LEAVE)
    trim()
    copyHead(lease)
  end
  local from, records, size = same and applied >= state.floor and applied or state.head, {}, 0
  while from + #records < state.head and #records < MOST_TAGS and size < MOST_BYTES do
    local tags = sub(call('HGET', CONTROL, '#' .. string.format('%d', from + #records + 1)), 9)
    records[#records + 1], size = text(tags), size + #tags
  end
  return flags, text(rows) .. reply(update(from, records))
end
