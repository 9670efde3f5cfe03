--- Contexts on a recorded machine. One can be made where the recording made one, and knows what it was made from.
local cl = require "clua"
local failure = require "clua.failure"
local families = require "clua.families"
local objects = require "clua.objects"
local places = require "clua.places"
local recorded = require "clua.snapshot.source"
local values = require "clua.snapshot.values"

local contexts = {}

local NOT_RECORDED = failure.NOT_RECORDED

---@param source clua.Source
---@param properties table?
---@param devices clua.Device[]
---@return clua.Context? context
---@return integer? code
function contexts.create(source, properties, devices)
  if properties and (#properties > 2 or properties[1] ~= cl.CL_CONTEXT_PLATFORM) then
    return nil, NOT_RECORDED
  end
  local unique, seen = {}, {}
  for _, device in ipairs(devices) do
    local probe = recorded.part(device).kernel_probe
    if not probe or probe.call == "clCreateContext" then
      return nil, probe and probe.code or NOT_RECORDED
    end
    unique[#unique + 1], seen[device] = not seen[device] and device or nil, true
  end
  return recorded.object("context", source, { properties = properties, devices = unique })
end

---@param source clua.Source
---@param properties table?
---@param type integer
---@param null_platform table? the record's
---@return clua.Context? context
---@return integer? code
function contexts.createFromType(source, properties, type, null_platform)
  local devices, code = nil, NOT_RECORDED ---@type clua.Device[]?, integer?
  if properties and properties[1] == cl.CL_CONTEXT_PLATFORM then
    devices, code = places.devices(properties[2], type)
  elseif null_platform and not properties then
    devices, code = require("clua.snapshot.null_platform")(source, null_platform, type)
  end
  if not (devices and devices[1]) then
    return nil, code or cl.CL_DEVICE_NOT_FOUND
  end
  return contexts.create(source, properties, devices)
end

---@param part {properties: table?, devices: clua.Device[]}
---@param query clua.Query
---@return any value
---@return integer? code
function contexts.answer(part, query)
  local properties = part.properties
  local answers = {
    CL_CONTEXT_REFERENCE_COUNT = 1,
    CL_CONTEXT_NUM_DEVICES = #part.devices,
    CL_CONTEXT_DEVICES = table.move(part.devices, 1, #part.devices, 1, {}),
    CL_CONTEXT_PROPERTIES = properties and { properties[1], properties[2], 0 } or {},
  }
  return answers[query.name], not answers[query.name] and NOT_RECORDED or nil
end

---@param device clua.Device
---@return clua.ImageUse[]?
function contexts.imageUses(device)
  local groups, uses = recorded.part(device).image_formats, {}
  local by_name = {}
  for _, group in ipairs(groups or {}) do
    for name in group.uses:gmatch "[^, ][^,]*" do
      by_name[name] = group
    end
  end
  for _, type in ipairs(families.get("image_type").list) do
    for _, flags in ipairs(families.get("mem_flags").list) do
      local group = by_name[type.word .. " " .. flags.word]
      if group then
        local use = { flags = flags.value, type = type.value, code = failure.code(group.refused) }
        if not use.code then
          use.formats = values.readImageFormats(group.formats)
            or recorded.damaged(objects.source(device), "image_formats")
        end
        uses[#uses + 1] = use
      end
    end
  end
  return groups and uses
end

---@param device clua.Device
---@param flags integer
---@param type integer
---@return clua.ImageUse
local function find_use(device, flags, type)
  for _, use in ipairs(contexts.imageUses(device) or {}) do
    if use.flags == flags and use.type == type then
      return use
    end
  end
  return { flags = flags, type = type, code = NOT_RECORDED }
end

--- Each device was recorded in a context of its own, so a shared one is known only where they agree.
---@param context clua.Context
---@param flags integer
---@param type integer
---@return clua.ImageFormat[]? formats
---@return integer? code
function contexts.imageFormats(context, flags, type)
  local use, agreed
  for _, device in ipairs(recorded.part(context).devices) do
    use = find_use(device, flags, type)
    local answer = use.code or values.storeImageFormats(use.formats)
    if answer ~= (agreed or answer) then
      return nil, NOT_RECORDED
    end
    agreed = answer
  end
  return use.formats, use.code
end

return contexts
