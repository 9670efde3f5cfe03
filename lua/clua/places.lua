--- Lists platforms and devices, and knows where each stands in the loader's order.
local cl = require "clua"
local failure = require "clua.failure"
local objects = require "clua.objects"

local places = {}

local INDEX, PLATFORM = {}, {}
local NO_PLATFORM, NO_DEVICE = failure.code "CL_PLATFORM_NOT_FOUND_KHR", failure.code "CL_DEVICE_NOT_FOUND"

---@param source clua.Source
---@return clua.Platform[]? platforms
---@return integer? code
function places.platforms(source)
  local platforms, code = source.platforms()
  for position, platform in ipairs(platforms or {}) do
    objects.memory(platform)[INDEX] = tostring(position - 1)
  end
  if platforms or code == NO_PLATFORM then
    return platforms or {}
  end
  return nil, code
end

---@param platform clua.Platform
---@param type? integer
---@return clua.Device[]? devices
---@return integer? code
function places.devices(platform, type)
  type = type or cl.CL_DEVICE_TYPE_ALL
  local devices, code = objects.source(platform).devices(platform, type)
  local prefix = type == cl.CL_DEVICE_TYPE_ALL and places.index(platform)
  for position, device in ipairs(devices or {}) do
    local memory = objects.memory(device)
    memory[PLATFORM] = platform
    if prefix then
      memory[INDEX] = prefix .. ":" .. position - 1
    end
  end
  if devices or code == NO_DEVICE then
    return devices or {}
  end
  return nil, code
end

--- The devices of every platform that lists its own, and the first refusal, if there was one.
---@param source clua.Source
---@return clua.Device[]? devices nil when the platforms could not be listed
---@return string? message
---@return integer? code
function places.allDevices(source)
  local platforms, message, code = failure.check("clGetPlatformIDs", places.platforms(source))
  if not platforms then
    return nil, message, code
  end
  local all = {}
  for position, platform in ipairs(platforms) do
    local devices, refusal = places.devices(platform)
    if devices then
      table.move(devices, 1, #devices, #all + 1, all)
    elseif not code then
      message, code = select(2, failure.check(("clGetDeviceIDs on platform %d"):format(position - 1), nil, refusal))
    end
  end
  if code then
    return all, message, code
  end
  return all
end

---@param device clua.Device
---@return clua.Platform? platform
---@return integer? code
---@return string? query_name
function places.platform(device)
  local platform, code = rawget(objects.memory(device), PLATFORM), nil
  if not platform then
    platform, code = objects.source(device).answer(device, cl.CL_DEVICE_PLATFORM)
  end
  return platform or nil, code, code and "CL_DEVICE_PLATFORM"
end

--- "P" or "P:D". A sub-device has none.
---@param object clua.Platform|clua.Device
---@return string?
function places.index(object)
  local memory = objects.memory(object)
  if not rawget(memory, INDEX) then
    if objects.kind(object) == "platform" then
      places.platforms(objects.source(object))
    else
      local platform = places.platform(object --[[@as clua.Device]])
      if platform then
        places.devices(platform)
      end
    end
  end
  return rawget(memory, INDEX)
end

return places
