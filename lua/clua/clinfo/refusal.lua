local failure = require "clua.failure"

--- What stands in place of a value that could not be had. It ends as clinfo's errors do, which scripts look for.
---@param refusal clua.Failure
---@return string
return function(refusal)
  if refusal.code == failure.NOT_AVAILABLE then
    return "(n/a)"
  end
  return ("<%s : error %d>"):format(refusal.message, refusal.code)
end
