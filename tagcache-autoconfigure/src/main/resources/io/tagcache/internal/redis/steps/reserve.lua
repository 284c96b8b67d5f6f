-- Makes the reservation of a fill in parts that has none from its claim.
local function step(id, life)
  return 0, reserve(id, life)
end
