-- A script is this prelude, then entries.lua or log.lua, then run.lua.
--
-- ARGV holds three settings and then any number of steps. Keys are made here from ids; on Cluster the caller also
-- declares them, and sends only steps of one slot together. A list of ids is joined by '}', which no id contains.
local call, sub, gmatch, pack, read = redis.call, string.sub, string.gmatch, struct.pack, struct.unpack
local PREFIX = ARGV[1]
local WHOLE = ARGV[2] == '1' -- whether this server has every key
local CONTROL = PREFIX .. 'control'
local ID = '[^}]+'

-- steps[name] = {number of arguments, function}. Each function returns a number and a string.
local steps = {}

-- Does what the steps have put off until the end of the script.
local finish = function() end

local function key(kind, id)
  return PREFIX .. kind .. '{' .. id .. '}'
end

-- Returns a 16-digit number that is never returned again: not for a repeated command, which runs at another time,
-- nor after the clock steps back, since each command brings a random number of its own.
local minted
local function mint()
  if not minted then
    local time = call('TIME')
    minted = time[1] * 1000000 + time[2] + ARGV[3]
  end
  minted = minted + 1
  return minted
end

