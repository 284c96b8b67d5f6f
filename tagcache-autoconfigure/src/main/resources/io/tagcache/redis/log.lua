-- The steps on the control state. It is one hash, so it is lost as a whole or not at all:
--
--   epoch, server   the log's name, and the identity of the servers that it was begun on
--   head, floor     the log holds the records after floor, up to head
--   #<seq>, @<id>   a record's time and tags; the last record that has a tag
--   bytes           roughly what the log takes
--   quiet           until when nodes of an earlier epoch may still hold leases
--   nodes           for each node: its id, the end of its lease, the record that it has applied
--   open            for each eviction that is still deleting: its record, and when it counts as abandoned
--
-- ControlReply describes what these steps return.
local MAX_AGE, MAX_BYTES, BYTES_PER_FIELD, MOST_TAGS, MOST_BYTES = 300000, 8388608, 96, 1000, 262144
local HEARTBEAT, JOIN, RESET, LEAVE = 'heartbeat', 'join', 'reset', 'leave'

-- A full server refuses a script's first write if it may add memory, and no later one. Evictions must work there.
-- This also fails on a server that has become a replica.
call('HDEL', CONTROL, '')

local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local state

-- Returns the last position at which every eviction has finished.
local function settled()
  local seq = state.head
  for at = 1, #state.open, 16 do
    local record, abandoned = read('>i8i8', state.open, at)
    if abandoned > now and record <= seq then
      seq = record - 1
    end
  end
  return seq
end

local function update(from, records)
  return state.epoch .. pack('>i8i8i8i4', from, state.head, settled(), #records) .. table.concat(records)
end

local function text(value)
  return pack('>i4', #value) .. value
end

local function reply(rest)
  return pack('>i8i8', now, state.quiet) .. text(state.nodes) .. rest
end

-- The notice only makes evictions quick: a node that misses it reads the log at its next heartbeat.
local function notify(node, notice)
  redis.pcall('PUBLISH', PREFIX .. 'log', node .. notice)
  return notice
end

local function begin(node, server, lease)
  state = {epoch = pack('>i8', mint()), server = server, head = 0, floor = 0, bytes = 0, quiet = now + lease,
           nodes = '', open = ''}
  call('UNLINK', CONTROL)
  call('HSET', CONTROL, 'epoch', state.epoch, 'server', server, 'head', '0', 'floor', '0', 'bytes', '0',
       'quiet', state.quiet, 'nodes', '', 'open', '')
  notify(node, update(0, {}))
end

local function load(node, server, lease)
  if not state then
    local f = call('HMGET', CONTROL, 'epoch', 'server', 'head', 'floor', 'bytes', 'quiet', 'nodes', 'open')
    if not f[1] then
      return begin(node, server, lease)
    end
    state = {epoch = f[1], server = f[2], head = tonumber(f[3]), floor = tonumber(f[4]), bytes = tonumber(f[5]),
             quiet = tonumber(f[6]), nodes = f[7], open = f[8]}
  end
end

-- Drops the oldest records while the log is over its cap or, if `byAge`, while they are old.
local function trim(byAge)
  local budget, floor = MOST_TAGS, state.floor
  while budget > 0 and state.floor < state.head and (byAge or state.bytes > MAX_BYTES) do
    local seq = string.format('%d', state.floor + 1)
    local record = call('HGET', CONTROL, '#' .. seq)
    if state.bytes <= MAX_BYTES and read('>i8', record) > now - MAX_AGE then
      break
    end
    local fields = 1
    for tag in gmatch(sub(record, 9), ID) do
      fields = fields + 1
      if call('HGET', CONTROL, '@' .. tag) == seq then
        call('HDEL', CONTROL, '@' .. tag)
      end
    end
    call('HDEL', CONTROL, '#' .. seq)
    state.floor, state.bytes = state.floor + 1, state.bytes - 2 * #record - fields * BYTES_PER_FIELD
    budget = budget - fields
  end
  if state.floor > floor then
    call('HSET', CONTROL, 'floor', state.floor, 'bytes', state.bytes)
  end
end

local function append(node, tags)
  local record = pack('>i8', now) .. tags
  local seq = string.format('%d', state.head + 1)
  local fields, count = {'head', seq, '#' .. seq, record, 'open', state.open, 'bytes', ''}, 8
  for tag in gmatch(tags, ID) do
    fields[count + 1], fields[count + 2], count = '@' .. tag, seq, count + 2
  end
  state.head, state.bytes = state.head + 1, state.bytes + 2 * #record + (count / 2 - 3) * BYTES_PER_FIELD
  fields[8] = string.format('%d', state.bytes)
  call('HSET', CONTROL, unpack(fields))
  trim(false)
  return notify(node, update(state.head - 1, {text(tags)}))
end

-- Returns the rows of a packed table, without those whose second column is past or whose first is `first`.
local function without(rows, width, first)
  local kept, found = '', false
  for at = 1, #rows, width do
    if read('>i8', rows, at + 8) > now then
      if sub(rows, at, at + 7) == first then
        found = true
      else
        kept = kept .. sub(rows, at, at + width - 1)
      end
    end
  end
  return kept, found
end

-- Returns the records after `applied`, and but for a plain read renews the node's lease.
steps.sync = {7, function(node, server, lease, mode, epoch, applied, near)
  load(node, server, lease)
  applied = tonumber(applied)
  local rewound = epoch == state.epoch and applied > state.head
  if mode == RESET or rewound or (mode == JOIN and server ~= state.server) then
    begin(node, server, lease)
  end
  local same = epoch == state.epoch
  if mode == HEARTBEAT or mode == LEAVE then
    state.nodes = without(state.nodes, 24, node)
    if mode == HEARTBEAT then
      state.nodes = state.nodes .. node .. pack('>i8i8', now + lease, near == '0' and -1 or same and applied or 0)
    end
    call('HSET', CONTROL, 'nodes', state.nodes)
    trim(true)
  end
  local from, records, size = same and applied >= state.floor and applied or state.head, {}, 0
  while from + #records < state.head and #records < MOST_TAGS and size < MOST_BYTES do
    local tags = sub(call('HGET', CONTROL, '#' .. string.format('%d', from + #records + 1)), 9)
    records[#records + 1], size = text(tags), size + #tags
  end
  return 0, reply(update(from, records))
end}

-- Logs tags. One server also deletes their versions, and the entries of keys unless `keep`. On Cluster the caller
-- does that next, and the eviction stays open until it closes it.
steps.evict = {7, function(node, server, lease, tags, since, keep, patience)
  load(node, server, lease)
  local contested, dropped = {}, {}
  for tag in gmatch(tags, ID) do
    if since ~= '' and tonumber(call('HGET', CONTROL, '@' .. tag) or 0) > tonumber(since) then
      contested[#contested + 1] = tag
    end
    if WHOLE then
      if sub(tag, 1, 1) == 'k' then
        call('UNLINK', key('r', tag))
        if keep == '0' then
          call('UNLINK', key('e', tag))
        end
      end
      if call('DEL', key('v', tag)) == 1 then
        dropped[#dropped + 1] = tag
      end
    end
  end
  if not WHOLE then
    state.open = without(state.open, 16) .. pack('>i8i8', state.head + 1, now + patience)
  end
  local notice = append(node, tags)
  return 0, reply(notice .. text(table.concat(contested, '}')) .. text(table.concat(dropped, '}')))
end}

-- Returns 1 if the eviction was still open. If not, loads have gone ahead without it, and it must be done again.
steps.close = {5, function(node, server, lease, epoch, seq)
  load(node, server, lease)
  local found = false
  if epoch == state.epoch then
    state.open, found = without(state.open, 16, seq)
  end
  local notice = append(node, '')
  return found and 1 or 0, reply(notice)
end}
