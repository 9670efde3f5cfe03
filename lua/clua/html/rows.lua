--- The rows of the HTML page: one field across all devices, with the odd ones marked.
local columns = require "clua.columns"
local failure = require "clua.failure"
local sections = require "clua.html.sections"
local show = require "clua.show"
local text = require "clua.text"

local rows = {}

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local MOST_ITEMS_UNFOLDED = 8

local NO_VALUE = '<span class="none" title="not supported">–</span>'
local YES, NO = '<span class="yes">yes</span>', '<span class="none">no</span>'

---@param content string
---@return string
function rows.escape(content)
  return (text.printable(content):gsub('[&<>"]', ENTITIES))
end

--- Lets a narrow column break a constant's name between its words.
---@param content string
---@return string
local function breakable(content)
  return (rows.escape(content):gsub("%w_", "%0<wbr>"))
end

---@param items string[]
---@return string
local function list_markup(items)
  if not items[1] then
    return '<span class="none">none</span>'
  end
  for position, item in ipairs(items) do
    items[position] = "<li>" .. breakable(item) .. "</li>"
  end
  local list = "<ul>" .. table.concat(items) .. "</ul>"
  return #items > MOST_ITEMS_UNFOLDED and ("<details><summary>%d items</summary>%s</details>"):format(#items, list)
    or list
end

--- A size carries its exact value, so that two which round alike still differ.
---@param field clua.Field
---@param value any
---@param failed? clua.Failure
---@return string
local function markup(field, value, failed)
  if failed then
    local class = failed.code == failure.NOT_RECORDED and "none" or "failed"
    local reason = breakable(show.failure(failed))
    return ('<span class="%s" title="%s">%s</span>'):format(class, rows.escape(failed.message), reason)
  elseif value == nil then
    return NO_VALUE
  elseif type(value) == "boolean" then
    return value and YES or NO
  elseif field.kind == "word" then
    return breakable(value)
  elseif field.kind == "number" and field.unit == "bytes" then
    return ('<span title="%s bytes">%s</span>'):format(value, show.readable(value, field))
  end
  local items = not (field.kind == "list" and tonumber(tostring(value[1]))) and show.items(value, field)
  return items and list_markup(items) or rows.escape(show.readable(value, field))
end

--- What more devices have than anything else; nil on a tie.
---@param cells string[]
---@return string?
local function usual_of(cells)
  local counts, usual, most = {}, nil, 0
  for _, cell in ipairs(cells) do
    local count = (counts[cell] or 0) + 1
    counts[cell] = count
    if count >= most then
      usual, most = count > most and cell or nil, count
    end
  end
  return usual
end

--- Twin cards differ in these by nature, which is no news.
---@param path string
---@return boolean
local function is_identity(path)
  return path == "index" or path == "pci" or (path:find "^pci_" or path:find "[ul]uid$" or path:find "^topology") ~= nil
end

---@param label string
---@param path string
---@param cells string[]
---@return string
local function row(label, path, cells)
  local usual, parts, differs, may_differ = usual_of(cells), {}, false, is_identity(path)
  for position, cell in ipairs(cells) do
    local is_odd = cell ~= usual and not may_differ
    differs = differs or is_odd
    parts[position] = (is_odd and '<td class="odd">' or "<td>") .. cell .. "</td>"
  end
  local start = differs and '<tr class="differs">' or "<tr>"
  return ('%s<th scope="row" title="%s">%s</th>%s</tr>\n'):format(start, path, rows.escape(label), table.concat(parts))
end

--- A row for each extension that any device has.
---@param column clua.Column
---@param devices clua.DeviceEntry[]
---@return string
local function extension_rows(column, devices)
  local all, lines = {}, {}
  for _, device in ipairs(devices) do
    for name in pairs(columns.read(column, device) or {}) do
      all[name] = true
    end
  end
  for line, name in ipairs(text.sortedKeys(all)) do
    local cells = {}
    for position, device in ipairs(devices) do
      local set, failed = columns.read(column, device)
      cells[position] = markup(column.field, set and set[name] == true, failed)
    end
    lines[line] = row(name, column.path, cells)
  end
  return table.concat(lines)
end

--- Gives "" for a field of which nothing is known on any device, unless it must be shown.
---@param column clua.Column
---@param devices clua.DeviceEntry[]
---@param is_chosen any
---@return string
function rows.of(column, devices, is_chosen)
  local matrix = column.path == "extensions" and extension_rows(column, devices) or ""
  if matrix ~= "" then
    return matrix
  end
  local cells, is_shown = {}, is_chosen
  for position, device in ipairs(devices) do
    local value, failed = columns.read(column, device)
    is_shown = is_shown or value ~= nil or failed and failed.code ~= failure.NOT_RECORDED
    cells[position] = markup(column.field, value, failed)
  end
  return is_shown and row(sections.label(column.path), column.path, cells) or ""
end

return rows
