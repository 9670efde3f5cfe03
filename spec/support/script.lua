-- Runs Lua code in a process of its own, as a loader reads its settings only once.
--
--   script.value(machine, "return cl.devices()[1].name")   -- in the stock interpreter that runs the specs
--   script.failure(machine, "cl.devices(1)")               -- the message of the error that the code raises
--
-- The code sees `cl`, and `device` and `platform`, the first of each. Values come back through JSON.
require "clua"
local json = require "clua.json"
local shell = require "spec.support.shell"

local script = { interpreter = "lua" .. _VERSION:match "%d%.%d" }

local PRELUDE = [[
local cl = require "clua"
local _ENV = setmetatable({}, { __index = function(_, name)
  return name == "device" and cl.devices()[1] or name == "platform" and cl.getPlatformIDs()[1] or _G[name]
end })
local function run() ]]

local EPILOGUE = [[

end
local json, results = require "clua.json", table.pack(run())
for i = 1, results.n do
  if results[i] == nil then results[i] = json.null end
end
results.n = nil
io.write("\n", json.encode(results))]]

function script.value(machine, code)
  local result = shell.run({ script.interpreter, "-" }, { env = machine.env, stdin = PRELUDE .. code .. EPILOGUE })
  assert(result.status == 0, ("status %d: %s"):format(result.status, result.stderr))
  local values = assert(json.decode(result.stdout:match "[^\n]*$"))
  local count = #values
  for position = 1, count do
    if values[position] == json.null then
      values[position] = nil
    end
  end
  return table.unpack(values, 1, count)
end

function script.failure(machine, code)
  local is_done, message = script.value(machine, "return pcall(function() " .. code .. " end)")
  assert(not is_done, "no error was raised by: " .. code)
  return message
end

return script
