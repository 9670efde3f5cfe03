--- clinfo's default report.
local columns = require "clua.clinfo.columns"
local conditions = require "clua.clinfo.conditions"
local layout = require "clua.clinfo.layout"
local lines = require "clua.clinfo.lines"
local refusal_text = require "clua.clinfo.refusal"
local report = require "clua.clinfo.report"
local styles = require "clua.clinfo.styles"
local support = require "clua.support"
local printable = require("clua.text").printable

local NONE = "(n/a)"

--- A line of several queries has a list of values, and fails when one of them does.
---@param line clua.clinfo.Line
---@param subject clua.clinfo.Subject
---@return any value
---@return clua.Failure?
local function answer_of(line, subject)
  if not line.queries[2] then
    return lines.answer(subject, line.queries[1])
  end
  local values, style = {}, styles[line.style]
  for position, query in ipairs(line.queries) do
    local value, refusal = lines.answer(subject, query)
    if
      refusal
      and position ~= style.optional
      and (not style.is_partial or support.include(subject, query) ~= false)
    then
      return nil, refusal
    end
    values[position] = value
  end
  return next(values) and values or nil, select(2, lines.answer(subject, line.queries[1]))
end

---@param line clua.clinfo.Line
---@param subject clua.clinfo.Subject
---@return string
local function note_of(line, subject)
  return line.row.note and "(" .. (conditions.providers[line.row.note](subject) or "n/a") .. ")" or ""
end

---@param line clua.clinfo.Line
---@param subject clua.clinfo.Subject
---@param value any
---@return string
local function value_text(line, subject, value)
  local shown = styles[line.style].human(value, line, subject)
  if line.style == "checklist" then
    return note_of(line, subject) .. shown
  elseif line.row.note then
    return shown .. " " .. note_of(line, subject)
  end
  return shown == "" and line.queries[1].object == "device" and NONE or shown
end

---@param line clua.clinfo.Line
---@param subject clua.clinfo.Subject
---@param options clua.clinfo.Options
---@return string? text nil if the line is not shown
local function text_of(line, subject, options)
  local plain = subject.info[line.plain_name]
  if plain ~= nil then
    return lines.isShown(line, subject, options, true) and value_text(line, subject, plain) or nil
  elseif not line.queries[1] then
    return lines.isShown(line, subject, options, true) and note_of(line, subject) or nil
  elseif line.row.when and line.row.when == line.row.note and not conditions.holds(line.row.when, subject) then
    return subject.extensions and NONE
  end
  local value, refusal = answer_of(line, subject)
  if not ((value ~= nil or refusal) and lines.isShown(line, subject, options, value ~= nil)) then
    return nil
  elseif value ~= nil then
    return value_text(line, subject, value)
  end
  ---@cast refusal clua.Failure
  return refusal_text(refusal)
end

local function add_rows(page, section, entry, _, options)
  local subject = conditions.subject(entry)
  for _, line in ipairs(lines.of("human", section, subject)) do
    local shown = (not options.props or lines.matches(line.keys[1] or "", options.props))
      and text_of(line, subject, options)
    if shown then
      line.human_start = line.human_start or columns.label(line.row[1])
      page[#page + 1] = line.human_start .. shown
    end
  end
end

local function add_images(page, uses)
  for _, use in ipairs(require "clua.clinfo.images"(uses, "word")) do
    local label = ("  Image formats (%s, %s)"):format(use.type, use.access)
    page[#page + 1] = columns.label(label) .. (use.failure or use.orders[1] and "" or NONE)
    for _, order in ipairs(use.orders) do
      page[#page + 1] = columns.label("    " .. order.name) .. table.concat(order.data_types, ", ")
    end
  end
end

---@param page string[]
---@param calls clua.NullCall[]
local function add_null_platform(page, calls)
  local function add(label, value)
    page[#page + 1] = value and columns.label(printable(label)) .. printable(value)
  end
  page[#page + 1] = layout.titles.null_platform.human
  for _, call in ipairs(calls) do
    add("  " .. call.call, call.result)
    add("    Platform Name", call.platform)
    for _, name in ipairs(call.devices or {}) do
      add("    Device Name", name)
    end
  end
end

local NOTE_DECLARED = "\tNOTE:\tyour OpenCL library declares to support OpenCL %s,\n"
  .. "\t\tbut it seems to support up to OpenCL %s %s."
local NOTE_BEHIND = "\tNOTE:\tyour OpenCL library only supports OpenCL %s,\n"
  .. "\t\tbut some installed platforms support OpenCL %s.\n"
  .. "\t\tPrograms using %s features may crash\n\t\tor behave unexpectedly"

---@param version string?
---@return string? number "3.0"
---@return number rank
local function version_in(version)
  local number = (version or ""):match "%d%d?%.%d%d?"
  return number, number and support.rank(number) or 0
end

---@param page string[]
---@param inventory clua.Inventory
local function add_loader_notes(page, inventory)
  local detected, detected_rank = version_in(inventory.loader.detected_version)
  local declared, declared_rank = version_in(inventory.loader.info.CL_ICDL_OCL_VERSION)
  if detected and declared and declared_rank ~= detected_rank then
    page[#page + 1] = NOTE_DECLARED:format(declared, detected, declared_rank < detected_rank and "too" or "only")
  end
  local newest, newest_rank = nil, detected_rank
  for _, platform in ipairs(inventory.platforms) do
    local number, rank = version_in(platform.info.CL_PLATFORM_VERSION)
    if rank > newest_rank then
      newest, newest_rank = number, rank
    end
  end
  page[#page + 1] = detected and newest and NOTE_BEHIND:format(detected, newest, newest)
end

---@param page string[]
---@param inventory clua.Inventory
local function add_ending(page, inventory)
  local calls = inventory.null_platform and inventory.null_platform.calls
  if calls and calls[1] then
    add_null_platform(page, calls)
  end
  if inventory.loader and next(inventory.loader.info) then
    page[#page + 1] = page[#page] ~= "" and "" or nil
    page[#page + 1] = layout.titles.loader.human
    add_rows(page, "loader", inventory.loader, "", {})
  end
  if inventory.loader then
    add_loader_notes(page, inventory)
  end
end

---@type clua.Format
return function(inventory, out, options)
  report(inventory, out, options, {
    form = "human",
    rows = add_rows,
    images = add_images,
    prefix = function()
      return ""
    end,
    ending = function(page)
      add_ending(page, inventory)
    end,
  })
end
