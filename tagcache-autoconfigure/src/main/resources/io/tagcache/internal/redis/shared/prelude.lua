-- A script is this prelude, the shared parts that its step needs, the step, and run.lua. Redis makes a script's
-- functions anew for each call, so a script holds one step and nothing that it does not use.
--
-- ARGV holds the prefix, SINGLE_SERVER, a random number, the step's name (for those who read SLOWLOG), its number of
-- arguments, and then those arguments for each of any number of callers. A step returns a number and a string.
--
-- Keys are made here from ids, and a step may touch only those that its caller has declared (see ScriptStep). A list of
-- ids is joined by '}', which no id contains.
local call, sub, gmatch, pack, read = redis.call, string.sub, string.gmatch, struct.pack, struct.unpack
local PREFIX = ARGV[1]
local SINGLE_SERVER = ARGV[2] == '1' -- False where there are shards, of which a script may touch one only.
local ID = '[^}]+'

-- The sizes of a token and of an entry's fixed part. EntryFormat describes an entry's bytes.
local TOKEN, FIXED = 8, 60

-- Shared parts add functions to this, which run.lua calls after the last step to do the work of all steps in one command.
local finishers = {}

local function key(kind, id)
  return PREFIX .. kind .. '{' .. id .. '}'
end
