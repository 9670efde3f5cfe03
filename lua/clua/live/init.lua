--- The source that asks the drivers in this process.
local cl = require "clua"
local core = require "clua.core"
local failure = require "clua.failure"
local process = require "clua.core.process"

---@class clua.LiveSource: clua.Source
local live = {
  host = process.hostName(),
  getInfo = core.getInfo,
  answer = core.answer,
  devices = core.devices,
  library = core.platformLibrary,
  createContext = core.createContext,
  imageFormats = core.imageFormats,
}

--- The driver that this process was told to load alone, by clua.isolation.
live.ALONE_VARIABLE = "CLUA_DRIVER_ALONE"

---@return table? fault
function live.loadFault()
  for _, fault in ipairs(process.faults()) do
    if fault.at_load then
      return fault
    end
  end
end

--- This source; or, once loading all drivers together has failed, one that asks each in its own process.
---@return clua.Source
function live.usable()
  local fault = live.loadFault()
  if fault and not process.environment()[live.ALONE_VARIABLE] then
    return require("clua.isolation").source(fault)
  end
  return live
end

function live.faults()
  local faults = {}
  for position, fault in ipairs(process.faults()) do
    local library = fault.library or process.environment()[live.ALONE_VARIABLE]
    local message = ("%s %s %s"):format(library or "a driver", fault.cause, fault.place)
    faults[position] =
      { library = library, call = fault.call, query = fault.query, cause = fault.cause, message = message }
  end
  return faults
end

function live.platforms()
  if live.loadFault() then
    return {}
  end
  local path, reason = core.loaderPath()
  if not path and process.faults()[1] then
    return {}
  elseif not path then
    failure.raise(("no OpenCL loader: %s (`clua doctor` says what to install)"):format(reason), 1)
  end
  return core.platforms()
end

function live.createContextFromType(properties, type)
  -- The loader would start the drivers inside this call, where a fault would be blamed on the wrong one.
  live.platforms()
  return core.createContextFromType(properties, type)
end

function live.subDevices(device, properties)
  -- A driver that divides nothing may have no such entry point, and the loader would jump to NULL.
  local supported, code = core.answer(device, cl.CL_DEVICE_PARTITION_PROPERTIES)
  for _, way in ipairs(supported or {}) do
    if way ~= 0 and way == properties[1] then
      return core.subDevices(device, properties)
    end
  end
  return nil, code or failure.code "CL_INVALID_VALUE"
end

function live.offlineDevices(platform)
  local properties = { cl.CL_CONTEXT_PLATFORM, platform, cl.CL_CONTEXT_OFFLINE_DEVICES_AMD, 1 }
  local context, code = core.createContextFromType(properties, cl.CL_DEVICE_TYPE_ALL)
  if not context then
    return nil, code
  end
  local devices, refusal = core.answer(context, cl.CL_CONTEXT_DEVICES)
  -- Offline devices last only as long as their context.
  require("clua.objects").memory(platform)[live.offlineDevices] = context
  return devices, refusal
end

function live.build(context, source, options)
  return require("clua.live.build")(context, source, options)
end

function live.probe(devices, wanted)
  return require("clua.live.probe")(devices, wanted)
end

function live.loader()
  return not live.loadFault() and core.loaderPath() and require("clua.live.loader")() or nil
end

function live.origin()
  return { time = select(2, process.now(true)), environment = require("clua.icd").variables() }
end

return live
