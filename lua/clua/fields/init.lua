--- Fields: one for each query, and some that are derived.
local conversion_of = require "clua.fields.convert"
local failure = require "clua.failure"
local objects = require "clua.objects"
local queries = require "clua.queries"
local support = require "clua.support"
local unsigned = require "clua.unsigned"

local fields = {}

--- Gives the value; or nothing when the object lacks it; or nil, a code and the query that failed.
---@alias clua.FieldReader fun(object: any, field: clua.Field): any, integer?, string?

---@class clua.Field
---@field name string
---@field object clua.Kind
---@field kind clua.FieldKind
---@field member_kind? clua.FieldKind of a set whose members have values
---@field read clua.FieldReader huge numbers stay exact
---@field query? clua.Query absent from a derived field
---@field summary? string what a derived field means
---@field family? string names the words of a word or a set
---@field unit? string
---@field volatile? boolean

local INVALID_VALUE = failure.code "CL_INVALID_VALUE"

--- The specification's value, unless the object's version and extensions do not bring the query.
---@param object clua.Object
---@param query clua.Query
---@return any value
---@return integer? code
---@return string? query_name
function fields.ask(object, query)
  local is_brought = support.brings(object, query)
  if is_brought == false then
    return nil
  end
  local value, code = objects.source(object).answer(object, query.value)
  if value ~= nil or code == failure.NOT_AVAILABLE then
    return value
  elseif not is_brought and code == INVALID_VALUE then
    ---@cast object clua.Device
    return nil, select(2, support.extensions(object)), ("CL_%s_EXTENSIONS"):format(query.object:upper())
  end
  return nil, code, query.name
end

---@param query clua.Query
---@return clua.Field
local function field_of(query)
  local kind, convert, member_kind = conversion_of(query)
  return {
    name = query.field,
    object = query.object,
    kind = kind,
    member_kind = member_kind,
    query = query,
    family = query.family,
    unit = query.unit,
    -- Nobody may be told from memory that a device is still there.
    volatile = query.volatile or query.field == "available" or nil,
    read = function(object)
      local value, code, name = fields.ask(object, query)
      if value == nil then
        return nil, code, name
      end
      return convert(value, query)
    end,
  }
end

---@type table<clua.Kind, table<string, clua.Field>>
local found = { platform = {}, device = {}, context = {} }

---@param kind clua.Kind
---@param name string
---@return clua.Field?
local function search(kind, name)
  for _, field in ipairs(require("clua.fields.derived")[kind]) do
    if field.name == name then
      return field
    end
  end
  for _, query in ipairs(queries.of[kind]) do
    if query.field == name then
      return field_of(query)
    elseif query.alias_field == name then
      return fields.find(kind, query.field)
    end
  end
end

---@param kind clua.Kind
---@param name string
---@return clua.Field?
function fields.find(kind, name)
  found[kind][name] = found[kind][name] or search(kind, name)
  return found[kind][name]
end

local listed = {}

--- Every field of a kind, the derived ones first. `by_name` has the other spellings too.
---@param kind clua.Kind
---@return {list: clua.Field[], by_name: table<string, clua.Field>}
function fields.all(kind)
  if not listed[kind] then
    local list, by_name = {}, {}
    local function add(field)
      list[#list + 1], by_name[field.name], found[kind][field.name] = field, field, field
    end
    for _, field in ipairs(require("clua.fields.derived")[kind]) do
      add(field)
    end
    for _, query in ipairs(queries.of[kind]) do
      if not by_name[query.field] then
        add(found[kind][query.field] or field_of(query))
      end
      by_name[query.alias_field or query.field] = by_name[query.field]
    end
    listed[kind] = { list = list, by_name = by_name }
  end
  return listed[kind]
end

--- The field that a user means by "name" or "platform.name". A misspelt one is a usage error.
---@param path string
---@return clua.Field
function fields.resolve(path)
  local of_platform = path:match "^platform%.(.*)"
  local field = fields.find(of_platform and "platform" or "device", of_platform or path)
  if not field then
    local names = {}
    for kind, prefix in pairs { device = "", platform = "platform." } do
      for name in pairs(fields.all(kind).by_name) do
        names[prefix .. name] = true
      end
    end
    failure.raise(require("clua.spelling").unknown("field", path, names))
  end
  ---@cast field clua.Field
  return field
end

--- Like `field.read`, but what a snapshot does not hold raises: nil would say that the device lacks it.
---@param object clua.Object
---@param field clua.Field
---@return any value
---@return integer? code
---@return string? query_name
function fields.readRecorded(object, field)
  local value, code, name = field.read(object, field)
  if code == failure.NOT_RECORDED then
    failure.raise(("%s needs %s, which is not recorded in %s"):format(field.name, name, objects.source(object).name))
  end
  return value, code, name
end

--- Reads a device's field, or its platform's.
---@param device clua.Device
---@param field clua.Field
---@return any value
---@return integer? code
---@return string? query_name
function fields.readAt(device, field)
  return fields.readRecorded(field.object == "platform" and device.platform or device, field)
end

--- The value that scripts see.
---@param object clua.Object
---@param field clua.Field
---@return any
function fields.rounded(object, field)
  return unsigned.rounded((fields.readRecorded(object, field)))
end

return fields
