--- The functions that an expression may call. None reaches outside the device, or runs for long.
local support = require "clua.support"
local terms = require "clua.filter.terms"

local functions = {}

local MATCH_STEP_LIMIT = 1e8

--- Lua's matcher backtracks: each repetition in a pattern multiplies its worst case.
---@param subject string
---@param pattern string
---@return boolean
local function is_too_costly(subject, pattern)
  local plain = pattern:gsub("%%.", ""):gsub("%b[]", "")
  local steps = 2.0 ^ select(2, plain:gsub("%?", "")) * (#subject + 1)
  for repetition = 1, select(2, plain:gsub("[*+-]", "")) do
    steps = steps * (#subject + repetition) / (repetition + 1)
  end
  return steps > MATCH_STEP_LIMIT
end

---@param search fun(subject: string, pattern: string, start: integer?, is_plain: boolean?): any
---@return function
local function bounded(search)
  return function(subject, pattern, start, is_plain)
    if not (is_plain and search == string.find) and is_too_costly(subject, pattern) then
      error("the pattern has too many repetitions", 0)
    end
    return (search(subject, pattern, start, is_plain))
  end
end

---@param text string|integer
---@return string?
local function version(text)
  local parsed = require("clua.version").parse(tostring(text))
  return parsed and tostring(parsed)
end

---@type table<string, {[1]: clua.FieldKind, [2]: function}>
local LIBRARY = {
  version = { "version", version },
  tonumber = { "number", tonumber },
  tostring = { "string", tostring },
  ["string.find"] = { "number", bounded(string.find) },
  ["string.match"] = { "string", bounded(string.match) },
  ["string.lower"] = { "string", string.lower },
  ["string.upper"] = { "string", string.upper },
  ["string.sub"] = { "string", string.sub },
  ["string.len"] = { "number", string.len },
  ["math.min"] = { "number", math.min },
  ["math.max"] = { "number", math.max },
  ["math.abs"] = { "number", math.abs },
  ["math.floor"] = { "number", math.floor },
  ["math.ceil"] = { "number", math.ceil },
}

---@param compiler clua.Compiler
---@param node clua.Node
---@param arguments clua.Node[]
---@return clua.Term
local function has(compiler, node, arguments)
  local name = #arguments == 1 and arguments[1].tag == "literal" and arguments[1].value
  if type(name) ~= "string" or not name:find "^cl%l*_[%w_]+$" then
    compiler.refuse 'has takes the whole name of one extension, as in has "cl_khr_fp64"'
  end
  local function get(device)
    local extensions = support.extensions(device)
    if not extensions then
      -- Reading the field raises if a snapshot lacks it.
      return compiler.compile({ tag = "name", value = "extensions", text = "extensions", first = 1 }).get(device)
    end
    return extensions[name] == true
  end
  return { kind = "boolean", node = node, get = get }
end

--- "RTX-4090" as a pattern does not find RTX-4090, nor does "A100|H100" find either.
---@param compiler clua.Compiler
---@param name string
---@param arguments clua.Node[]
local function check_pattern(compiler, name, arguments)
  local is_search = name == "string.find" or name == "string.match"
  local pattern = is_search and arguments[2] and not arguments[4] and arguments[2].value
  local bare = type(pattern) == "string" and pattern:gsub("%%.", "\0"):gsub("%b[]", "\0") or ""
  if bare:find("|", 1, true) then
    compiler.refuse "Lua's patterns have no |; write name:find('A') or name:find('B')"
  elseif bare:find "%w%-" or bare:find "%w%+%w" or bare:find "%(%a+%)" and name == "string.find" then
    compiler.refuse("-, + and ( are special in a pattern; to find this text write find(%q, 1, true)", pattern)
  end
end

--- Compiles `f(...)` or `value:f(...)`.
---@param compiler clua.Compiler
---@param node clua.Node
---@return clua.Term
function functions.call(compiler, node)
  local is_method = node.tag == "method"
  local name = is_method and "string." .. node.value or node[1].text
  local arguments = table.move(node, is_method and 1 or 2, #node, 1, {})
  if name == "has" then
    return has(compiler, node, arguments)
  elseif not LIBRARY[name] then
    local known =
      "has, version, tonumber, tostring, find, match, lower, upper, sub, len and math.min, max, abs, floor, ceil"
    compiler.refuse("unknown function '%s' (an expression has %s)", is_method and node.value or name, known)
  end
  check_pattern(compiler, name, arguments)
  local operands = {}
  for position, argument in ipairs(arguments) do
    local is_bare_version = name == "version" and type(argument.value) == "number"
    operands[position] =
      compiler.compile(is_bare_version and { tag = "literal", value = argument.text, text = argument.text } or argument)
  end
  for _, operand in ipairs(name:find "^math" and operands or {}) do
    if operand.kind ~= "number" then
      compiler.refuse("%s takes numbers, but %s", name, terms.describe(operand))
    end
  end
  local get = terms.strict(operands, function(...)
    local is_done, result = pcall(LIBRARY[name][2], ...)
    return is_done and result or not is_done and compiler.refuse("%s: %s", node.text, result) or nil
  end)
  return { kind = LIBRARY[name][1], node = node, get = get }
end

return functions
