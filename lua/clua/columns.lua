--- Chooses the fields that a report shows, and reads them from inventory entries.
local fields = require "clua.fields"

local columns = {}

--- What the formats for people show of a device, unless told otherwise.
columns.FOR_PEOPLE =
  { "index", "name", "type", "global_mem_size", "max_compute_units", "driver_version", "platform.name" }

--- What the formats for programs show.
-- stylua: ignore
columns.FOR_PROGRAMS = {
  "index", "name", "vendor", "type", "version", "driver_version", "available", "global_mem_size", "max_mem_alloc_size",
  "max_compute_units", "max_clock_frequency", "fp64", "fp16", "uuid", "pci", "platform.name", "duplicate_of",
}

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

--- The path of every field of a device, and then of its platform.
---@return string[]
function columns.allPaths()
  local paths = {}
  for _, kind in ipairs { "device", "platform" } do
    for _, field in ipairs(fields.all(kind).list) do
      paths[#paths + 1] = kind == "platform" and "platform." .. field.name or field.name
    end
  end
  return paths
end

--- Adds a last column duplicate_of, if some device needs it.
---@param list clua.Column[]
---@param inventory clua.Inventory
---@return clua.Column[] list
function columns.markingDuplicates(list, inventory)
  for _, column in ipairs(list) do
    if column.path == "duplicate_of" then
      return list
    end
  end
  for _, device in ipairs(inventory.devices) do
    if device.duplicate_of then
      list[#list + 1] = columns.new "duplicate_of"
      break
    end
  end
  return list
end

--- Each piece of hardware once. A duplicate stands in for a first listing that a filter left out.
---@param devices clua.DeviceEntry[]
---@return clua.DeviceEntry[]
function columns.distinctDevices(devices)
  local distinct, seen, host = {}, {}, nil
  for _, device in ipairs(devices) do
    if device.host ~= host then
      seen, host = {}, device.host
    end
    distinct[#distinct + 1] = not seen[device.duplicate_of] and device or nil
    seen[device.duplicate_of or device.index] = true
  end
  return distinct
end

return columns
