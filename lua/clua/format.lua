--- Finds a format, and runs it.
local failure = require "clua.failure"

local format = {}

---@class clua.Output
---@field write fun(self: clua.Output, ...: string|number): clua.Output

---@alias clua.Format fun(inventory: clua.Inventory, out: clua.Output, options: table)

local BUNDLED = { human = true, raw = true, json = true, list = true }

---@param name string|clua.Format
---@return clua.Format
local function find(name)
  if type(name) == "function" then
    return name
  elseif not BUNDLED[name] then
    failure.raise(require("clua.spelling").unknown("format", name, BUNDLED))
  end
  return require("clua.formats." .. name)
end

---@param inventory clua.Inventory
---@param name? string|clua.Format
---@param options? table
---@return string
function format.render(inventory, name, options)
  local pieces, out = {}, {}
  function out.write(_, ...)
    for _, piece in ipairs { ... } do
      pieces[#pieces + 1] = tostring(piece)
    end
    return out
  end
  find(name or "human")(inventory, out, options or {})
  return table.concat(pieces)
end

return format
