--- The two columns of clinfo's text.
local columns = { LABEL_WIDTH = 48 }

local LABEL = "%-" .. columns.LABEL_WIDTH .. "s  "

--- What comes before a value.
---@param label string
---@return string
function columns.label(label)
  return LABEL:format(label)
end

--- What starts a further line of a value.
columns.NEXT_LINE = "\n" .. columns.label ""

return columns
