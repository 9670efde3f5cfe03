#!/usr/bin/env clua
-- Prints the limits that a kernel launcher needs, for the first device that matches an expression.
-- Usage: limits.lua [EXPR]
local cl = require "clua"

local device = assert(cl.devices((...)))[1]
if not device then
  io.stderr:write "no device matches\n"
  os.exit(1)
end

-- stylua: ignore
local LIMITS = {
  "max_compute_units", "max_work_group_size", "max_work_item_sizes", "local_mem_size", "global_mem_size",
  "max_mem_alloc_size", "max_constant_buffer_size",
}

print("DEVICE = " .. device.index)
for _, field in ipairs(LIMITS) do
  local value = device[field] or error("the driver refuses " .. field)
  print(("%s = %s"):format(field:upper(), type(value) == "table" and table.concat(value, " ") or value))
end
