--- cl.probe: a snapshot of this machine, taken by a child process.
local read = require "clua.snapshot.read"

local probe = {}

---@class clua.ProbeOptions
---@field timeout? number seconds that one driver call may take
---@field max_age? number accept a cached answer this young, in seconds

local NOT_STARTED = 127

---@param options {timeout: number?, environment: table<string, string>?}
---@return string? snapshot
---@return string? message
function probe.take(options)
  local result = require("clua.child").run({ "snapshot" }, options)
  if result.stdout ~= "" then
    return result.stdout
  end
  local reason = result.stderr:match "([^\n]+)\n*$" or ("the child process ended with status " .. result.status)
  if result.status == NOT_STARTED then
    return nil, "a driver is already running in this process, so cl.probe needs the clua program: " .. reason
  end
  return nil, (reason:gsub("^clua: ", ""))
end

---@param options clua.ProbeOptions
local function check_options(options)
  if type(options) ~= "table" then
    error("bad probe options (table expected, got " .. type(options) .. ")", 4)
  end
  for name, value in pairs(options) do
    if name ~= "timeout" and name ~= "max_age" then
      error(require("clua.spelling").unknown("probe option", tostring(name), { timeout = true, max_age = true }), 4)
    elseif type(value) ~= "number" or not (value > 0 or value == 0 and name == "max_age") then
      error(("bad %s (a positive number of seconds expected)"):format(name), 4)
    end
  end
end

---@param options clua.ProbeOptions
---@return clua.Source? source
---@return string? message
function probe.source(options)
  check_options(options)
  local function take()
    local text, message = probe.take { timeout = options.timeout }
    if not text then
      return nil, message
    end
    local source, problem = read.text(text, "the probe of this machine")
    return source, problem, text
  end
  if options.max_age then
    return require("clua.cache").serve(options, take)
  end
  local source, message = take()
  return source, message
end

return probe
