--- What stands in place of a value that could not be had. It ends as clinfo's errors do, which scripts look for.
---@param refusal clua.Failure
---@return string
return function(refusal)
  return ("<%s : error %d>"):format(refusal.message, refusal.code)
end
