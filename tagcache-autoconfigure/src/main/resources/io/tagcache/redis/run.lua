
-- Steps of different callers travel together, so one that fails answers -1 and its error, and the rest still run.
local replies, count, at, last = {}, 0, 4, #ARGV
while at <= last do
  local step = steps[ARGV[at]]
  local ok, code, data = pcall(step[2], unpack(ARGV, at + 1, at + step[1]))
  if not ok then
    code, data = -1, type(code) == 'table' and code.err or tostring(code)
  end
  replies[count + 1], replies[count + 2] = code, data or ''
  count, at = count + 2, at + step[1] + 1
end
finish()
return replies
