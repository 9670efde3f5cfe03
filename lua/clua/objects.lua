--- What platforms, devices and contexts have in common, live or recorded: a source, methods and fields.
local core = require "clua.core"

local objects = {}

local SOURCE = {}

--- Answers for a set of objects. Each function gives a value, or nil and a code.
---@class clua.Source
---@field host? string
---@field name? string the file behind a recorded source
---@field getInfo fun(object: clua.Object, query: integer|string): any, string?, integer?
---@field answer fun(object: clua.Object, number: integer): any, integer? with huge numbers exact
---@field faults fun(): clua.Fault[]
---@field platforms fun(): clua.Platform[]?, integer?
---@field devices fun(platform: clua.Platform, type: integer): clua.Device[]?, integer?
---@field offlineDevices fun(platform: clua.Platform): clua.Device[]?, integer?
---@field subDevices fun(device: clua.Device, properties: integer[]): clua.Device[]?, integer?
---@field library fun(platform: clua.Platform): string?
---@field createContext fun(properties: table?, devices: clua.Device[]): clua.Context?, integer?
---@field createContextFromType fun(properties: table?, type: integer): clua.Context?, integer?
---@field imageFormats fun(context: clua.Context, flags: integer, type: integer): clua.ImageFormat[]?, integer?
---@field build fun(context: clua.Context, source: string, options: string): clua.Program?, string?, integer?, string?
---@field probe fun(devices: clua.Device[], wanted: clua.InventoryOptions): clua.DeviceProbe[], table?
---@field loader fun(): clua.Loader?
---@field origin fun(): {time: string?, environment: table<string, string>?}

---@alias clua.Object clua.Platform|clua.Device|clua.Context

--- The table in which an object remembers things. String keys are its fields and methods.
---@param object clua.Object
---@return table
function objects.memory(object)
  return (select(2, core.inspect(object)))
end

---@param value any
---@return clua.Kind?
function objects.kind(value)
  return (core.inspect(value))
end

---@param object clua.Object
---@return clua.Source
function objects.source(object)
  return rawget(objects.memory(object), SOURCE) or require "clua.live"
end

---@param kind clua.Kind
---@param source clua.Source
---@return any
function objects.newRecorded(kind, source)
  local object = core.newRecorded(kind)
  objects.memory(object)[SOURCE] = source
  return object
end

--- Raises unless the value is an open object of this kind.
---@param value any
---@param kind clua.Kind
---@param level? integer whom to blame, as for `error`; by default the caller's caller
---@return clua.Source
function objects.check(value, kind, level)
  local found, _, is_open = core.inspect(value)
  if found ~= kind then
    error(("%s expected, got %s"):format(kind, found or type(value)), (level or 2) + 1)
  elseif not is_open then
    error("attempt to use a closed " .. kind, (level or 2) + 1)
  end
  return objects.source(value)
end

local GET_INFO = { platform = "getPlatformInfo", device = "getDeviceInfo", context = "getContextInfo" }

--- The names that follow an object's dot or colon.
---@param kind clua.Kind
---@return table<string, "field"|"method">
function objects.names(kind)
  local names = { getInfo = "method", [GET_INFO[kind]] = "method" }
  for name in pairs(require("clua.methods")[kind]) do
    names[name] = "method"
  end
  for name in pairs(require("clua.fields").all(kind).by_name) do
    names[name] = "field"
  end
  return names
end

--- Reached only for what an object does not remember yet.
objects.memory_metatable = {
  __index = function(memory, key)
    if type(key) ~= "string" then
      return nil
    end
    local object = memory[core.OWNER]
    local kind = core.inspect(object)
    local is_get_info = key == "getInfo" or key == GET_INFO[kind]
    local method = is_get_info and objects.source(object).getInfo or require("clua.methods")[kind][key]
    if method then
      memory[key] = method
      return method
    end
    objects.check(object, kind)
    local fields = require "clua.fields"
    local field = fields.find(kind, key)
      or error(require("clua.spelling").unknown(kind .. " field", key, objects.names(kind)), 2)
    local value = fields.rounded(object, field)
    if not field.volatile then
      memory[key] = value
    end
    return value
  end,
}

return objects
