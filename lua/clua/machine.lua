--- The query functions of `cl`, over any source.
local arguments = require "clua.arguments"
local failure = require "clua.failure"
local objects = require "clua.objects"
local places = require "clua.places"

local machine = {}

---@class clua.Fault
---@field library? string the driver's
---@field call string
---@field query? string
---@field cause string "crashed (SIGSEGV)"
---@field message string one line that says it all

---@alias clua.Filter string|fun(device: clua.Device): any

---@type table<clua.Machine, clua.Source>
local sources = setmetatable({}, { __mode = "k" })

---@param source clua.Source
---@param object? clua.Object
local function check_belongs(source, object)
  if object and objects.source(object) ~= source then
    error(("this %s belongs to another machine"):format(objects.kind(object)), 3)
  end
end

---@param source clua.Source
---@return clua.Machine
function machine.new(source)
  ---@class clua.Machine: clua.Constants
  local Machine = setmetatable({}, { __index = require "clua" })

  ---@return clua.Platform[]? platforms, string? message, integer? code
  function Machine.getPlatformIDs()
    return failure.check("clGetPlatformIDs", places.platforms(source))
  end

  --- The devices of all platforms. If a platform refuses to list its own, a message and a code follow.
  ---@param filter? clua.Filter
  ---@return clua.Device[]? devices, string? message, integer? code
  function Machine.devices(filter)
    local select = filter ~= nil and require("clua.filter").selector(filter)
    local devices, message, code = places.allDevices(source)
    if devices and select then
      devices = select(devices)
    end
    if code then
      return devices, message, code
    end
    return devices
  end

  ---@param properties? table such as `{ cl.CL_CONTEXT_PLATFORM, platform }`
  ---@param devices clua.Device[]|clua.Device
  ---@return clua.Context? context, string? message, integer? code
  function Machine.createContext(properties, devices)
    local list, platform = arguments.contextProperties(properties)
    devices = arguments.devices(devices)
    check_belongs(source, platform)
    for _, device in ipairs(devices) do
      check_belongs(source, device)
      platform = platform or places.platform(device)
      -- A driver would take another driver's device for one of its own, and crash.
      if places.platform(device) ~= platform then
        return nil, "clCreateContext: CL_INVALID_DEVICE (not all on one platform)", failure.code "CL_INVALID_DEVICE"
      end
    end
    return failure.check("clCreateContext", source.createContext(list, devices))
  end

  ---@param properties? table such as `{ cl.CL_CONTEXT_PLATFORM, platform }`
  ---@param type integer
  ---@return clua.Context? context, string? message, integer? code
  function Machine.createContextFromType(properties, type)
    local list, platform = arguments.contextProperties(properties)
    type = arguments.integer("device type", type)
    check_belongs(source, platform)
    return failure.check("clCreateContextFromType", source.createContextFromType(list, type))
  end

  --- Collects answers into plain tables.
  ---@param options? clua.InventoryOptions
  ---@return clua.Inventory
  function Machine.inventory(options)
    return require("clua.inventory").collect(source, options or {})
  end

  --- The crashes and hangs that left answers missing.
  ---@return clua.Fault[]
  function Machine.faults()
    return source.faults()
  end

  --- The machine's name, unless a snapshot has none.
  ---@return string?
  function Machine.host()
    return source.host
  end

  sources[Machine] = source
  return Machine
end

local in_use, find_source

--- Has `cl` answer from another source, which is found when first needed.
---@param find fun(): clua.Source
function machine.use(find)
  in_use, find_source = nil, find
end

--- The machine behind `cl`.
---@return clua.Machine
function machine.inUse()
  in_use = in_use or machine.new((find_source or require("clua.live").usable)())
  return in_use
end

--- The faults of the machine behind `cl`, if it was asked anything.
---@return clua.Fault[]
function machine.faultsSoFar()
  return in_use and in_use.faults() or {}
end

---@param of clua.Machine `cl` too
---@return clua.Source
function machine.source(of)
  return sources[of] or sources[machine.inUse()]
end

return machine
