--- Removes what names a machine or its user: the host name, UUIDs and paths outside the system's folders.
local queries = require "clua.queries"

local SYSTEM_FOLDERS =
  { usr = true, lib = true, lib64 = true, lib32 = true, etc = true, dev = true, sys = true, proc = true }

--- Other machine-made names, as in CUDA_VISIBLE_DEVICES=GPU-1a2b3c4d.
local UUID_PATTERNS = { ("%x"):rep(8) .. ("%-%x%x%x%x"):rep(3) .. "%-" .. ("%x"):rep(12), "%f[%w]GPU%-%x[%x-]+" }

---@param path string
---@return string
local function hide_path(path)
  local top = path:match "^/+([^/]*)"
  if SYSTEM_FOLDERS[top] and not path:find "^/usr/home" and not path:find "^/dev/shm" then
    return path
  end
  -- A library's name tells which driver it is. Any other name may be a person's.
  return "/anonymous" .. (path:match "/lib[^/]*%.so[%d.]*$" or "")
end

---@param value string
---@param host string?
---@return string
local function scrub(value, host)
  -- A folder's name may hold spaces, so a path runs on while its words are followed by a slash.
  value = value:gsub("%f[%w/._~+-]/[^\0-\31:;,\"'()<>]+", function(run)
    local path, rest = run:match "^(.*/%S*)(.*)$"
    return path:find "^/%s" and run or hide_path(path) .. rest
  end)
  for _, pattern in ipairs(UUID_PATTERNS) do
    value = value:gsub(pattern, "anonymous")
  end
  return host and value:gsub("%f[%w]" .. host:gsub("%p", "%%%0") .. "%f[%W]", "anonymous") or value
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
local function replace_identifiers(entry, stand_ins)
  for _, query in ipairs(queries.rows) do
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
  local host, stand_ins = inventory.host ~= "" and inventory.host or nil, {}
  inventory.host = nil
  for _, part in ipairs { "environment", "faults", "loader" } do
    scrub_all(inventory[part], host)
  end
  for _, platform in ipairs(inventory.platforms) do
    platform.library = scrub_all(platform.library, host)
    for _, devices in ipairs { platform.devices, platform.offline_devices } do
      for _, device in ipairs(devices) do
        replace_identifiers(device, stand_ins)
        scrub_all(device.kernel_probe, host)
      end
    end
  end
end
