--- Collects a source's answers into plain tables, which is all that a format ever sees.
local failure = require "clua.failure"
local objects = require "clua.objects"
local places = require "clua.places"
local queries = require "clua.queries"
local support = require "clua.support"

local inventory = {}

--- With neither `fields` nor `queries`, an inventory has all that the default report shows. With either,
--- it has only what is named, and makes no context.
---@class clua.InventoryOptions
---@field where? clua.Filter keeps the devices that match
---@field indexes? string[] keeps these devices ("P:D"), and only their platforms
---@field fields? string[]|boolean "name", "platform.name"; true for all
---@field queries? string[]|boolean names for `info`; true for all that version and extensions bring
---@field all? boolean asks the queries that version and extensions do not bring, too
---@field kernel_probe? boolean
---@field null_platform? boolean|"index" "index" only finds the default platform, and makes no context
---@field loader? boolean
---@field image_formats? boolean off by default
---@field offline? boolean AMD's offline devices; off by default

--- Besides these, an entry has the fields that were asked for. A platform or device inside a value is its
--- index, and a number that does not fit a Lua integer is a clua.Unsigned.
---@class clua.Entry
---@field index string
---@field info table<string, any> getInfo's values, by the query's first name
---@field errors table<string, clua.Failure> by query name, and by field name for each field that failed
---@field [string] any

---@class clua.DeviceEntry: clua.Entry, clua.DeviceProbe
---@field platform clua.PlatformEntry

---@class clua.PlatformEntry: clua.Entry
---@field devices clua.DeviceEntry[] those that were kept
---@field device_count integer before any were left out
---@field devices_error? clua.Failure
---@field offline_devices? clua.DeviceEntry[]
---@field offline_error? clua.Failure

---@class clua.Inventory
---@field host? string
---@field hosts? integer how many machines it holds, if it is a fleet's
---@field asked? clua.InventoryOptions what was collected
---@field platforms clua.PlatformEntry[]
---@field platform_count integer before any were left out
---@field platforms_error? clua.Failure
---@field devices clua.DeviceEntry[] of all platforms
---@field faults clua.Fault[]
---@field loader? clua.Loader
---@field null_platform? table

local OPTIONS = {}
for name in ("where indexes fields queries all kernel_probe null_platform loader image_formats offline"):gmatch "%S+" do
  OPTIONS[name] = true
end

--- What to ask of each kind of object.
---@class clua.Plan
---@field queries clua.Query[]
---@field fields clua.Field[]
---@field all? boolean

---@param options clua.InventoryOptions
---@return clua.InventoryOptions
local function with_defaults(options)
  if type(options) ~= "table" then
    error('bad inventory options (a table such as { where = "gpu" } expected)', 0)
  end
  for _, key in ipairs { "fields", "queries", "indexes" } do
    if type(options[key] or true) ~= "boolean" or key == "indexes" and options[key] then
      require("clua.arguments").names(key, options[key])
    end
  end
  local is_whole = options.fields == nil and options.queries == nil
  local wanted =
    { fields = is_whole, queries = is_whole, kernel_probe = is_whole, null_platform = is_whole, loader = is_whole }
  for key, value in pairs(options) do
    if not OPTIONS[key] then
      error(require("clua.spelling").unknown("inventory option", tostring(key), OPTIONS), 0)
    end
    wanted[key] = value
  end
  return wanted
end

---@param option any
---@return string[]
local function names_in(option)
  return type(option) ~= "boolean" and option or {}
end

---@param wanted clua.InventoryOptions
---@return table<clua.Kind, clua.Plan>
local function make_plans(wanted)
  local plans = {}
  for _, kind in ipairs { "platform", "device" } do
    plans[kind] = {
      queries = wanted.queries == true and queries.of[kind] or {},
      fields = wanted.fields == true and require("clua.fields").all(kind).list or {},
      all = wanted.all,
    }
  end
  for _, name in ipairs(names_in(wanted.queries)) do
    local query = queries.rows[name]
    if not (query and plans[query.object]) then
      failure.raise(require("clua.spelling").unknown("platform or device query", name, queries.rows))
    end
    table.insert(plans[query.object].queries, query)
  end
  for _, path in ipairs(names_in(wanted.fields)) do
    local field = require("clua.fields").resolve(path)
    table.insert(plans[field.object].fields, field)
  end
  return plans
end

--- Gives nil for an object with no index: a driver has named one that it does not list.
---@param value any
---@return any
local function with_indexes(value)
  if type(value) == "userdata" then
    return places.index(value)
  elseif type(value) == "table" and type(value[1]) == "userdata" then
    for position, object in ipairs(value) do
      value[position] = places.index(object)
      if not value[position] then
        return nil
      end
    end
  end
  return value
end

local INVALID_VALUE = failure.code "CL_INVALID_VALUE"

---@param entry clua.Entry
---@param object clua.Platform|clua.Device
---@param plan clua.Plan
local function add_info(entry, object, plan)
  local answer, abilities = objects.source(object).answer, nil
  for _, query in ipairs(plan.queries) do
    local is_brought = plan.all or query.since == "1.0" ---@type boolean?
    if not is_brought then
      abilities = abilities or support.of(object)
      is_brought = support.include(abilities, query)
    end
    -- Many OpenCL 1.0 drivers answer the queries of 1.1.
    if is_brought ~= false or query.since == "1.1" then
      local value, code = answer(object, query.value)
      value = with_indexes(value)
      if value ~= nil then
        entry.info[query.name] = value
      elseif is_brought or code ~= INVALID_VALUE then
        entry.errors[query.name] = failure.new(query.name, code or failure.BAD_ANSWER)
      end
    end
  end
end

---@param object clua.Platform|clua.Device
---@param plan clua.Plan
---@return any
local function new_entry(object, plan)
  local entry = { info = {}, errors = {} }
  add_info(entry, object, plan)
  for _, field in ipairs(plan.fields) do
    local value, code, query_name = field.read(object, field)
    entry[field.name] = with_indexes(value)
    entry.errors[field.name] = code and failure.new(query_name or field.name, code)
  end
  return entry
end

---@class clua.Collection
---@field wanted clua.InventoryOptions
---@field plans table<clua.Kind, clua.Plan>
---@field select fun(devices: clua.Device[]): clua.Device[]
---@field kept clua.Device[] the objects behind `inventory.devices`
---@field inventory clua.Inventory

---@param collection clua.Collection
---@param platform clua.Platform
---@param entry clua.PlatformEntry
local function add_offline_devices(collection, platform, entry)
  if not (support.extensions(platform) or {}).cl_amd_offline_devices then
    return
  end
  local devices, code = objects.source(platform).offlineDevices(platform)
  entry.offline_devices, entry.offline_error = {}, code and failure.new("clCreateContextFromType", code)
  for position, device in ipairs(devices or {}) do
    local offline = new_entry(device, collection.plans.device)
    offline.index, offline.platform = entry.index .. ":" .. position - 1, entry
    entry.offline_devices[position] = offline
  end
end

---@param collection clua.Collection
---@param platform clua.Platform
local function add_platform(collection, platform)
  local entry = new_entry(platform, collection.plans.platform) ---@type clua.PlatformEntry
  local devices, code = places.devices(platform)
  entry.index = places.index(platform) --[[@as string]]
  entry.devices, entry.device_count = {}, #(devices or {})
  entry.devices_error = code and failure.new("clGetDeviceIDs", code)
  for position, device in ipairs(collection.select(devices or {})) do
    local device_entry = new_entry(device, collection.plans.device)
    device_entry.index, device_entry.platform = places.index(device), entry
    entry.devices[position] = device_entry
    table.insert(collection.inventory.devices, device_entry)
    table.insert(collection.kept, device)
  end
  if collection.wanted.offline then
    add_offline_devices(collection, platform, entry)
  end
  table.insert(collection.inventory.platforms, entry)
end

--- Gives the selection of devices, and the set of indexes (of devices and platforms) that limits it.
---@param wanted clua.InventoryOptions
---@return fun(devices: clua.Device[]): clua.Device[]
---@return table<string, true>?
local function make_selection(wanted)
  local named = wanted.indexes and {}
  for _, index in ipairs(wanted.indexes or {}) do
    named[index], named[index:match "^%d*"] = true, true
  end
  local select_matching = wanted.where and require("clua.filter").selector(wanted.where)
  return function(devices)
    local selected = {}
    for _, device in ipairs(devices) do
      selected[#selected + 1] = (not named or named[places.index(device)]) and device or nil
    end
    return select_matching and select_matching(selected) or selected
  end,
    named
end

---@param collection clua.Collection
---@param source clua.Source
local function add_probes(collection, source)
  local wanted, result = collection.wanted, collection.inventory
  if wanted.kernel_probe or wanted.image_formats or wanted.null_platform then
    local probes
    probes, result.null_platform = source.probe(collection.kept, wanted)
    for position, probe in ipairs(probes) do
      local entry = result.devices[position]
      entry.kernel_probe, entry.image_formats = probe.kernel_probe, probe.image_formats
    end
  end
end

--- Checks the options once, for use on many sources.
---@param options clua.InventoryOptions
---@return fun(source: clua.Source): clua.Inventory
function inventory.collector(options)
  local wanted = with_defaults(options)
  local plans = make_plans(wanted)
  local select, named = make_selection(wanted)
  return function(source)
    local platforms, code = places.platforms(source)
    local result =
      { host = source.host, platforms = {}, platform_count = #(platforms or {}), devices = {}, faults = {} }
    result.asked = wanted
    result.platforms_error = code and failure.new("clGetPlatformIDs", code)
    local collection = { wanted = wanted, plans = plans, select = select, kept = {}, inventory = result }
    for _, platform in ipairs(platforms or {}) do
      if not named or named[places.index(platform)] then
        add_platform(collection, platform)
      end
    end
    add_probes(collection, source)
    result.loader = wanted.loader and source.loader() or nil
    result.faults = source.faults()
    return result
  end
end

---@param source clua.Source
---@param options clua.InventoryOptions
---@return clua.Inventory
function inventory.collect(source, options)
  return inventory.collector(options)(source)
end

return inventory
