--- A field's value as text or as plain data. Escaping is left to each format.
local text = require "clua.text"
local unsigned = require "clua.unsigned"

local show = {}

--- The members of a set, sorted. Those that have a version are "name:1.0.0".
---@param set table<string, true|string>
---@return string[]
local function members(set)
  local list = text.sortedKeys(set)
  for position, name in ipairs(list) do
    list[position] = set[name] == true and name or name .. ":" .. set[name]
  end
  return list
end

---@param value any
---@return boolean
local function is_compound(value)
  return type(value) == "table" and not unsigned.is(value)
end

--- "a=1,b=2" for a structure, "a,b" for a set of flags.
---@param value any
---@return string
local function nested(value)
  if not is_compound(value) then
    return tostring(value)
  end
  local list = text.sortedKeys(value)
  for position, key in ipairs(list) do
    list[position] = value[key] == true and key or key .. "=" .. tostring(value[key])
  end
  return table.concat(list, ",")
end

--- The parts of a set, a list or a structure, each as text; nil for any other value.
---@param value any
---@param field clua.Field
---@return string[]?
function show.items(value, field)
  if not is_compound(value) then
    return nil
  elseif field.kind == "set" then
    return members(value)
  end
  local is_list = field.kind == "list"
  local list = is_list and {} or text.sortedKeys(value)
  for position, item in ipairs(is_list and value or list) do
    list[position] = is_list and nested(item) or item .. "=" .. tostring(value[item])
  end
  return list
end

--- Exact text, for programs: "8589934592", "true", "1024 1024 64".
---@param value any
---@param field clua.Field
---@return string
function show.exact(value, field)
  local items = show.items(value, field)
  if not items then
    return tostring(value)
  end
  return table.concat(items, table.concat(items):find(" ", 1, true) and ", " or " ")
end

--- Text for people: "8 GiB", "yes", "1500 MHz".
---@param value any
---@param field clua.Field
---@return string
function show.readable(value, field)
  if type(value) == "boolean" then
    return value and "yes" or "no"
  elseif field.kind == "number" and field.unit == "bytes" then
    -- So large a size is a driver's way to say something else, which rounding would hide.
    return unsigned.is(value) and value .. " B" or text.size(value)
  elseif field.name == "vendor_id" and math.type(value) == "integer" then
    return ("0x%04x"):format(value)
  end
  local exact = show.exact(value, field)
  return field.unit and exact ~= "" and exact .. " " .. field.unit or exact
end

return show
