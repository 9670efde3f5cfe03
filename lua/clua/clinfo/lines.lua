--- Joins the layout to the query table, and picks the rows that a report shows.
local conditions = require "clua.clinfo.conditions"
local failure = require "clua.failure"
local layout = require "clua.clinfo.layout"
local queries = require "clua.queries"
local terms = require "clua.clinfo.terms"

local lines = { KERNEL_MULTIPLE = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE" }

--- A row of the layout, with all that it names looked up.
---@class clua.clinfo.Line: clua.clinfo.Row
---@field label string
---@field keys string[] its queries, as clinfo spells them
---@field queries clua.Query[]
---@field style string
---@field vocabulary clua.clinfo.Vocabulary

---@class clua.clinfo.Options
---@field all_props? boolean shows each property that has a value, whatever brings it
---@field always_all_props? boolean shows the refused ones too
---@field props? string[] shows only the properties whose names contain one of these
---@field brief? boolean leaves out the counts, and what is not about the chosen devices
---@field null_platform? boolean repeats the default platform at the end
---@field raw? boolean for a list

local STYLE_OF_TYPE = {
  string = "text",
  bool = "bool",
  version = "version",
  enum = "enum",
  bits = "bits",
  bits32 = "bits",
  uuid = "uuid",
  luid = "luid",
  platform = "index",
  device = "index",
  pci_bus_info = "pci_bus_info",
  topology_amd = "topology_amd",
  dot_product = "dot_product",
}

local STYLE_OF_ARRAY = {
  enum = "enums",
  property = "enums",
  property64 = "enums",
  cstring = "texts",
  device = "indexes",
  name_version = "name_versions",
  queue_family = "queue_families",
}

---@param query clua.Query
---@return string
local function style_of(query)
  if query.array then
    return STYLE_OF_ARRAY[query.type] or "numbers"
  end
  return STYLE_OF_TYPE[query.type] or "number"
end

--- The kernel's query and the loader's are not in the table.
---@param key string
---@return clua.Query
local function query_of(key)
  return queries.rows[key] or { name = key, since = "1.0", extensions = {} }
end

---@param row any
---@return clua.clinfo.Line
local function resolve(row)
  local keys = type(row[2]) == "table" and row[2] or { row[2] }
  local found = {}
  for position = 1, #keys do
    found[position] = query_of(keys[position])
  end
  local family = row.names or found[1] and found[1].family
  row.label, row.keys, row.queries = row[1], keys, found
  row.style, row.vocabulary = row[3] or found[1] and style_of(found[1]), family and terms.get(family)
  return row
end

---@param make fun(section: string): clua.clinfo.Line[]
---@return table<string, clua.clinfo.Line[]>
local function by_section(make)
  return setmetatable({}, {
    __index = function(made, section)
      made[section] = make(section)
      return made[section]
    end,
  })
end

--- The lines of human output, by section: "platform", "device", "offline" or "loader".
lines.human = by_section(function(section)
  local list = {}
  for _, row in ipairs(layout[section == "offline" and "device" or section]) do
    list[#list + 1] = (section ~= "offline" or layout.offline[row[1]]) and resolve(row) or nil
  end
  return list
end)

local IN_ORDER = { 1, 2, 3 }

--- The lines of raw and JSON output, one for each query.
lines.raw = by_section(function(section)
  local list = {}
  for _, line in ipairs(lines.human[section]) do
    if #line.keys == 1 then
      list[#list + 1] = line
    else
      for position = 1, #line.keys do
        local key = line.keys[(line.raw_order or IN_ORDER)[position]]
        list[#list + 1] = resolve { line.label, key, when = line.when, anyway = line.anyway and position == 1 }
      end
    end
  end
  return list
end)

---@param subject clua.clinfo.Subject
---@param query clua.Query
---@return any value
---@return clua.Failure? failure neither, if it was not asked or not recorded
function lines.answer(subject, query)
  local value, refusal = subject.info[query.name], subject.errors[query.name]
  local probe = query.name == lines.KERNEL_MULTIPLE and subject.kernel_probe
  if probe then
    value, refusal = probe.multiple, probe.code and failure.new(probe.call, probe.code)
  end
  return value, refusal and refusal.code ~= failure.NOT_RECORDED and refusal or nil
end

--- Whether a line is shown, given that it has a value or else a failure.
---@param line clua.clinfo.Line
---@param subject clua.clinfo.Subject
---@param options clua.clinfo.Options
---@param has_value boolean
---@return any
function lines.isShown(line, subject, options, has_value)
  if options.always_all_props or options.all_props and has_value then
    return true
  end
  local query = line.queries[1]
  return conditions.holds(line.when, subject) and (not query or line.anyway or conditions.brings(subject, query))
end

--- Whether --prop asks for a query.
---@param key string
---@param props string[]?
---@return boolean
function lines.matches(key, props)
  for _, part in ipairs(props or {}) do
    if key:upper():find(part, 1, true) then
      return true
    end
  end
  return not props
end

--- Calls `visit` for each property of raw and JSON output.
---@param section string
---@param entry table
---@param options clua.clinfo.Options
---@param visit fun(line: clua.clinfo.Line, value: any, failure: clua.Failure?)
function lines.eachProperty(section, entry, options, visit)
  local subject = conditions.subject(entry)
  for _, line in ipairs(lines.raw[section]) do
    local value, refusal = lines.answer(subject, line.queries[1])
    if (value ~= nil or refusal) and lines.isShown(line, subject, options, value ~= nil) then
      if not options.props or lines.matches(line.keys[1], options.props) then
        visit(line, value, refusal)
      end
    end
  end
end

return lines
