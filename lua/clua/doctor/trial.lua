--- Tries drivers in supervised children, so that none is ever loaded into the doctor's own process.
local child = require "clua.child"
local icd = require "clua.icd"
local json = require "clua.json"
local values = require "clua.snapshot.values"

local trial = {}

---@class clua.TriedPlatform
---@field name string
---@field library? string
---@field devices table[] each with index, name, type, vendor_id, pci, uuid and duplicate_of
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

---@param environment table<string, string>
---@param ... string|boolean the arguments of `subject.run`
---@return clua.Trial
local function run(environment, ...)
  local words = {}
  for position, argument in ipairs { ... } do
    words[position] = ("%q"):format(argument)
  end
  local code = ('require("clua.doctor.subject").run(%s)'):format(table.concat(words, ", "))
  local result = child.run({ "-e", code }, { environment = environment })
  local answer = result.status == 0 and values.readData(json.decode(result.stdout)) or fault_of(result)
  answer.platforms = answer.platforms or {}
  return answer
end

---@param library string
---@return clua.Trial
function trial.locate(library)
  return run(ANY_DRIVER, "locate", library)
end

--- All drivers, through the loader.
---@param libraries string[] `paths` will give the file of each
---@return clua.Trial
function trial.together(libraries)
  return run(ANY_DRIVER, "together", table.unpack(libraries))
end

--- One driver. Its platforms are listed if there is a loader that can be told to load no other.
---@param library string
---@param loader clua.ExaminedLoader
---@param unset? string[] variables to do without
---@return clua.Trial
function trial.alone(library, loader, unset)
  local is_eager = loader.rules.is_khronos == true
  return run(icd.alone(library), "alone", library, is_eager, loader.can_choose, table.unpack(unset or {}))
end

--- Starts two drivers in one process.
---@param first string
---@param second string
---@return clua.Trial
function trial.pair(first, second)
  return run(ANY_DRIVER, "start", first, second)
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
