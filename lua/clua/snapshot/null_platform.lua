--- The devices that a recorded machine gave to clCreateContextFromType with no platform.
local cl = require "clua"
local failure = require "clua.failure"
local families = require "clua.families"
local places = require "clua.places"

---@param null_platform any the record's, of which nothing is checked
---@param type_bits integer
---@return table? call
local function find_call(null_platform, type_bits)
  local constant = families.get("device_type").by_value[type_bits]
  local name = constant and constant.name or type_bits == cl.CL_DEVICE_TYPE_ALL and "CL_DEVICE_TYPE_ALL"
  for _, call in ipairs(name and type(null_platform.calls) == "table" and null_platform.calls or {}) do
    if type(call) == "table" and call.call == ("clCreateContextFromType(NULL, %s)"):format(name) then
      return call
    end
  end
end

---@param source clua.Source
---@param null_platform table
---@param type_bits integer
---@return clua.Device[]? devices
---@return integer? code
return function(source, null_platform, type_bits)
  local call = find_call(null_platform, type_bits) or {}
  if type(call.indexes) ~= "table" then
    return nil, failure.code(call.code) or failure.NOT_RECORDED
  end
  local by_index, devices = {}, {}
  for _, device in ipairs(places.allDevices(source) or {}) do
    by_index[places.index(device)] = device
  end
  for position, index in ipairs(call.indexes) do
    devices[position] = by_index[index]
    if not devices[position] then
      return nil, failure.NOT_RECORDED
    end
  end
  return devices
end
