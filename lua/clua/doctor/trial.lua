--- Tries drivers in supervised children, so that none is ever loaded into the doctor's own process.
local child = require "clua.child"
local icd = require "clua.icd"
local json = require "clua.json"
local values = require "clua.snapshot.values"

local trial = {}

---@class clua.TriedPlatform
---@field name string
---@field library? string
---@field devices table[] each with index, name, type, vendor_id, pci, uuid, duplicate_of and ailment
---@field refusal? string of clGetDeviceIDs

---@class clua.Trial
---@field platforms clua.TriedPlatform[]
---@field path? string
---@field fault? string "crashed (SIGSEGV) at load, in clGetPlatformIDs"
---@field output? string the last line that a driver printed before its fault
---@field load_error? string dlopen's
---@field is_loader? boolean
---@field offered? integer the platforms that the library itself counts; nil when it is no driver
---@field code? integer its error code for that
---@field loader? clua.Loader
---@field paths? (string|false)[]

--- Named as the culprit, it keeps the child's supervisor from a search of its own.
local ANY_DRIVER = { [require("clua.live").ALONE_VARIABLE] = "a driver" }

---@param count integer
---@return table options
local function for_drivers(count)
  return { environment = ANY_DRIVER, timeout = require("clua.core.process").timeout() * count }
end

---@param result clua.ChildResult
---@return clua.Trial
local function fault_of(result)
  local before, message = result.stderr:match "^(.*)clua: ([^\n]*)"
  local fault = "ended with status " .. result.status
  for _, verb in ipairs { "crashed %(", "hung %(", "called exit%(" } do
    fault = (message or ""):match(".* (" .. verb .. ".*)") or fault
  end
  local printed = require("clua.text").trim((before or result.stderr):sub(-1000))
  return { platforms = {}, fault = fault:gsub(" on %a+ [%d:]+$", ""), output = printed:match "[^\n]+$" }
end

---@param options {environment: table<string, string>, timeout: number?}
---@param ... string|boolean the arguments of `subject.run`
---@return clua.Trial
local function run(options, ...)
  local words = {}
  for position, argument in ipairs { ... } do
    words[position] = ("%q"):format(argument)
  end
  local code = ('require("clua.doctor.subject").run(%s)'):format(table.concat(words, ", "))
  local result = child.run({ "-e", code }, options)
  local answer = result.status == 0 and values.readData(json.decode(result.stdout)) or fault_of(result)
  answer.platforms = answer.platforms or {}
  return answer
end

---@param library string
---@return clua.Trial
function trial.locate(library)
  return run(for_drivers(1), "locate", library)
end

--- All drivers, through the loader.
---@param libraries string[] `paths` will give the file of each
---@param is_patient? boolean each driver has the whole timeout to start
---@return clua.Trial
function trial.together(libraries, is_patient)
  return run(for_drivers(is_patient and #libraries or 1), "together", table.unpack(libraries))
end

--- One driver. Its platforms are listed if there is a loader that can be told to load no other.
---@param library string
---@param loader clua.ExaminedLoader
---@param unset? string[] variables to do without
---@return clua.Trial
function trial.alone(library, loader, unset)
  local is_eager = loader.rules.is_khronos == true
  return run(
    { environment = icd.alone(library) },
    "alone",
    library,
    is_eager,
    loader.can_choose,
    table.unpack(unset or {})
  )
end

--- Starts two drivers in one process.
---@param first string
---@param second string
---@return clua.Trial
function trial.pair(first, second)
  return run(for_drivers(2), "start", first, second)
end

---@param platforms clua.TriedPlatform[]
---@return table[]
function trial.devices(platforms)
  local devices = {}
  for _, platform in ipairs(platforms) do
    table.move(platform.devices, 1, #platform.devices, #devices + 1, devices)
  end
  return devices
end

return trial
