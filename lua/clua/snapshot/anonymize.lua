--- Removes what names a machine or its user. Paths and variables are kept only where they are known to be harmless.
local queries = require "clua.queries"

local ANONYMOUS = "anonymous"

--- Where packages put drivers and loaders.
-- stylua: ignore
local SYSTEM_FOLDERS = {
  "^/lib", "^/usr/lib", "^/usr/local/lib", "^/usr/local/cuda", "^/usr/local/nvidia/", "^/opt/rocm", "^/opt/amdgpu",
  "^/opt/intel/", "^/etc/OpenCL/",
}

--- As in CUDA_VISIBLE_DEVICES=GPU-1a2b3c4d.
local UUID_PATTERNS = { ("%x"):rep(8) .. ("%-%x%x%x%x"):rep(3) .. "%-" .. ("%x"):rep(12), "%f[%w]GPU%-%x%x%x%x[%x-]*" }

--- A library's name tells which driver it is. Any other name may be a person's.
---@param path string
---@return string
local function hide_path(path)
  for _, folder in ipairs(SYSTEM_FOLDERS) do
    if path:find(folder) and path:find "^[%w/._+-]*$" and not path:find "%.%." then
      return path
    end
  end
  return path:match "^lib[%w_+-]*%.so[%d.]*$" or ("/" .. ANONYMOUS .. (path:match "/lib[%w_+-]*%.so[%d.]*$" or ""))
end

--- Text that a driver or clua wrote. Nothing marks the end of a path in it, so one runs to the last slash.
---@param value string
---@param host string?
---@return string
local function scrub(value, host)
  value = value:gsub("%f[%w/._+-]/[%w.].*", function(run)
    local path, rest = run:match "^(.*/[^%s,)]*)(.*)$"
    return hide_path(path) .. rest
  end)
  for _, pattern in ipairs(UUID_PATTERNS) do
    value = value:gsub(pattern, ANONYMOUS)
  end
  return host and value:gsub("%f[%w_]" .. host:gsub("%p", "%%%0") .. "%f[^%w_]", ANONYMOUS) or value
end

--- A variable may hold anything, so only plain words and numbers, and lists of paths, are kept.
---@param value string
---@param host string?
---@return string
local function scrub_variable(value, host)
  if value:find "^[%w_, -]*$" or value:find "^[%d.:,]*$" and not value:find "%d+%.%d+%.%d+%.%d+" then
    return scrub(value, host)
  end
  return (value:find "/" or value:find "%.so") and value:gsub("[^:]+", hide_path) or ANONYMOUS
end

---@param data any
---@param host string?
---@return any
local function scrub_all(data, host)
  if type(data) == "table" then
    for key, value in pairs(data) do
      data[key] = scrub_all(value, host)
    end
  end
  return type(data) == "string" and scrub(data, host) or data
end

--- Equal identifiers stay equal and different ones different, so duplicates are still found.
---@param entry clua.Entry
---@param stand_ins table<string|integer, string> by identifier; the list counts them
---@param host string?
local function scrub_answers(entry, stand_ins, host)
  for _, query in ipairs(queries.rows) do
    if query.type == "string" and not query.separator then
      entry.info[query.name] = scrub_all(entry.info[query.name], host)
    end
    local id = (query.type == "uuid" or query.type == "luid") and entry.info[query.name]
    if id and id:find "[^\0]" then
      if not stand_ins[id] then
        stand_ins[#stand_ins + 1] = id
        stand_ins[id] = ("\0"):rep(#id - 4) .. (">I4"):pack(#stand_ins)
      end
      entry.info[query.name] = stand_ins[id]
    end
  end
end

---@param inventory clua.Inventory|table
return function(inventory)
  local host, stand_ins = #(inventory.host or "") > 2 and inventory.host or nil, {}
  inventory.host = nil
  for name, value in pairs(inventory.environment or {}) do
    inventory.environment[name] = scrub_variable(value, host)
  end
  for _, fault in ipairs(inventory.faults) do
    fault.library, fault.message = fault.library and hide_path(fault.library), scrub(fault.message, host)
  end
  if inventory.loader then
    inventory.loader.path = inventory.loader.path and hide_path(inventory.loader.path)
  end
  scrub_all(inventory.null_platform, host)
  for _, platform in ipairs(inventory.platforms) do
    platform.library = platform.library and hide_path(platform.library)
    scrub_answers(platform, stand_ins, host)
    for _, devices in ipairs { platform.devices, platform.offline_devices } do
      for _, device in ipairs(devices) do
        scrub_answers(device, stand_ins, host)
        if device.kernel_probe then
          device.kernel_probe.log = nil
        end
      end
    end
  end
end
