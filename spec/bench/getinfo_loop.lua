-- Prints the nanoseconds of each of the four queries, through getInfo or through a field.
local cl = require "clua"

local CALLS = 2000000
local device, is_field = cl.devices()[1], ... == "field"

for _, field in ipairs { "max_compute_units", "name", "global_mem_size", "max_work_item_sizes" } do
  local query, start = cl["CL_DEVICE_" .. field:upper()], os.clock()
  if is_field then
    for _ = 1, CALLS do
      local _ = device[field]
    end
  else
    for _ = 1, CALLS do
      device:getInfo(query)
    end
  end
  print((os.clock() - start) / CALLS * 1e9)
end
