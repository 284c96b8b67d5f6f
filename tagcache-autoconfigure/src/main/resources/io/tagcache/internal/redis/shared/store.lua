local STORED, REPLACED, OCCUPIED, FENCED = 0, 1, 2, 3

-- `replaces` is the token of the one entry that may be overwritten, '*' for any, or '' for none.
local function store(id, replaces, entry, life)
  local name = key('e', id)
  if replaces ~= '' and replaces ~= '*' and call('GETRANGE', name, '0', '7') == replaces then
    call('SET', name, entry, 'PX', life)
    return REPLACED
  elseif call('SET', name, entry, 'NX', 'PX', life) then
    -- The holder of the load lock may be serving a value from its near cache whose fill is still to come.
    return replaces == '*' and call('EXISTS', key('l', id)) == 1 and REPLACED or STORED
  elseif replaces ~= '*' then
    return OCCUPIED
  end
  call('SET', name, entry, 'PX', life)
  return REPLACED
end
