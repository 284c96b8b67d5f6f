-- Asks the log about the time after a stamp (`epoch` and `seq`). Returns nothing if it shows none of the tags, one that it
-- shows, or '*' if it does not reach back to the stamp.
local function step(tags, epoch, seq)
  local stamp, fields = tonumber(seq), {'epoch', 'head', 'floor'}
  for tag in gmatch(tags, ID) do
    fields[#fields + 1] = '@' .. tag
  end
  local found = call('HMGET', PREFIX .. 'control', unpack(fields))
  if found[1] ~= epoch or stamp > tonumber(found[2]) then
    return 0, '*'
  end
  for i = 4, #fields do
    if found[i] and tonumber(found[i]) > stamp then
      return 0, sub(fields[i], 2)
    end
  end
  return 0, stamp < tonumber(found[3]) and '*' or ''
end
