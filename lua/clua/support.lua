--- Which queries an object's version and extensions bring.
local objects = require "clua.objects"
local queries = require "clua.queries"

local support = {}

local VERSION, EXTENSIONS = {}, {}
local QUERY_PREFIX = { platform = "CL_PLATFORM_", device = "CL_DEVICE_" }

---@param object clua.Object
---@param suffix string
---@return string?, integer?
local function ask(object, suffix)
  return objects.source(object).answer(object, queries.rows[QUERY_PREFIX[objects.kind(object)] .. suffix].value)
end

---@param text string
---@return integer? rank 102 for "OpenCL 1.2"
local function rank_of(text)
  local major, minor = text:match "(%d%d?)%.(%d%d?)"
  return major and tonumber(major, 10) * 100 + tonumber(minor, 10)
end

local since_ranks = setmetatable({}, {
  __index = function(ranks, since)
    ranks[since] = rank_of(since)
    return ranks[since]
  end,
})

--- Whether the object has at least this OpenCL version. One that will not say is taken to have it.
---@param object clua.Platform|clua.Device
---@param since string
---@return boolean
function support.hasVersion(object, since)
  local memory = objects.memory(object)
  memory[VERSION] = rawget(memory, VERSION) or rank_of(ask(object, "VERSION") or "") or math.huge
  return memory[VERSION] >= since_ranks[since]
end

local last_list, last_set

--- Twins follow each other, and share one set.
---@param list string
---@return table<string, true>
local function set_of(list)
  if list ~= last_list then
    local set = {}
    for name in list:gmatch "%S+" do
      set[name] = true
    end
    last_list, last_set = list, set
  end
  return last_set
end

---@param object clua.Platform|clua.Device
---@return table<string, true>? extensions
---@return integer? code
function support.extensions(object)
  local memory = objects.memory(object)
  if not rawget(memory, EXTENSIONS) then
    local list, code = ask(object, "EXTENSIONS")
    if not list then
      return nil, code
    end
    memory[EXTENSIONS] = set_of(list)
  end
  return memory[EXTENSIONS]
end

--- Gives nil when only an extension could bring the query, and the object's list of them failed.
---@param object clua.Object
---@param query clua.Query
---@return boolean?
function support.brings(object, query)
  local since = query.since
  if since == "1.0" or query.object == "context" then
    return true
  end
  ---@cast object clua.Platform|clua.Device
  if since and support.hasVersion(object, since) then
    return true
  elseif not query.extensions[1] then
    return false
  end
  local extensions = support.extensions(object)
  for _, name in ipairs(query.extensions) do
    if not extensions or extensions[name] then
      return extensions and true
    end
  end
  return false
end

return support
