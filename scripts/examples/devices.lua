#!/usr/bin/env clua
-- Lists every platform and device with its type, then makes a GPU context and counts its devices.
local cl = require "clua"
local printable = require("clua.text").printable

for _, platform in ipairs(assert(cl.getPlatformIDs())) do
  print(printable(platform.name or "(no name)"))
  for _, device in ipairs(platform:getDeviceIDs(cl.CL_DEVICE_TYPE_ALL) or {}) do
    print(("  %s  %s  %s"):format(device.index, device.type, printable(device.name or "(no name)")))
  end
end

local gpu = assert(cl.devices "gpu")[1]
if not gpu then
  print "No GPU."
  return
end
local context = assert(cl.createContextFromType({ cl.CL_CONTEXT_PLATFORM, gpu.platform }, cl.CL_DEVICE_TYPE_GPU))
print("Devices in the GPU context: " .. assert(context:getInfo(cl.CL_CONTEXT_NUM_DEVICES)))
context:close()
