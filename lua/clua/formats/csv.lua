--- Comma-separated values with a heading. A failed query leaves its cell empty, and is named in a last column.
local columns = require "clua.columns"
local format = require "clua.format"
local show = require "clua.show"

-- What starts a formula. Spreadsheets for East Asia take the full-width forms too.
local FORMULA_STARTS = { "[=+@-]", "\xEF\xBC[\x8B\x8D\x9D\xA0]" }

--- Where the decimal sign is a comma, a spreadsheet also starts a cell after a semicolon, quoted or not.
---@param content string
---@return string
local function without_formulas(content)
  content = ";" .. content
  for _, start in ipairs(FORMULA_STARTS) do
    content = content:gsub('([;\n])([ "]*' .. start .. ")", "%1'%2")
  end
  return content:sub(2)
end

---@param content string
---@return string
local function cell(content)
  if content:find "^%w[%w _.:()+-]*$" then
    return content
  end
  content = without_formulas(show.lines(content))
  return content:find '[",;\n]' and '"' .. content:gsub('"', '""') .. '"' or content
end

---@param shown clua.Column[]
---@param devices clua.DeviceEntry[]
---@return boolean
local function any_failed(shown, devices)
  for _, device in ipairs(devices) do
    for _, column in ipairs(shown) do
      local _, failed = columns.read(column, device)
      if failed then
        return true
      end
    end
  end
  return false
end

---@param shown clua.Column[]
---@param device clua.DeviceEntry
---@param has_errors boolean
---@return string
local function row(shown, device, has_errors)
  local cells, errors = {}, {}
  for position, column in ipairs(shown) do
    local value, failed = columns.read(column, device)
    cells[position] = math.type(value) and tostring(value)
      or value ~= nil and cell(show.exact(value, column.field))
      or ""
    errors[#errors + 1] = failed and ("%s (%s)"):format(column.path, failed.message)
  end
  cells[#cells + 1] = has_errors and cell(table.concat(errors, ", ")) or nil
  local line = table.concat(cells, ",")
  -- Readers skip an empty line.
  return line == "" and '""\n' or line .. "\n"
end

return format.define({ name = "csv", fields = columns.FOR_PROGRAMS, fleet = true }, function(inventory, out, _, shown)
  local headings, has_errors = {}, any_failed(shown, inventory.devices)
  for position, column in ipairs(columns.markingDuplicates(shown, inventory)) do
    headings[position] = column.path
  end
  out:write(table.concat(headings, ","), has_errors and ",errors\n" or "\n")
  for _, device in ipairs(inventory.devices) do
    out:write(row(shown, device, has_errors))
  end
end)
