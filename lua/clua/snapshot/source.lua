--- The source that answers from a record. What the record lacks is refused as "not recorded".
local cl = require "clua"
local failure = require "clua.failure"
local families = require "clua.families"
local objects = require "clua.objects"
local queries = require "clua.queries"
local unsigned = require "clua.unsigned"
local values = require "clua.snapshot.values"

local recorded = {}

local PART = {}
local NOT_RECORDED = failure.NOT_RECORDED

--- The part of the record that an object stands for.
---@param object clua.Object
---@return table
function recorded.part(object)
  return objects.memory(object)[PART]
end

---@param kind clua.Kind
---@param source clua.Source
---@param part table
---@return any
function recorded.object(kind, source, part)
  local object = objects.newRecorded(kind, source)
  objects.memory(object)[PART] = part
  return object
end

---@param source clua.Source
---@param what string
function recorded.damaged(source, what)
  failure.raise(("%s: damaged snapshot: unexpected value for %s"):format(source.name, what))
end

---@param list any[]
---@return any[]
local function copy(list)
  return table.move(list, 1, #list, 1, {})
end

--- The positions of a platform's devices of one type. Saved clinfo output has only each device's own type.
---@param source clua.Source
---@param platform clua.Platform
---@param type clua.Constant
---@return integer[]? numbers
---@return integer? code
local function numbers_of_type(source, platform, type)
  local listed = (recorded.part(platform).device_types or {})[type.word]
  if listed and failure.code(listed) ~= NOT_RECORDED then
    return not failure.code(listed) and listed or nil, failure.code(listed)
  end
  local numbers = {}
  for position, device in ipairs(source.devices(platform, cl.CL_DEVICE_TYPE_ALL) or {}) do
    local bits, code = source.answer(device, queries.rows.CL_DEVICE_TYPE.value)
    if not bits then
      return nil, code
    end
    numbers[#numbers + 1] = bits & type.value ~= 0 and position - 1 or nil
  end
  if type.value == cl.CL_DEVICE_TYPE_DEFAULT and not numbers[1] then
    return nil, NOT_RECORDED
  end
  return numbers
end

---@param source clua.Source
---@param platform clua.Platform
---@param all clua.Device[]
---@param mask integer
---@return clua.Device[]? devices
---@return integer? code
local function devices_of_types(source, platform, all, mask)
  local is_listed, known_bits = {}, 0
  for _, type in ipairs(families.get("device_type").list) do
    known_bits = known_bits | type.value
    if mask & type.value ~= 0 then
      local numbers, code = numbers_of_type(source, platform, type)
      if not numbers then
        return nil, code
      end
      for _, number in ipairs(numbers) do
        is_listed[number + 1] = true
      end
    end
  end
  if mask == 0 or mask & ~known_bits ~= 0 then
    return nil, NOT_RECORDED
  end
  local devices = {}
  for position, device in ipairs(all) do
    devices[#devices + 1] = is_listed[position] and device or nil
  end
  return devices
end

---@param object clua.Object
---@param query integer|string
---@return any, string?, integer?
local function get_info(object, query)
  local kind = objects.kind(object)
  local source = objects.check(object, kind or "device")
  local number = queries.resolve(kind or "device", query)
  local value, code = nil, NOT_RECORDED ---@type any, integer?
  if queries.by_number[number] then
    value, code = source.answer(object, number)
  end
  if value == nil then
    return failure.ofQuery(number, code --[[@as integer]])
  end
  return unsigned.rounded(value)
end

local function not_recorded()
  return nil, NOT_RECORDED
end

---@param record table
---@param name string for messages
---@return clua.Source
function recorded.new(record, name)
  local source = { name = name, host = values.readData(record.host), getInfo = get_info, subDevices = not_recorded }
  local made = {}

  ---@param kind clua.Kind
  ---@param parts table[]
  ---@return any[]
  local function objects_of(kind, parts)
    if not made[parts] then
      made[parts] = {}
      for position, part in ipairs(parts) do
        made[parts][position] = recorded.object(kind, source, part)
      end
    end
    return made[parts]
  end

  ---@param query clua.Query
  ---@param index string|false
  ---@return clua.Object|false
  local function object_at(query, index)
    if not index then
      return false
    end
    local platform, device = index:match(query.type == "platform" and "^(%d+)$" or "^(%d+):(%d+)$")
    local object = platform and objects_of("platform", record.platforms)[tonumber(platform) + 1]
    if object and device then
      object = objects_of("device", recorded.part(object).devices)[tonumber(device) + 1]
    end
    return object or recorded.damaged(source, query.name)
  end

  function source.answer(object, number)
    local query, part = queries.by_number[number], recorded.part(object)
    if query.object == "context" then
      return require("clua.snapshot.contexts").answer(part, query)
    end
    local stored = part.info[query.name]
    if stored == nil then
      local refusal = part.refused[query.name] or NOT_RECORDED
      return nil, failure.code(refusal) or recorded.damaged(source, query.name)
    end
    local value = values.read(query, stored)
    if value == nil then
      recorded.damaged(source, query.name)
    elseif query.type ~= "platform" and query.type ~= "device" then
      return value
    elseif not query.array then
      return object_at(query, value)
    end
    for position, index in ipairs(value) do
      value[position] = object_at(query, index) or recorded.damaged(source, query.name)
    end
    return value
  end

  function source.platforms()
    if record.platforms_refused then
      return nil, failure.code(record.platforms_refused)
    end
    return copy(objects_of("platform", record.platforms))
  end

  function source.devices(platform, type)
    local part = recorded.part(platform)
    if part.devices_refused then
      return nil, failure.code(part.devices_refused)
    end
    local all = objects_of("device", part.devices)
    if type == cl.CL_DEVICE_TYPE_ALL or not all[1] then
      return copy(all)
    end
    return devices_of_types(source, platform, all, type)
  end

  function source.offlineDevices(platform)
    local part = recorded.part(platform)
    if part.offline_refused or not part.offline_devices then
      return nil, failure.code(part.offline_refused) or NOT_RECORDED
    end
    return copy(objects_of("device", part.offline_devices))
  end

  function source.library(platform)
    return values.readData(recorded.part(platform).library)
  end

  function source.probe(devices, wanted)
    local probes = {}
    for position, device in ipairs(devices) do
      probes[position] = {
        kernel_probe = wanted.kernel_probe and values.readData(recorded.part(device).kernel_probe) or nil,
        image_formats = wanted.image_formats and require("clua.snapshot.contexts").imageUses(device) or nil,
      }
    end
    return probes, wanted.null_platform and values.readData(record.null_platform) or nil
  end

  function source.createContext(properties, devices)
    return require("clua.snapshot.contexts").create(source, properties, devices)
  end

  function source.createContextFromType(properties, type)
    return require("clua.snapshot.contexts").createFromType(source, properties, type, record.null_platform)
  end

  function source.imageFormats(context, flags, type)
    return require("clua.snapshot.contexts").imageFormats(context, flags, type)
  end

  function source.build()
    return failure.check("clBuildProgram", not_recorded())
  end

  function source.faults()
    return values.readData(record.faults)
  end

  function source.loader()
    return values.readData(record.loader)
  end

  function source.origin()
    return { time = record.time, environment = values.readData(record.environment) }
  end

  return source
end

return recorded
