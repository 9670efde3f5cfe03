#!/usr/bin/env clua
-- Lists the devices of the given types over all platforms, or on the first platform that has one.
-- Usage: by_type.lua [--first] TYPE...   where TYPE is cpu, gpu, accelerator, custom, default or all
local cl = require "clua"
local printable = require("clua.text").printable

local types, is_first_only = 0, false
for _, word in ipairs { ... } do
  if word == "--first" then
    is_first_only = true
  else
    types = types | cl["CL_DEVICE_TYPE_" .. word:upper()]
  end
end

local found = 0
for _, platform in ipairs(assert(cl.getPlatformIDs())) do
  for _, device in ipairs(platform:getDeviceIDs(types ~= 0 and types or cl.CL_DEVICE_TYPE_ALL) or {}) do
    print(device.index, printable(device.name or "(no name)"))
    found = found + 1
  end
  if is_first_only and found > 0 then
    break
  end
end
os.exit(found > 0)
