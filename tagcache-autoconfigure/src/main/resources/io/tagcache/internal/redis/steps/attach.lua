-- Lists an entry under the tags of one slot, and returns their tokens. In a fill in parts, this precedes the fence.
local function step(id, tags, life, extendedLife)
  return 0, (attach(id, tags, mint(), life, extendedLife))
end
