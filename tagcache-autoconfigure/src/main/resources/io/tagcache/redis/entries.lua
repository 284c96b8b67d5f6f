-- The steps on entries, locks, versions and sets. EntryFormat describes an entry's bytes.
local FIXED, VERSION, MOST_TAGS = 60, 16, 500
local MISSING, VALID, UNCHECKED, LOCKED = 0, 1, 2, 3
local STORED, REPLACED, OCCUPIED, FENCED = 0, 1, 2, 3

-- Versions seen in this script, and the life that each was given, so that a shared tag is looked up once.
local versions, lives = {}, {}

local function version(tag)
  local found = versions[tag]
  if found == nil then
    found = call('GET', key('v', tag))
    versions[tag] = found
  end
  return found
end

local function headerSize(entry)
  local count, size = read('>I4I4', entry, 17)
  return FIXED + count * VERSION + size, count
end

local function isValid(entry, size, count)
  local at = FIXED
  for tag in gmatch(sub(entry, FIXED + count * VERSION + 1, size), ID) do
    if version(tag) ~= sub(entry, at + 1, at + VERSION) then
      return false
    end
    at = at + VERSION
  end
  return true
end

local function unlock(id, lock)
  if lock ~= '' then
    local name = key('l', id)
    if call('GET', name) == lock then
      call('DEL', name)
    end
  end
  return 0
end

-- Returns the log's head, unless the log shows one of the tags after the stamp or cannot tell.
local control
local function fence(tags, epoch, seq, exempt)
  control = control or call('HMGET', CONTROL, 'epoch', 'head', 'floor')
  if control[1] ~= epoch then
    return false
  elseif control[2] ~= seq then
    local stamp = tonumber(seq)
    if stamp < tonumber(control[3]) or stamp > tonumber(control[2]) then
      return false
    end
    for tag in gmatch(tags, ID) do
      local last = call('HGET', CONTROL, '@' .. tag)
      if last and tonumber(last) > stamp and not string.find(exempt, ',' .. last .. ',', 1, true) then
        return false
      end
    end
  end
  return control[2]
end

local function create(tag, name, life)
  local minted = string.format('%d', mint())
  if call('SET', name, minted, 'NX', 'PX', life) then
    versions[tag] = minted
    return true
  end
end

-- Members for sets that this script has already dealt with. They are added together when it ends.
local joining = {}

finish = function()
  for tag, members in pairs(joining) do
    call('SADD', key('s', tag), unpack(members))
  end
  joining = {}
end

-- Adds the entry to the set of each tag, and returns their versions. A set and its version live at least `life`
-- milliseconds more; they are extended by `longer`, so that a busy tag is seldom touched.
local function attach(id, tags, life, longer)
  local found, count, needed = {}, 0, tonumber(life)
  for tag in gmatch(tags, ID) do
    if (lives[tag] or 0) >= needed then
      local members = joining[tag] or {}
      members[#members + 1], joining[tag] = id, members
    else
      local set, name = key('s', tag), key('v', tag)
      call('SADD', set, id)
      local left = call('PTTL', set)
      local short = left < needed
      if short then
        call('PEXPIRE', set, longer)
      end
      -- A new set seldom has a version, so the attempt to make one goes first.
      if not (left < 0 and create(tag, name, longer)) then
        if not version(tag) then
          create(tag, name, short and longer or left)
        elseif short then
          call('PEXPIRE', name, longer)
        end
      end
      lives[tag] = needed
    end
    count = count + 1
    found[count] = versions[tag]
  end
  return table.concat(found)
end

-- `replaces` is the token of the one entry that may be overwritten, or '*' for any.
local function store(id, replaces, fixed, found, tags, value, life)
  local name, entry = key('e', id), fixed .. found .. tags .. value
  if call('SET', name, entry, 'NX', 'PX', life) then
    return STORED
  elseif replaces ~= '*' and call('GETRANGE', name, '0', '7') ~= replaces then
    return OCCUPIED
  end
  call('SET', name, entry, 'PX', life)
  return REPLACED
end

steps.claim = {5, function(id, epoch, rejected, lock, expiry)
  local entry, token = call('GET', key('e', id)), ''
  if entry then
    token = sub(entry, 1, 8)
    if token ~= rejected and #entry >= FIXED and sub(entry, 9, 16) == epoch then
      local size, count = headerSize(entry)
      if not WHOLE or count > MOST_TAGS then
        return UNCHECKED, entry
      elseif isValid(entry, size, count) then
        return VALID, entry
      end
    end
  end
  if lock == '' or call('SET', key('l', id), lock, 'NX', 'PX', expiry) then
    return MISSING, token
  end
  return LOCKED, token
end}

steps.unlock = {2, unlock}

steps.renew = {3, function(id, lock, expiry)
  return call('GET', key('l', id)) == lock and call('PEXPIRE', key('l', id), expiry) or 0
end}

-- A whole fill at once. Nothing can come between its parts, so the fence may go first.
steps.fill = {11, function(id, tags, epoch, seq, exempt, replaces, fixed, value, life, longer, lock)
  local head, outcome = fence(id .. '}' .. tags, epoch, seq, exempt), FENCED
  if head then
    outcome = store(id, replaces, fixed, attach(id, tags, life, longer), tags, value, life)
  end
  unlock(id, lock)
  return outcome, head
end}

-- The same fill in parts: reserve and attach, then fence, then store.
steps.reserve = {2, function(id, life)
  local name = key('r', id)
  call('SET', name, string.format('%d', mint()), 'NX', 'PX', life)
  call('PEXPIRE', name, life)
  return 0, call('GET', name)
end}

steps.attach = {4, function(id, tags, life, longer)
  return 0, attach(id, tags, life, longer)
end}

steps.fence = {4, function(tags, epoch, seq, exempt)
  local head = fence(tags, epoch, seq, exempt)
  return head and 0 or FENCED, head
end}

-- An eviction of the key that comes after the fence removes the reservation.
steps.store = {9, function(id, reservation, replaces, fixed, found, tags, value, life, lock)
  local outcome = FENCED
  if call('GET', key('r', id)) == reservation then
    outcome = store(id, replaces, fixed, found, tags, value, life)
  end
  unlock(id, lock)
  return outcome
end}

local function header(id)
  local name = key('e', id)
  local start = call('GETRANGE', name, '0', '511')
  if #start < FIXED then
    return ''
  end
  local size = headerSize(start)
  return size <= #start and sub(start, 1, size) or call('GETRANGE', name, '0', size - 1)
end

steps.swap = {4, function(id, expected, token, value)
  local old = header(id)
  if sub(old, 1, 8) ~= expected then
    return OCCUPIED
  end
  call('SET', key('e', id), token .. sub(old, 9) .. value, 'KEEPTTL')
  return REPLACED
end}

-- Returns an entry's size and its header.
steps.header = {1, function(id)
  return call('STRLEN', key('e', id)), header(id)
end}

steps.remove = {2, function(id, token)
  return call('GETRANGE', key('e', id), '0', '7') == token and call('UNLINK', key('e', id)) or 0
end}

-- Takes entries out of a tag's set. If `gone`, an entry that has been filled again meanwhile stays. The version goes
-- with the last member, unless this is the `swept` set: a member without an entry may be a fill that is under way.
steps.detach = {4, function(tag, ids, gone, swept)
  finish()
  local set, removed = key('s', tag), 0
  for id in gmatch(ids, ID) do
    if not (WHOLE and gone == '1' and call('EXISTS', key('e', id)) == 1) then
      removed = removed + call('SREM', set, id)
    end
  end
  if swept == '0' and removed > 0 and call('EXISTS', set) == 0 then
    call('DEL', key('v', tag))
    versions[tag], lives[tag] = nil, nil
  end
  return 0
end}
