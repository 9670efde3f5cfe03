--- A JSON object on a line for each device. A field without a value is null, and `errors` names those that failed.
local columns = require "clua.columns"
local format = require "clua.format"
local json = require "clua.json"
local text = require "clua.text"

--- A set of names is an array, and one of names with versions is an object, even when it is empty.
---@param value any
---@param field clua.Field
---@return any
local function data(value, field)
  local query_type = field.query and field.query.type
  if value == nil then
    return json.null
  elseif field.kind == "set" and query_type == "name_version" then
    local copy = {}
    for name, version in pairs(value) do
      copy[name] = version
    end
    return json.object(copy)
  elseif field.kind == "set" then
    return text.sortedKeys(value)
  elseif field.kind == "list" and query_type == "bits" and field.family then
    local sets = {}
    for position, set in ipairs(value) do
      sets[position] = text.sortedKeys(set)
    end
    return sets
  end
  return value
end

return format.define({ name = "jsonl", fields = columns.FOR_PROGRAMS, fleet = true }, function(inventory, out, _, shown)
  local keys = {}
  for position, column in ipairs(columns.markingDuplicates(shown, inventory)) do
    keys[position] = column.path
  end
  keys[#keys + 1] = "errors"
  local row = json.object({}, keys)
  for _, device in ipairs(inventory.devices) do
    row.errors = nil
    for _, column in ipairs(shown) do
      local value, failed = columns.read(column, device)
      row[column.path] = data(value, column.field)
      if failed then
        row.errors = row.errors or {}
        row.errors[column.path] = failed.message
      end
    end
    out:write(json.encode(row) .. "\n")
  end
end)
