-- The log's epoch and head, once a step of this script has read them.
local logEpoch, logHead

-- Returns the log's head if none of the tags was evicted after the stamp (`epoch` and `seq`), other than by the records
-- in `exempt`. Returns false if one was, and nil if the log cannot tell because it does not reach back to the stamp.
local function fence(tags, epoch, seq, exempt)
  if seq == logHead and epoch == logEpoch then
    return logHead
  end
  local stamp, fields, count = tonumber(seq), {'epoch', 'head', 'floor', '', '', '', '', ''}, 3
  for tag in gmatch(tags, ID) do
    count = count + 1
    fields[count] = '@' .. tag
  end
  local found = call('HMGET', PREFIX .. 'control', unpack(fields, 1, count))
  logEpoch, logHead = found[1], found[2]
  if logEpoch ~= epoch then
    return nil
  end
  for i = 4, count do
    local last = found[i]
    if last and tonumber(last) > stamp and not string.find(exempt, ',' .. last .. ',', 1, true) then
      return false
    end
  end
  if stamp < tonumber(found[3]) or stamp > tonumber(logHead) then
    return nil
  end
  return logHead
end
