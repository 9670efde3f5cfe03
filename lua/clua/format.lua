--- Finds a format, says what it needs, and runs it.
local failure = require "clua.failure"

local format = {}

local PIECES_IN_A_PART = 1024

---@class clua.Output
---@field write fun(self: clua.Output, ...: string|number|boolean|clua.Unsigned): clua.Output

---@class clua.FormatOptions
---@field fields? string[]|true the fields to show in place of the format's own; true for all
---@field width? integer the terminal's
---@field color? boolean
---@field [string] any

---@alias clua.Format fun(inventory: clua.Inventory, out: clua.Output, options: clua.FormatOptions)

---@class clua.FormatNeeds
---@field name string
---@field fields string[]|true what it shows by default
---@field also? string[] what it reads whichever fields it shows
---@field fleet? boolean it can show many machines

--- The formats that clinfo has too. They show queries, and take no `fields`.
format.CLINFO = { human = true, raw = true, json = true, list = true }

local OF_FIELDS =
  { table = true, csv = true, jsonl = true, markdown = true, html = true, lua = true, prometheus = true, nfd = true }

---@type table<clua.Format, clua.FormatNeeds>
local needs_of = setmetatable({}, { __mode = "k" })

---@param name string
local function refuse_fleet(name)
  failure.raise(
    ("the %s format shows one machine; for many, use table, csv, jsonl, markdown or prometheus"):format(name)
  )
end

---@param needs clua.FormatNeeds
---@param chosen? string[]|true
---@param is_fleet any
---@return string[]
local function shown_paths(needs, chosen, is_fleet)
  if is_fleet and not needs.fleet then
    refuse_fleet(needs.name)
  end
  local paths = chosen or needs.fields
  paths = paths == true and require("clua.columns").allPaths() or paths
  ---@cast paths string[]
  local leading = is_fleet and not chosen and { "host" } or {}
  return table.move(paths, 1, #paths, #leading + 1, leading)
end

--- The first of the fields that the inventory was not asked for. It would pass for one that no device has.
---@param inventory clua.Inventory
---@param paths string[]|true
---@return string?
local function first_uncollected(inventory, paths)
  local asked, is_collected = inventory.asked, { index = true, ["platform.index"] = true, platform = true }
  if not asked or asked.fields == true then
    return nil
  end
  for _, path in
    ipairs(asked.fields --[=[@as string[]]=] or {})
  do
    is_collected[path] = true
  end
  for _, path in
    ipairs(paths == true and require("clua.columns").allPaths() or paths --[=[@as string[]]=])
  do
    if not is_collected[path] then
      return path
    end
  end
end

--- An inventory of some fields is shown with those, unless it has the format's own.
---@param needs clua.FormatNeeds
---@param inventory clua.Inventory
---@param chosen? string[]|true
---@return string[]|true|nil
local function fields_to_show(needs, inventory, chosen)
  if chosen ~= nil and chosen ~= true then
    require("clua.arguments").names("fields", chosen)
  elseif not chosen and first_uncollected(inventory, needs.fields) then
    chosen = inventory.asked.fields --[=[@as string[]]=] or needs.fields
  end
  local missing = first_uncollected(inventory, needs.also or {}) or chosen and first_uncollected(inventory, chosen)
  if missing then
    error(("the %s format needs the field %s, which this inventory was not asked for"):format(needs.name, missing), 0)
  end
  return chosen
end

--- Makes a format that shows fields. `write` is given the columns to show, too.
---@param needs clua.FormatNeeds
---@param write fun(inventory: clua.Inventory, out: clua.Output, options: clua.FormatOptions, shown: clua.Column[])
---@return clua.Format
function format.define(needs, write)
  local function defined(inventory, out, options)
    local paths = shown_paths(needs, fields_to_show(needs, inventory, options.fields), inventory.hosts)
    write(inventory, out, options, require("clua.columns").of(paths))
  end
  needs_of[defined] = needs
  return defined
end

---@param path string
---@return clua.Format
local function compile(path)
  local chunk, message = require("clua.files").loadLua(path)
  if not chunk then
    message = tostring(message)
    failure.raise(message:find(path, 1, true) and message or path .. ": " .. message)
  end
  ---@cast chunk function
  return function(inventory, out, options)
    local write = chunk()
    if type(write) ~= "function" then
      failure.raise(("%s must return a function(inventory, out, options), but returns %s"):format(path, type(write)))
    end
    write(inventory, out, options)
  end
end

--- A file is compiled now, but none of it runs until the format does.
---@param name string|clua.Format a bundled format's name, or a path that ends in .lua
---@return clua.Format
function format.find(name)
  if type(name) == "function" then
    return name
  elseif type(name) ~= "string" then
    error(("bad format (a name, a path or a function expected, got %s)"):format(type(name)), 2)
  elseif format.CLINFO[name] or OF_FIELDS[name] then
    return (require("clua.formats." .. name))
  elseif name:lower():find "%.lua$" then
    return compile(name)
  end
  local names = {}
  for _, known in ipairs { format.CLINFO, OF_FIELDS } do
    for bundled in pairs(known) do
      names[bundled] = true
    end
  end
  local list = table.concat(require("clua.text").sortedKeys(names), ", ")
  local unknown = require("clua.spelling").unknown("format", name, names)
  failure.raise(("%s; the formats are %s and FILE.lua"):format(unknown, list))
  return name --[[@as any]]
end

--- The least that `cl.inventory` must collect for a format. One that does not say gets `options.fields`, or all.
---@param name string|clua.Format
---@param options? clua.FormatOptions
---@param is_fleet? boolean
---@return clua.InventoryOptions
function format.needs(name, options, is_fleet)
  local chosen = options and options.fields
  if format.CLINFO[name] then
    return is_fleet and refuse_fleet(name --[[@as string]]) or {}
  end
  local needs = needs_of[format.find(name)]
  if not needs then
    return { fields = chosen }
  end
  local paths = shown_paths(needs, chosen, is_fleet)
  paths[#paths + 1] = "duplicate_of"
  paths[#paths + 1] = is_fleet and "host" or nil
  table.move(needs.also or {}, 1, #(needs.also or {}), #paths + 1, paths)
  local wanted = {}
  for position, column in ipairs(require("clua.columns").of(paths)) do
    wanted[position] = column.path
  end
  return { fields = wanted }
end

---@param value any
---@param position integer among the arguments of `out:write`
---@return string
local function as_text(value, position)
  if value == nil or type(value) == "table" and not (getmetatable(value) or {}).__tostring then
    error(("bad argument #%d to 'write' (text expected, got %s)"):format(position, type(value)), 3)
  end
  return tostring(value)
end

---@param take fun(part: string)
---@return clua.Output out
---@return fun() flush
local function new_output(take)
  local out, pieces, count = {}, {}, 0
  local function flush()
    take(table.concat(pieces, "", 1, count))
    count = 0
  end
  function out.write(self, ...)
    if self ~= out then
      error("call out:write(...) with a colon", 2)
    end
    local values, total = { ... }, select("#", ...)
    for position = 1, total do
      local value = values[position]
      pieces[count + position] = type(value) == "string" and value or as_text(value, position)
    end
    count = count + total
    if count >= PIECES_IN_A_PART then
      flush()
    end
    return out
  end
  return out, flush
end

--- Hands the report over in parts, so that a fleet's need never be in memory whole.
---@param take fun(part: string)
---@param inventory clua.Inventory
---@param name? string|clua.Format
---@param options? clua.FormatOptions
function format.stream(take, inventory, name, options)
  if type(inventory) ~= "table" or type(inventory.devices) ~= "table" then
    error("bad inventory (the result of cl.inventory expected)", 0)
  end
  name = name or "human"
  if inventory.hosts and format.CLINFO[name] then
    refuse_fleet(name --[[@as string]])
  elseif format.CLINFO[name] and inventory.asked and not inventory.asked.queries then
    error(("the %s format needs queries, which this inventory was not asked for"):format(name), 0)
  end
  local out, flush = new_output(take)
  format.find(name)(inventory, out, options or {})
  flush()
end

---@param inventory clua.Inventory
---@param name? string|clua.Format
---@param options? clua.FormatOptions
---@return string
function format.render(inventory, name, options)
  local parts = {}
  format.stream(function(part)
    parts[#parts + 1] = part
  end, inventory, name, options)
  return table.concat(parts)
end

return format
