#!/usr/bin/env clua
-- Prints each property of each device by name, with "not available" where the driver refuses.
local cl = require "clua"
local text = require "clua.text"

---@param value any
---@return string
local function show(value)
  if type(value) == "userdata" then
    return value.index or "a sub-device"
  elseif type(value) ~= "table" then
    return text.printable(tostring(value))
  end
  local items = {}
  for position, key in ipairs(text.sortedKeys(value)) do
    items[position] = (type(key) == "string" and key .. "=" or "") .. show(value[key])
  end
  return "{" .. table.concat(items, ", ") .. "}"
end

for _, device in ipairs(assert(cl.devices())) do
  print("Device " .. device.index)
  for _, query in ipairs(cl.queries) do
    if query.object == "device" then
      local value = device:getInfo(query.value)
      local is_binary = value and (query.type == "uuid" or query.type == "luid")
      print(
        ("  %s: %s"):format(
          query.name,
          value == nil and "not available" or is_binary and text.hex(value) or show(value)
        )
      )
    end
  end
end
