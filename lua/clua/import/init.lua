--- Reads clinfo's saved output as a snapshot record. docs/importing.md says what is accepted.
local entries = require "clua.import.entries"
local record = require "clua.snapshot.record"

local JSON_STARTS = { '{%s*"platforms"%s*:', '{%s*"devices"%s*:' }

---@param saved string
---@return table inventory
local function read(saved)
  for _, pattern in ipairs(JSON_STARTS) do
    local start = saved:find(pattern)
    if start then
      return require "clua.import.json"(saved, start)
    end
  end
  return require "clua.import.text"(saved)
end

---@param saved string
---@return table? record
---@return string? message
return function(saved)
  local is_read, result = pcall(read, saved)
  if is_read then
    return record.fromInventory(result), nil
  end
  return nil, entries.causeOf(result) or error(result, 0)
end
