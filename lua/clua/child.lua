--- Runs the clua program in a supervised child.
local files = require "clua.files"
local process = require "clua.core.process"

local child = {}

---@class clua.ChildResult
---@field status integer
---@field stdout string
---@field stderr string

--- A fork after a driver has started can hang. NVIDIA's is CUDA underneath, which the host may have started.
---@return boolean
local function has_started_driver()
  for _, library in ipairs(require("clua.icd").libraries()) do
    if process.isLoaded(library) then
      return true
    end
  end
  return process.isLoaded "libcuda.so.1"
end

--- This program; or the one that was built or installed with this library; or any on the PATH.
---@return string
local function find_program()
  local program, library = process.ownPaths()
  local folder = (files.realPath(library or "") or ""):match "^.*/" or ""
  for _, way in ipairs(program and {} or { "", "../bin/", "../../bin/", "../../../bin/" }) do
    local path = folder .. way .. "clua"
    if files.mayAccess(path, "x") and not files.isFolder(path) then
      return path
    end
  end
  return program or "clua"
end

---@param arguments string[] for the program
---@param options? {timeout: number?, environment: table<string, string>?}
---@return clua.ChildResult
function child.run(arguments, options)
  options = options or {}
  -- With no decimal point, it reads the same in the host's locale and in the program's.
  local argv = { "clua", "--timeout", ("%.0fe-6"):format(math.min(options.timeout or process.timeout(), 1e9) * 1e6) }
  table.move(arguments, 1, #arguments, 4, argv)
  local environment = {}
  for name, value in pairs(options.environment or {}) do
    environment[#environment + 1] = name .. "=" .. value
  end
  local status, stdout, stderr = process.run(has_started_driver() and find_program() or nil, argv, environment)
  return { status = status, stdout = stdout, stderr = stderr }
end

return child
