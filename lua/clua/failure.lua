--- Words for refusals, and the errors that are the user's to mend.
local families = require "clua.families"

local failure = {}

-- The codes that clua adds to OpenCL's.
local codes = families.get("error").by_name
failure.NOT_AVAILABLE = codes.CLUA_NOT_AVAILABLE.value
failure.BAD_ANSWER = codes.CLUA_BAD_ANSWER.value
failure.DRIVER_FAULT = codes.CLUA_DRIVER_FAULT.value
failure.NOT_RECORDED = codes.CLUA_NOT_RECORDED.value

---@class clua.Failure
---@field code integer
---@field message string

--- "CL_INVALID_VALUE", or the number for a code with no name.
---@param code integer
---@return string|integer
function failure.name(code)
  local constant = families.get("error").by_value[code]
  return constant and constant.name or code
end

--- The inverse of `name`.
---@param name any
---@return integer?
function failure.code(name)
  return codes[name] and codes[name].value or math.type(name) == "integer" and name or nil
end

--- "CL_INVALID_VALUE", "error -7777", or for clua's own codes "not available".
---@param code integer
---@return string
function failure.reason(code)
  local constant = families.get("error").by_value[code]
  if not constant then
    return "error " .. code
  end
  return constant.name:find "^CLUA_" and constant.word or constant.name
end

---@param what string a query or a call
---@param code integer
---@return clua.Failure
function failure.new(what, code)
  return { code = code, message = what .. ": " .. failure.reason(code) }
end

--- Turns `value` or `nil, code` into `value` or `nil, message, code`.
---@generic T
---@param what string
---@param value T?
---@param code integer?
---@return T? value
---@return string? message
---@return integer? code
function failure.check(what, value, code)
  if value ~= nil then
    return value
  end
  ---@cast code integer
  return nil, failure.new(what, code).message, code
end

---@param number integer
---@param code integer
---@return nil, string?, integer?
function failure.ofQuery(number, code)
  local query = require("clua.queries").by_number[number]
  return failure.check(query and query.name or ("query 0x%04X"):format(number), nil, code)
end

local raised_message, raised_status

--- Raises a plain string that the bundled scripts show without a traceback.
---@param message string
---@param status? integer the exit code; 2 by default, for bad usage or input
function failure.raise(message, status)
  raised_message, raised_status = message, status or 2
  error(message, 0)
end

--- The exit code for an error that came from `raise`.
---@param error_value any
---@return integer?
function failure.statusOf(error_value)
  return error_value == raised_message and raised_status or nil
end

return failure
