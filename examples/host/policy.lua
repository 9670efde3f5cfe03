-- Of the devices that the host offers, takes the one with double precision and the most memory.
local devices = ...

local best
for _, device in ipairs(devices) do
  if device.fp64 and (not best or device.global_mem_size > best.global_mem_size) then
    best = device
  end
end
return assert(best, "no device has double precision")
