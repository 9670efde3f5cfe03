--- Turns an inventory into a record: the table whose JSON is a snapshot. docs/snapshots.md describes it.
local failure = require "clua.failure"
local families = require "clua.families"
local json = require "clua.json"
local queries = require "clua.queries"
local values = require "clua.snapshot.values"

local record = {}

local TOP_KEYS = {
  "clua_snapshot",
  "clua_version",
  "host",
  "time",
  "environment",
  "faults",
  "loader",
  "platforms_refused",
  "platforms",
  "null_platform",
}
local PLATFORM_KEYS =
  { "library", "info", "refused", "device_types", "devices_refused", "devices", "offline_refused", "offline_devices" }
local DEVICE_KEYS = { "info", "refused", "kernel_probe", "image_formats" }

---@param refusal clua.Failure?
---@return string|integer|nil
local function refusal_name(refusal)
  return refusal and refusal.code ~= failure.NOT_RECORDED and failure.name(refusal.code) or nil
end

---@param entry clua.Entry
---@param kind clua.Kind
---@return table
local function store_answers(entry, kind)
  local info, refused, order = {}, {}, {}
  for position, query in ipairs(queries.of[kind]) do
    order[position] = query.name
    if entry.info[query.name] ~= nil then
      info[query.name] = values.store(query, entry.info[query.name])
    end
    refused[query.name] = refusal_name(entry.errors[query.name])
  end
  return { info = json.object(info, order), refused = json.object(refused, order) }
end

--- Most uses have the same formats, so they share one list.
---@param uses clua.ImageUse[]
---@return table[]
local function store_image_formats(uses)
  local groups, by_answer = {}, {}
  for _, use in ipairs(uses) do
    local formats = use.formats and values.storeImageFormats(use.formats)
    local group = by_answer[formats or use.code]
    if not group then
      group = json.object(
        { names = {}, formats = formats, refused = use.code and failure.name(use.code) },
        { "uses", "formats", "refused" }
      )
      groups[#groups + 1], by_answer[formats or use.code] = group, group
    end
    table.insert(group.names, families.word("image_type", use.type) .. " " .. families.word("mem_flags", use.flags))
  end
  for _, group in ipairs(groups) do
    group.uses = table.concat(group.names, ", ")
  end
  return groups
end

---@param entries clua.DeviceEntry[]
---@return table[]
local function store_devices(entries)
  local devices = {}
  for position, entry in ipairs(entries) do
    local device = store_answers(entry, "device")
    device.kernel_probe = values.storeData(entry.kernel_probe)
    device.image_formats = entry.image_formats and store_image_formats(entry.image_formats)
    devices[position] = json.object(device, DEVICE_KEYS)
  end
  return devices
end

---@param entry clua.PlatformEntry
---@return table
local function store_platform(entry)
  local platform = store_answers(entry, "platform")
  platform.library = values.storeData(entry.library)
  platform.device_types = entry.device_types
  platform.devices, platform.devices_refused = store_devices(entry.devices), refusal_name(entry.devices_error)
  platform.offline_devices = entry.offline_devices and store_devices(entry.offline_devices)
  platform.offline_refused = refusal_name(entry.offline_error)
  return json.object(platform, PLATFORM_KEYS)
end

--- Of an entry, only `info`, `errors` and a platform's `devices` must be there. What is missing is
--- "not recorded" to whoever asks for it later.
---@param inventory clua.Inventory|table with `time` and `environment`, if known
---@return table
function record.fromInventory(inventory)
  local platforms = {}
  for position, entry in ipairs(inventory.platforms) do
    platforms[position] = store_platform(entry)
  end
  local loader = values.storeData(inventory.loader)
  if loader then
    json.object(loader.info)
  end
  return json.object({
    clua_snapshot = require("clua.snapshot.read").FORMAT_VERSION,
    clua_version = require("clua.core").VERSION,
    host = values.storeData(inventory.host),
    time = inventory.time,
    environment = inventory.environment and json.object(values.storeData(inventory.environment)),
    faults = values.storeData(inventory.faults or {}),
    loader = loader,
    platforms_refused = refusal_name(inventory.platforms_error),
    platforms = platforms,
    null_platform = values.storeData(inventory.null_platform),
  }, TOP_KEYS)
end

return record
