local control

-- Returns the log's head if none of the tags was evicted after the stamp (`epoch` and `seq`), other than by the records
-- in `exempt`. Returns false if one was, and nil if the log cannot tell because it does not reach back to the stamp.
local function fence(tags, epoch, seq, exempt)
  control = control or call('HMGET', PREFIX .. 'control', 'epoch', 'head', 'floor')
  if control[1] ~= epoch then
    return nil
  elseif control[2] ~= seq then
    local stamp, fields, count = tonumber(seq), {'', '', '', '', '', '', '', ''}, 0
    for tag in gmatch(tags, ID) do
      count = count + 1
      fields[count] = '@' .. tag
    end
    local records = count > 0 and call('HMGET', PREFIX .. 'control', unpack(fields, 1, count))
    for i = 1, count do
      local last = records[i]
      if last and tonumber(last) > stamp and not string.find(exempt, ',' .. last .. ',', 1, true) then
        return false
      end
    end
    if stamp < tonumber(control[3]) or stamp > tonumber(control[2]) then
      return nil
    end
  end
  return control[2]
end
