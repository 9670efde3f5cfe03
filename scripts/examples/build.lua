#!/usr/bin/env clua
-- Says whether an OpenCL C file builds on each device, and with what work-group limits.
-- Usage: build.lua FILE.cl [COMPILER OPTIONS...]
local cl = require "clua"
local printable = require("clua.text").printable

local file = assert(io.open(assert(..., "usage: build.lua FILE.cl [COMPILER OPTIONS...]"), "rb"))
local source, options = assert(file:read "a"), table.concat({ select(2, ...) }, " ")
file:close()

local devices = assert(cl.devices())
local is_built_everywhere = #devices > 0
for _, device in ipairs(devices) do
  local context, message = cl.createContext(nil, { device })
  local program
  if context then
    program, message = context:build(source, options)
    context:close()
  end
  print(("%s %s: %s"):format(device.index, printable(device.name or "(no name)"), program and "builds" or "fails"))
  for line in (message or ""):gmatch "[^\n]+" do
    print("  " .. printable(line))
  end
  for _, kernel in ipairs(program and program.kernels or {}) do
    local limits = "  %s: work-groups up to %s, best in multiples of %s; %s bytes of local memory"
    print(
      limits:format(
        kernel.name,
        kernel.work_group_size,
        kernel.preferred_work_group_size_multiple,
        kernel.local_mem_size
      )
    )
  end
  is_built_everywhere = is_built_everywhere and program ~= nil
end
os.exit(is_built_everywhere)
