-- Eight scripted devices whose compiler takes 100 ms.
local measure = require "spec.bench.measure"
local scripted = require "spec.support.scripted"

return function()
  local devices = { {}, {}, {}, {}, {}, {}, {}, {} }
  devices.faults = { { call = "clBuildProgram", action = "sleep", seconds = 0.1 } }
  local ours, theirs = measure.commands({ measure.clua .. " dump", "clinfo" }, 5, scripted.devices(devices).env)
  measure.heading("8 devices whose build takes 100 ms", "`clua dump`, ms", "`clinfo`, ms", "Times as fast")
  measure.row(ours, theirs, theirs / ours)
end
