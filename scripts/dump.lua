-- Reports on platforms and devices.
local cl = require "clua"
local cli = require "clua.cli"
local flags = require "clua.clinfo.flags"

local parser = cli.parser("dump", "Report on OpenCL platforms and devices.")
flags.add(parser)

cli.run(parser, { ... }, function(args)
  local format, wanted, options = flags.resolve(args)
  local inventory = cl.inventory(wanted)
  flags.checkDevices(inventory, args)
  cli.write(cl.format(inventory, format, options))
end)
