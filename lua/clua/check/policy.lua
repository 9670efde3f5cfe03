--- Expectations, from a policy file or from flags. Anything that is not understood is an error, since a
--- misspelt expectation would pass for ever.
local failure = require "clua.failure"
local filter = require "clua.filter"

local is_list = require("clua.arguments").isList

local policy = {}

--- As a policy file spells it.
---@class clua.RuleText
---@field where? string
---@field count? integer
---@field min_count? integer
---@field require? string|string[]
---@field level? "warning"|"critical"

---@class clua.CheckRule
---@field where? clua.Expression
---@field count? integer
---@field min_count? integer
---@field require clua.Expression[]
---@field level "WARNING"|"CRITICAL"

local KEYS = { where = true, count = true, min_count = true, require = true, level = true }

---@param source any
---@param key string
---@return clua.Expression
local function expression(source, key)
  if type(source) ~= "string" then
    failure.raise(('%s takes an expression in quotes, such as "gpu", not a %s'):format(key, type(source)))
  end
  return filter.test(source)
end

---@param value any
---@param key string
---@param least integer
---@return integer?
local function whole_number(value, key, least)
  local number = type(value) == "number" and math.tointeger(value) or nil
  if value ~= nil and not (number and number >= least) then
    failure.raise(("%s takes a whole number from %d, not %s"):format(key, least, value))
  end
  return number
end

---@param written clua.RuleText
---@return clua.CheckRule
function policy.rule(written)
  for key in pairs(written) do
    if not KEYS[key] then
      failure.raise(require("clua.spelling").unknown("key", tostring(key), KEYS))
    end
  end
  local rule = {
    where = written.where ~= nil and expression(written.where, "where") or nil,
    count = whole_number(written.count, "count", 0),
    min_count = whole_number(written.min_count, "min_count", 1),
    require = {},
    level = tostring(written.level or "critical"):upper(),
  }
  local required = written.require
  for position, source in
    ipairs(is_list(required) and required --[[@as table]] or { required })
  do
    rule.require[position] = expression(source, "require")
  end
  if rule.level ~= "WARNING" and rule.level ~= "CRITICAL" then
    failure.raise(('level is "warning" or "critical", not "%s"'):format(written.level))
  elseif rule.count == 0 and rule.require[1] then
    failure.raise "a count of 0 leaves no device to require anything of"
  end
  return rule
end

--- A policy can look but not act, so nothing comes of the program reading it again after a driver's crash.
---@param host string?
---@return table
local function environment(host)
  local cl = require "clua"
  local names = { host = host, os = { getenv = os.getenv }, KiB = cl.KiB, MiB = cl.MiB, GiB = cl.GiB, TiB = cl.TiB }
  for name in ("assert error ipairs pairs select tonumber tostring type math string table"):gmatch "%S+" do
    names[name] = _ENV[name]
  end
  -- Unquoted, `where = gpu` would be nil, and `require = fp64` would require nothing.
  return setmetatable(names, {
    __index = function(_, name)
      error(("'%s' is not defined; an expression goes in quotes"):format(name), 2)
    end,
  })
end

---@param path string
---@param host string?
---@return any
local function run_file(path, host)
  local chunk, message = require("clua.files").loadLua(path, environment(host))
  local is_done, result, second
  if chunk then
    is_done, result, second = pcall(chunk)
  end
  if second ~= nil then
    failure.raise(path .. ": it returns several values; put the rules in one list, as in return { {...}, {...} }")
  end
  return is_done and (result or {}) or failure.raise(tostring(message or result))
end

--- The rules of a file that returns one rule, or a list of them.
---@param path string
---@param host string? the file sees this as `host`
---@return clua.CheckRule[]
function policy.load(path, host)
  local written = run_file(path, host)
  if type(written) ~= "table" or next(written) == nil then
    failure.raise(path .. ': it must return a rule or a list of rules, as in return { where = "gpu", count = 8 }')
  end
  local rules = {}
  for position, rule in ipairs(is_list(written) and written or { written }) do
    local is_valid, result = pcall(policy.rule, type(rule) == "table" and rule or { [tostring(rule)] = true })
    rules[position] = is_valid and result or failure.raise(("%s: rule %d: %s"):format(path, position, result))
  end
  return rules
end

return policy
