-- Reports on platforms and devices.
local cl = require "clua"
local cli = require "clua.cli"

local parser = cli.parser("dump", "Report on OpenCL platforms and devices.")

cli.run(parser, { ... }, function()
  cli.write(cl.format(cl.inventory(), "human"))
end)
