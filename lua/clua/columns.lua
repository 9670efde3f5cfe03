--- Chooses the fields that a report shows, and reads them from inventory entries.
local fields = require "clua.fields"

local columns = {}

---@class clua.Column
---@field path string as the user wrote it: "name", "platform.name"
---@field field clua.Field

--- A misspelt path is a usage error.
---@param path string
---@return clua.Column
function columns.new(path)
  return { path = path, field = fields.resolve(path) }
end

--- Gives the value; or nothing when the device lacks it; or nil and why the query failed.
---@param column clua.Column
---@param device clua.DeviceEntry
---@return any value
---@return clua.Failure? failure
function columns.read(column, device)
  local field = column.field
  if field.kind == "platform" then
    return device.platform.index
  end
  local entry = field.object == "platform" and device.platform or device
  local value = entry[field.name]
  if value == nil then
    return nil, entry.errors[field.name]
  end
  return value
end

--- One column for each path, without repeats.
---@param paths string[]
---@return clua.Column[]
function columns.of(paths)
  local list, seen = {}, {}
  for _, path in ipairs(paths) do
    list[#list + 1] = not seen[path] and columns.new(path) or nil
    seen[path] = true
  end
  return list
end

return columns
