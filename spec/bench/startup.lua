-- What the program and the module cost before any query.
local measure = require "spec.bench.measure"

return function()
  local commands = { "lua5.4 -e ''", measure.clua .. " -e ''", [[lua5.4 -e 'require "clua"']] }
  local times = { measure.commands(commands, 501, { LUA_CPATH = measure.build .. "/?.so" }) }
  measure.heading("Start-up", "Command", "ms")
  for position, command in ipairs(commands) do
    measure.row("`" .. command:gsub("^%S*/", "") .. "`", times[position])
  end
end
