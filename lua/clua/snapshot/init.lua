--- Takes snapshots.
local failure = require "clua.failure"
local families = require "clua.families"
local json = require "clua.json"
local places = require "clua.places"

local snapshot = {}

local EVERYTHING = {
  queries = true,
  all = true,
  fields = { "platform.library" },
  kernel_probe = true,
  image_formats = true,
  null_platform = true,
  loader = true,
  offline = true,
}

--- What getDeviceIDs answers for each type: the devices' numbers, or the refusal.
---@param platform clua.Platform
---@return table
local function device_types(platform)
  local answers, order = {}, {}
  for position, type in ipairs(families.get("device_type").list) do
    local devices, code = places.devices(platform, type.value)
    local numbers = {}
    for i, device in ipairs(devices or {}) do
      numbers[i] = tonumber((places.index(device) or ""):match "%d+$")
      code = code or not numbers[i] and failure.NOT_RECORDED or nil
    end
    order[position], answers[type.word] = type.word, code and failure.name(code) or numbers
  end
  return json.object(answers, order)
end

--- The JSON text of all that a machine answers without new input.
---@param machine clua.Machine `cl`, or a machine from `cl.load` or `cl.probe`
---@param options? {anonymize: boolean?}
---@return string
function snapshot.take(machine, options)
  local source = require("clua.machine").source(machine)
  local inventory = machine.inventory(EVERYTHING) --[[@as table]]
  for position, platform in ipairs(places.platforms(source) or {}) do
    local entry = inventory.platforms[position]
    entry.device_types = not entry.devices_error and device_types(platform) or nil
  end
  local origin = source.origin()
  inventory.time, inventory.environment = origin.time, origin.environment
  if options and options.anonymize then
    require "clua.snapshot.anonymize"(inventory)
  end
  return json.encode(require("clua.snapshot.record").fromInventory(inventory), true) .. "\n"
end

return snapshot
