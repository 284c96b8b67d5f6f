-- Steps of different callers travel together, so one that fails answers -1 and its error, and the rest still run.
local replies, count, arity = {0, ''}, 0, tonumber(ARGV[5])
for at = 6, #ARGV, arity do
  local ok, code, data = pcall(step, unpack(ARGV, at, at + arity - 1))
  if not ok then
    code, data = -1, type(code) == 'table' and code.err or tostring(code)
  end
  replies[count + 1], replies[count + 2], count = code, data or '', count + 2
end
for _, finish in ipairs(finishers) do
  finish()
end
return replies
