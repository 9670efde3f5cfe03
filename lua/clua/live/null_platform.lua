--- What the loader does when a program names no platform.
local cl = require "clua"
local core = require "clua.core"
local failure = require "clua.failure"
local places = require "clua.places"
local refusal_text = require "clua.clinfo.refusal"

---@class clua.NullCall
---@field call string
---@field result string
---@field code? integer with which a context from a type was refused
---@field platform? string the name of the platform that a context was made on
---@field devices? string[] the names of its devices
---@field indexes? string[] their indexes

---@class clua.NullPlatform
---@field platform? string the index of the platform that NULL stands for
---@field calls clua.NullCall[]

local NO_PLATFORM, NO_DEVICES, BAD_TYPE =
  "No platform", "No devices found in platform", "Invalid device type for platform"
local LISTING_RESULTS = { [cl.CL_INVALID_PLATFORM] = NO_PLATFORM, [cl.CL_DEVICE_NOT_FOUND] = NO_DEVICES }
local FROM_TYPE_RESULTS = {
  [cl.CL_INVALID_PLATFORM] = NO_PLATFORM,
  [cl.CL_DEVICE_NOT_FOUND] = NO_DEVICES,
  [cl.CL_DEVICE_NOT_AVAILABLE] = "No devices available in platform",
  [cl.CL_INVALID_DEVICE_TYPE] = BAD_TYPE,
  [cl.CL_INVALID_VALUE] = BAD_TYPE,
}
local TYPES = { "DEFAULT", "CPU", "GPU", "ACCELERATOR", "CUSTOM", "ALL" }

---@param call string
---@param code integer
---@param results? table<integer, string>
---@return string
local function failed(call, code, results)
  return results and results[code] or refusal_text(failure.new(call, code))
end

---@param object clua.Object
---@param query string
---@return string
local function text_of(object, query)
  local value, code = core.answer(object, cl[query])
  return value or failed(query, code)
end

---@param platform clua.Platform
---@return string
local function success(platform)
  local suffix = core.answer(platform, cl.CL_PLATFORM_ICD_SUFFIX_KHR) or ("P" .. places.index(platform))
  return "Success [" .. suffix .. "]"
end

---@param platform clua.Platform
---@return clua.Device?
local function first_device(platform)
  return (places.devices(platform) or {})[1]
end

--- With no device to ask, the default platform can only be guessed: the first that has none.
---@param platforms clua.Platform[]
---@return clua.Platform? platform
---@return string result
local function guess_default(platforms)
  local empty = {}
  for _, platform in ipairs(platforms) do
    empty[#empty + 1] = not first_device(platform) and platform or nil
  end
  if #empty == 1 then
    return empty[1], ("%s [%s?]"):format(NO_DEVICES, text_of(empty[1], "CL_PLATFORM_NAME"))
  end
  return empty[1], "<error: 0 devices, multiple matching platforms!>"
end

---@param platforms clua.Platform[]
---@return clua.Platform? platform
---@return string result
local function find_default(platforms)
  local devices, code = core.devices(nil, cl.CL_DEVICE_TYPE_ALL)
  if not devices and code ~= cl.CL_DEVICE_NOT_FOUND then
    return nil, failed("clGetDeviceIDs", code, LISTING_RESULTS)
  elseif not (devices and devices[1]) then
    return guess_default(platforms)
  end
  local platform, refusal = places.platform(devices[1])
  return platform, platform and success(platform) or failed("CL_DEVICE_PLATFORM", refusal or failure.BAD_ANSWER)
end

--- The kernel probe has usually made this very call.
---@param platform clua.Platform
---@param jobs clua.ProbeJob[]
---@param open userdata[] takes the contexts that are made
---@return string
local function try_context(platform, jobs, open)
  local device = first_device(platform)
  if not device then
    return NO_DEVICES
  end
  for _, job in ipairs(jobs) do
    if job.device == device and not job.needed_platform then
      return job.call == "clCreateContext" and failed(job.call, job.code) or success(platform)
    end
  end
  local context, code = core.createContext(nil, { device })
  open[#open + 1] = context
  return context and success(platform) or failed("clCreateContext", code)
end

---@param platforms clua.Platform[]
---@param default clua.Platform?
---@return clua.Platform?
local function find_other(platforms, default)
  for _, platform in ipairs(platforms) do
    if platform ~= default and first_device(platform) then
      return platform
    end
  end
end

---@param type_name string
---@param open userdata[]
---@return clua.NullCall
local function try_type(type_name, open)
  local call = { call = ("clCreateContextFromType(NULL, %s)"):format(type_name) }
  local context, code = core.createContextFromType(nil, cl[type_name])
  if not context then
    call.result, call.code = failed("clCreateContextFromType", code, FROM_TYPE_RESULTS), code
    return call
  end
  open[#open + 1] = context
  local devices, refusal = core.answer(context, cl.CL_CONTEXT_DEVICES)
  call.result = devices and ("Success (%d)"):format(#devices) or failed("CL_CONTEXT_DEVICES", refusal)
  if devices and devices[1] then
    local platform = places.platform(devices[1])
    call.platform, call.devices, call.indexes = platform and text_of(platform, "CL_PLATFORM_NAME"), {}, {}
    for position, device in ipairs(devices) do
      call.devices[position] = text_of(device, "CL_DEVICE_NAME")
      call.indexes[#call.indexes + 1] = places.index(device)
    end
  end
  return call
end

---@param platforms clua.Platform[]
---@param default clua.Platform?
---@param listing string the result of clGetDeviceIDs
---@param jobs clua.ProbeJob[]
---@return clua.NullCall[]
local function make_calls(platforms, default, listing, jobs)
  local name, code = core.defaultPlatformAnswer(cl.CL_PLATFORM_NAME)
  -- Contexts stay open to the end: a driver may start its device anew for a first one.
  local open = {}
  local calls = {
    {
      call = "clGetPlatformInfo(NULL, CL_PLATFORM_NAME, ...)",
      result = name or failed("CL_PLATFORM_NAME", code, LISTING_RESULTS),
    },
    { call = "clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, ...)", result = listing },
    {
      call = "clCreateContext(NULL, ...) [default]",
      result = default and try_context(default, jobs, open) or NO_PLATFORM,
    },
  }
  if #platforms > 1 or not default then
    local other = find_other(platforms, default)
    local result = other and try_context(other, jobs, open) or "<error: no devices in non-default plaforms>"
    calls[#calls + 1] = { call = "clCreateContext(NULL, ...) [other]", result = result }
  end
  for _, type_name in ipairs(TYPES) do
    calls[#calls + 1] = try_type("CL_DEVICE_TYPE_" .. type_name, open)
  end
  for _, context in ipairs(open) do
    core.close(context)
  end
  return calls
end

---@param jobs clua.ProbeJob[] contexts that are already open
---@param wanted? clua.InventoryOptions with `null_platform = "index"`, no call that makes a context is tried
---@return clua.NullPlatform?
return function(jobs, wanted)
  local platforms = places.platforms(require "clua.live")
  if not (platforms and platforms[1]) then
    return nil
  end
  local default, listing = find_default(platforms)
  local is_index_only = wanted and wanted.null_platform == "index"
  return {
    platform = default and places.index(default),
    calls = is_index_only and {} or make_calls(platforms, default, listing, jobs),
  }
end
