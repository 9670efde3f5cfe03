-- Records all that this machine answers, for `--from` and `clua diff`.
local cl = require "clua"
local cli = require "clua.cli"
local snapshot = require "clua.snapshot"

local parser = cli.parser("snapshot", "Record this machine as JSON, to run scripts against or to compare.")
parser:option("-o --output", "Write to this file, whole or not at all."):argname "FILE"
parser:flag("--anonymize", "Leave out the host name, UUIDs and users' paths.")

cli.run(parser, { ... }, function(args)
  cli.write(snapshot.take(cl, { anonymize = args.anonymize }), args.output)
end)
