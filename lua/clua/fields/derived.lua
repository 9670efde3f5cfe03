--- The fields that no single query gives.
local families = require "clua.families"
local fields = require "clua.fields"
local objects = require "clua.objects"
local rows = require("clua.queries").rows
local support = require "clua.support"

---@param query_name string
---@param derive fun(value: any): any
---@return clua.FieldReader
local function from(query_name, derive)
  return function(object)
    local value, code, name = fields.ask(object, rows[query_name])
    if value == nil then
      return nil, code, name
    end
    return derive(value)
  end
end

---@param bits integer
---@return table<string, true>
local function type_set(bits)
  return families.set("device_type", bits)
end

---@param bits integer
---@return string
local function main_type(bits)
  local set = type_set(bits)
  for _, word in ipairs { "gpu", "cpu", "accelerator", "custom" } do
    if set[word] then
      return word
    end
  end
  return families.word("device_type", bits)
end

---@param word string
---@return clua.FieldReader
local function is_type(word)
  return from("CL_DEVICE_TYPE", function(bits)
    return bits & families.value("device_type", word) ~= 0
  end)
end

---@param extension string
---@return clua.FieldReader
local function has(extension)
  return function(device)
    local extensions, code = support.extensions(device)
    if not extensions then
      return nil, code, "CL_DEVICE_EXTENSIONS"
    end
    return extensions[extension] == true
  end
end

local PCI_ADDRESS = "%04x:%02x:%02x.%x"
local AMD_TOPOLOGY_IS_PCI = 1

local khronos_pci = from("CL_DEVICE_PCI_BUS_INFO_KHR", function(info)
  return PCI_ADDRESS:format(info.pci_domain, info.pci_bus, info.pci_device, info.pci_function)
end)

local amd_pci = from("CL_DEVICE_TOPOLOGY_AMD", function(info)
  return info.type == AMD_TOPOLOGY_IS_PCI and PCI_ADDRESS:format(0, info.bus, info.device, info["function"]) or nil
end)

--- Where a driver answers both, its slot equals the Khronos query's device number. Old drivers have no domain.
---@type clua.FieldReader
local function nvidia_pci(device)
  local parts = {}
  for position, query in ipairs { rows.CL_DEVICE_PCI_BUS_ID_NV, rows.CL_DEVICE_PCI_SLOT_ID_NV } do
    local value, code, name = fields.ask(device, query)
    if math.type(value) ~= "integer" then
      return nil, code, name
    end
    parts[position] = value
  end
  local domain = fields.ask(device, rows.CL_DEVICE_PCI_DOMAIN_ID_NV)
  return PCI_ADDRESS:format(math.type(domain) and domain or 0, parts[1], parts[2], 0)
end

---@type clua.FieldReader
local function pci(device, field)
  local first_code, first_name
  for _, read in ipairs { khronos_pci, nvidia_pci, amd_pci } do
    local address, code, name = read(device, field)
    if address then
      return address
    end
    first_code, first_name = first_code or code, first_name or name
  end
  return nil, first_code, first_name
end

---@type clua.FieldReader
local function index(object)
  return require("clua.places").index(object)
end

---@type clua.FieldReader
local function platform(device)
  return require("clua.places").platform(device)
end

---@type clua.FieldReader
local function duplicate_of(device)
  return require("clua.duplicates").original(device)
end

---@type clua.FieldReader
local function host(object)
  return objects.source(object).host
end

---@type clua.FieldReader
local function library(object)
  return objects.source(object).library(object)
end

-- stylua: ignore
local derived = {
  platform = {
    { name = "index", kind = "string", read = index, summary = 'Its place in the loader\'s order, from "0"' },
    { name = "host", kind = "string", read = host, summary = "The machine's name" },
    { name = "library", kind = "string", read = library, summary = "The path of its driver" },
  },
  device = {
    { name = "index", kind = "string", read = index, summary = '"P:D", from 0, as `-d` takes it' },
    { name = "host", kind = "string", read = host, summary = "The machine's name" },
    { name = "platform", kind = "platform", read = platform, summary = "Its platform" },
    { name = "type", kind = "word", family = "device_type", read = from("CL_DEVICE_TYPE", main_type),
      summary = "The first of gpu, cpu, accelerator and custom that it claims" },
    { name = "types", kind = "set", family = "device_type", read = from("CL_DEVICE_TYPE", type_set),
      summary = "Every type bit that it claims, unknown ones too" },
    { name = "gpu", kind = "boolean", read = is_type "gpu", summary = "It claims to be a GPU" },
    { name = "cpu", kind = "boolean", read = is_type "cpu", summary = "It claims to be a CPU" },
    { name = "accelerator", kind = "boolean", read = is_type "accelerator", summary = "It claims to be one" },
    { name = "fp64", kind = "boolean", read = has "cl_khr_fp64", summary = "It has cl_khr_fp64" },
    { name = "fp16", kind = "boolean", read = has "cl_khr_fp16", summary = "It has cl_khr_fp16" },
    { name = "pci", kind = "string", read = pci, summary = '"0000:c3:00.0", from the Khronos, NVIDIA or AMD query' },
    { name = "duplicate_of", kind = "string", read = duplicate_of,
      summary = "The index of an earlier device that is the same hardware, by PCI address or UUID" },
  },
  context = {},
}

for kind, list in pairs(derived) do
  for _, field in ipairs(list) do
    field.object = kind
  end
end

return derived --[[@as table<clua.Kind, clua.Field[]>]]
