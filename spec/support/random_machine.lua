-- Seeded random drivers, of OpenCL 1.0 to 3.1 and with every vendor's extensions.
--
--   scripted.machine { random_machine.driver(seed, options) }
--   random_machine.new(seed, options)      -- the same, in short
--   random_machine.generator(seed)         -- a function like math.random(low, high), and 64 bits with no bounds
--
-- Options: `platforms` and `devices` (counts; 1 or 2, and 1 to 3, by default), `versions` (a list to choose from),
-- `extensions` (the chance of each, in percent), `refusals` (the chance that a query is refused, in percent; 0).
-- A device answers what its version and extensions bring, and now and then a query that they do not.
local description = require "spec.support.description"
local queries = require("clua").queries
local scripted = require "spec.support.scripted"

local random_machine = {}

local VERSIONS = { "1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0", "3.0", "3.0", "3.1" }
local WORDS = { "Nova", "Tensor", "X200", "(R)", "Compute", "rev.2", "Graphics", "9.81", "Lite", "gfx-7" }
-- These bring no query of their own, but change what a report shows.
local OTHER_EXTENSIONS = { "cl_intel_exec_by_local_thread", "cl_khr_subgroups" }

local BITS_OF_FAMILY = {
  affinity_domain = 0x3F,
  atomic = 0x7F,
  command_buffer = 0x7,
  fp_atomic = 0x70007,
  fp_config = 0xFF,
  mutable_dispatch = 0x1F,
  scheduling_arm = 0x7F,
  svm = 0xF,
  terminate = 0x1,
  termination_arm = 0x7,
  usm_intel = 0xF,
}

local VALUES_OF_FAMILY = {
  affinity_domain_ext = { 1, 2, 3, 4, 0x10, 0x100 },
  cache_type = { 0, 1, 2 },
  device_type = { 2, 4, 4, 4, 8, 3, 5, 16 },
  local_mem_type = { 1, 2 },
  memory_handle = { 0x2060, 0x2061, 0x2062, 0x2067 },
  partition = { 0x1086, 0x1087, 0x1088 },
  partition_ext = { 0x4050, 0x4051, 0x4052, 0x4053 },
  semaphore_handle = { 0x2055, 0x2056, 0x2057, 0x2058 },
  semaphore_type = { 1 },
}

-- SplitMix64, so that a seed means the same under every Lua and leaves math.random alone.
function random_machine.generator(seed)
  local state = seed
  return function(low, high)
    state = state + 0x9E3779B97F4A7C15
    local bits = (state ~ state >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ~ bits >> 27) * 0x94D049BB133111EB
    bits = bits ~ bits >> 31
    return low and low + (bits >> 1) % (high - low + 1) or bits
  end
end

local function choose(random, list)
  return list[random(1, #list)]
end

local function chance(random, percent)
  return random(1, 100) <= percent
end

local function list_of(count, make)
  local list = {}
  for i = 1, count do
    list[i] = make(i)
  end
  return list
end

local function bytes(random, count)
  return table.concat(list_of(count, function()
    return string.char(random(0, 255))
  end))
end

local function number(random, bits)
  if chance(random, 8) then
    return 0
  end
  local power = 1 << random(0, bits - 1)
  return chance(random, 50) and power or random(1, power)
end

local function text(random)
  return table.concat(
    list_of(random(1, 3), function()
      return choose(random, WORDS)
    end),
    " "
  )
end

local function packed_version(version)
  local major, minor = version:match "(%d+)%.(%d+)"
  return tonumber(major) << 22 | tonumber(minor) << 12
end

local function members(names, make)
  local struct = {}
  for _, name in ipairs(names) do
    struct[name] = make()
  end
  return struct
end

local MAKERS = {
  string = text,
  cstring = function(random)
    return "SPV_KHR_" .. random(1, 99)
  end,
  bool = function(random)
    return chance(random, 75)
  end,
  int = function(random)
    return random(0, 120)
  end,
  uint = function(random)
    return number(random, 20)
  end,
  size = function(random)
    return number(random, 36)
  end,
  ulong = function(random)
    return number(random, 44)
  end,
  bits = function(random, row)
    return random() & (row.family and (BITS_OF_FAMILY[row.family] or 0x3) or 0xFF0F)
  end,
  version = function(random)
    return packed_version(choose(random, VERSIONS)) | random(0, 2)
  end,
  uuid = function(random)
    return bytes(random, 16)
  end,
  luid = function(random)
    return bytes(random, 8)
  end,
  name_version = function(random)
    return { name = "name_" .. random(1, 999), version = packed_version(choose(random, VERSIONS)) }
  end,
  pci_bus_info = function(random)
    return { pci_domain = random(0, 2), pci_bus = random(0, 255), pci_device = random(0, 31), pci_function = 0 }
  end,
  topology_amd = function(random)
    return { type = 1, bus = random(0, 127), device = random(0, 31), ["function"] = random(0, 7) }
  end,
  dot_product = function(random)
    return members(description.DOT_PRODUCT_MEMBERS, function()
      return chance(random, 50)
    end)
  end,
  queue_family = function(random)
    local capabilities = chance(random, 30) and 0 or random() & 0x701FF0F
    return {
      name = "queue" .. random(0, 9),
      properties = random(0, 3),
      count = random(1, 8),
      capabilities = capabilities,
    }
  end,
}

local function random_value(random, row)
  local function one()
    local values = VALUES_OF_FAMILY[row.family]
    return values and choose(random, values) or (MAKERS[row.type] or MAKERS.uint)(random, row)
  end
  if row.array then
    return list_of(random(0, 4), one)
  end
  return one()
end

local function extensions_of(object)
  local list, seen = { table.unpack(object == "device" and OTHER_EXTENSIONS or {}) }, { cl_khr_icd = true }
  for _, row in ipairs(queries) do
    for _, extension in ipairs(row.object == object and row.extensions or {}) do
      list[#list + 1] = not seen[extension] and extension or nil
      seen[extension] = true
    end
  end
  return list
end

local function random_extensions(random, object, options)
  local chosen, percent = { "cl_khr_icd" }, options.extensions or choose(random, { 10, 50, 90 })
  for _, extension in ipairs(extensions_of(object)) do
    chosen[#chosen + 1] = chance(random, percent) and extension or nil
  end
  return chosen
end

local function brings(row, version, has)
  for _, extension in ipairs(row.extensions or {}) do
    if has[extension] then
      return true
    end
  end
  -- Real 1.0 drivers know the vector widths of 1.1.
  return row.since and row.since <= version or row.name:find "VECTOR_WIDTH"
end

local function random_info(random, object, options)
  local version = choose(random, options.versions or VERSIONS)
  local extensions, has, info = random_extensions(random, object, options), {}, {}
  for _, extension in ipairs(extensions) do
    has[extension] = true
  end
  for _, row in ipairs(queries) do
    local is_handle = row.type == "device" or row.type == "platform"
    if row.object == object and not is_handle and (brings(row, version, has) or chance(random, 10)) then
      info[row.name] = chance(random, options.refusals or 0) and scripted.refuse() or random_value(random, row)
    end
  end
  local prefix = "CL_" .. object:upper()
  info[prefix .. "_NAME"] = text(random)
  info[prefix .. "_VERSION"] = ("OpenCL %s %s"):format(version, text(random))
  info[prefix .. "_PROFILE"] = choose(random, { "FULL_PROFILE", "FULL_PROFILE", "EMBEDDED_PROFILE" })
  info[prefix .. "_EXTENSIONS"] = table.concat(extensions, " ")
  if version >= "3.0" or has.cl_khr_extended_versioning then
    info[prefix .. "_NUMERIC_VERSION"] = packed_version(version)
    info[prefix .. "_EXTENSIONS_WITH_VERSION"] = list_of(#extensions, function(i)
      return { name = extensions[i], version = packed_version "1.0" }
    end)
  end
  return info, has
end

-- The answers that must agree with one another, or with the other devices.
local function make_consistent(random, info, has, index, count)
  info.CL_DEVICE_TYPE = choose(random, VALUES_OF_FAMILY.device_type)
  info.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS = 3
  info.CL_DEVICE_MAX_WORK_ITEM_SIZES = { 1 << random(0, 12), 1 << random(0, 12), 1 << random(0, 12) }
  info.CL_DEVICE_PARENT_DEVICE = -1
  info.CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL = info.CL_DEVICE_IMAGE2D_MAX_WIDTH
  info.CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL = info.CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL
    and { 0x2008, 0x2009 + random(0, 3), 0, 0x4014, 0 }
  info.CL_DEVICE_PARTITION_TYPE = info.CL_DEVICE_PARTITION_TYPE and {}
  info.CL_DEVICE_PARTITION_STYLE_EXT = info.CL_DEVICE_PARTITION_STYLE_EXT and {}
  info.CL_DEVICE_PCI_BUS_ID_NV = info.CL_DEVICE_PCI_BUS_ID_NV and random(0, 255)
  info.CL_DEVICE_PCI_SLOT_ID_NV = info.CL_DEVICE_PCI_SLOT_ID_NV and random(0, 255)
  info.CL_DEVICE_PCI_DOMAIN_ID_NV = info.CL_DEVICE_PCI_DOMAIN_ID_NV and random(0, 3)
  info.CL_DEVICE_GLOBAL_FREE_MEMORY_AMD = info.CL_DEVICE_GLOBAL_FREE_MEMORY_AMD
    and { number(random, 26), number(random, 26) }
  info.CL_DEVICE_PARENT_DEVICE_EXT = has.cl_ext_device_fission and -1 or nil
  info.CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR = has.cl_khr_command_buffer_multi_device and 1 or nil
  info.CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR = has.cl_khr_command_buffer_multi_device and { index } or nil
  local peers = has.cl_amd_copy_buffer_p2p and (count > 1 and { (index + 1) % count } or {}) or nil
  info.CL_DEVICE_P2P_DEVICES_AMD = peers
  info.CL_DEVICE_NUM_P2P_DEVICES_AMD = peers and #peers
end

local function random_device(random, index, count, options)
  local info, has = random_info(random, "device", options)
  make_consistent(random, info, has, index, count)
  info.CL_PROGRAM_BUILD_LOG = ""
  info.CL_KERNEL_WORK_GROUP_SIZE = 1 << random(0, 10)
  info.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 1 << random(0, 6)
  local image_formats = list_of(random(0, 3), function(i)
    return { 0x10B0 + i, 0x10D0 + random(0, 14) }
  end)
  return { defaults = false, info = info, image_formats = image_formats }
end

function random_machine.driver(seed, options)
  options = options or {}
  local random = random_machine.generator(seed)
  local platforms = list_of(options.platforms or random(1, 2), function(i)
    local info, count = random_info(random, "platform", options), options.devices or random(1, 3)
    info.CL_PLATFORM_ICD_SUFFIX_KHR = choose(random, { "NV", "AMD", "INTEL", "ARM", "QCOM", "Altera" }) .. i
    local devices = list_of(count, function(j)
      return random_device(random, j - 1, count, options)
    end)
    return { defaults = false, info = info, devices = devices }
  end)
  return { name = "random" .. seed, platforms = platforms }
end

function random_machine.new(seed, options)
  return scripted.machine { random_machine.driver(seed, options) }
end

return random_machine
