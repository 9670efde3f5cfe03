--- How values are spelt in a snapshot. Reading checks each against its query's type: a file may hold anything.
local families = require "clua.families"
local json = require "clua.json"
local text = require "clua.text"
local unsigned = require "clua.unsigned"
local version = require "clua.version"

local values = {}

--- JSON holds only UTF-8, so other text is stored as {"hex": "..."}.
---@param value string
---@return string|table
function values.storeText(value)
  return text.isUtf8(value) and value or { hex = text.hex(value) }
end

---@param stored any
---@return string?
function values.readText(stored)
  if type(stored) == "table" then
    return type(stored.hex) == "string" and text.fromHex(stored.hex) or nil
  end
  return type(stored) == "string" and stored or nil
end

--- `read` gives nil for what is not of the type. With no `store`, a value is stored as it is.
---@class clua.Spelling
---@field store? fun(value: any, query: clua.Query): any
---@field read fun(stored: any, query: clua.Query): any

---@type table<string, clua.Spelling>
local SPELLINGS

local INTEGER = {
  read = function(stored)
    return math.type(stored) == "integer" and stored or nil
  end,
}

local UNSIGNED = {
  read = function(stored)
    return (math.type(stored) == "integer" and stored >= 0 or unsigned.is(stored)) and stored or nil
  end,
}

local BITS = {
  store = unsigned.fromBits,
  read = function(stored)
    return unsigned.is(stored) and stored.bits or UNSIGNED.read(stored)
  end,
}

local TEXT = { store = values.storeText, read = values.readText }

---@param length integer
---@return clua.Spelling
local function bytes(length)
  return {
    store = text.hex,
    read = function(stored)
      return type(stored) == "string" and #stored == 2 * length and text.fromHex(stored) or nil
    end,
  }
end

local INDEX = {
  read = function(stored)
    if stored == false or type(stored) == "string" then
      return stored
    end
  end,
}

--- A driver may widen a lone cl_uint to 64 bits, but not one in a structure or an array.
---@param value any
---@param type string
---@return boolean
local function fits(value, type)
  return value ~= nil and not (type == "uint" and unsigned.is(value))
end

local STRUCT = {
  store = function(value, query)
    local stored, keys = {}, {}
    for position, member in ipairs(query.members) do
      local store = SPELLINGS[member.type].store
      keys[position], stored[member.name] =
        member.name, store and store(value[member.name], query) or value[member.name]
    end
    return json.object(stored, keys)
  end,
  read = function(stored, query)
    local value = {}
    for _, member in ipairs(query.members) do
      value[member.name] = SPELLINGS[member.type].read(type(stored) == "table" and stored[member.name], query)
      if type(stored) ~= "table" or not fits(value[member.name], member.type) then
        return nil
      end
    end
    return value
  end,
}

SPELLINGS = {
  bool = {
    read = function(stored)
      if type(stored) == "boolean" then
        return stored
      end
    end,
  },
  int = INTEGER,
  property = INTEGER,
  property64 = INTEGER,
  enum = INTEGER,
  uint = UNSIGNED,
  ulong = UNSIGNED,
  size = UNSIGNED,
  bits = BITS,
  string = TEXT,
  cstring = TEXT,
  uuid = bytes(16),
  luid = bytes(8),
  platform = INDEX,
  device = INDEX,
  version = {
    store = version.unpack,
    read = function(stored)
      return type(stored) == "string" and version.pack(stored) or nil
    end,
  },
  name_version = {
    store = function(entry)
      return values.storeText(entry.name .. " " .. version.unpack(entry.version))
    end,
    read = function(stored)
      local name, number = (values.readText(stored) or ""):match "^(.*) ([%d.]+)$"
      local packed = name and version.pack(number)
      return packed and { name = name, version = packed }
    end,
  },
}

---@param query clua.Query
---@param value any getInfo's, with indexes for handles
---@return any
function values.store(query, value)
  local store = (SPELLINGS[query.type] or STRUCT).store
  if not store then
    return value
  elseif not query.array then
    return store(value, query)
  end
  local stored = {}
  for position, element in ipairs(value) do
    stored[position] = store(element, query)
  end
  return stored
end

---@param query clua.Query
---@param stored any
---@return any value nil when it is not of the query's type
function values.read(query, stored)
  local read = (SPELLINGS[query.type] or STRUCT).read
  if not query.array then
    return read(stored, query)
  elseif type(stored) ~= "table" or stored[1] == nil and next(stored) ~= nil then
    return nil
  end
  local list = {}
  for position, element in ipairs(stored) do
    list[position] = read(element, query)
    if not fits(list[position], query.type) then
      return nil
    end
  end
  return list
end

--- "rgba float, rgba unorm_int8": a device has hundreds of these, and they would drown a line diff.
---@param formats clua.ImageFormat[]
---@return string
function values.storeImageFormats(formats)
  local names = {}
  for position, format in ipairs(formats) do
    local order = families.word("channel_order", format.image_channel_order)
    names[position] = order .. " " .. families.word("channel_type", format.image_channel_data_type)
  end
  return table.concat(names, ", ")
end

---@param stored string
---@return clua.ImageFormat[]?
function values.readImageFormats(stored)
  local formats = {}
  for name in stored:gmatch "[^,]+" do
    local order_word, type_word = name:match "^ ?(%S+) (%S+)$"
    local order = families.value("channel_order", order_word or "")
    local type = families.value("channel_type", type_word or "")
    if not (order and type) then
      return nil
    end
    formats[#formats + 1] = { image_channel_order = order, image_channel_data_type = type }
  end
  return formats
end

--- Plain data with its text made storable.
---@param data any
---@return any
function values.storeData(data)
  if type(data) == "string" then
    return values.storeText(data)
  elseif type(data) ~= "table" or unsigned.is(data) then
    return data
  end
  local stored = {}
  for key, value in pairs(data) do
    stored[key] = values.storeData(value)
  end
  return setmetatable(stored, getmetatable(data))
end

--- A copy of stored plain data, with its text restored.
---@param stored any
---@return any
function values.readData(stored)
  if type(stored) ~= "table" or unsigned.is(stored) then
    return stored
  elseif stored.hex then
    return values.readText(stored)
  end
  local data = {}
  for key, value in pairs(stored) do
    data[key] = values.readData(value)
  end
  return data
end

return values
