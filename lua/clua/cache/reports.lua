--- Keeps what a bundled script printed from a cached snapshot, for the next run of the same command line.
--- Parsing the options and the snapshot and rendering it take twice as long as all the rest of such a run.
local files = require "clua.files"
local folder = require "clua.cache.folder"
local process = require "clua.core.process"

local reports = {}

--- What a report is true of, and for how long.
---@class clua.CacheBasis
---@field taken integer milliseconds
---@field expires number
---@field paths string[] the snapshot, the loader and the drivers

local LAYOUT = "<n n s4 s4"
local SEAL_SIZE, SIZE_LIMIT_MIB = 16, 64

local path ---@type string?
local basis ---@type clua.CacheBasis?

---@param content string
---@return string? report
local function open_report(content)
  local body = content:sub(SEAL_SIZE + 1)
  local is_whole, taken, expires, joined_paths, report = pcall(string.unpack, LAYOUT, body)
  local paths, now = {}, process.now() * 1000
  for watched in (is_whole and joined_paths or ""):gmatch "[^\0]+" do
    paths[#paths + 1] = watched
  end
  local is_current = is_whole and taken <= now and now <= expires
  return is_current and folder.seal(body, paths) == content:sub(1, SEAL_SIZE) and report or nil
end

--- The program calls this before a bundled script with --max-age. It exits if the report is at hand.
--- On a terminal, a report depends on more than the command line.
---@param ... string the command line
function reports.replay(...)
  local program = process.ownPaths()
  local variant = program and folder.seal(table.concat({ ... }, "\0"), { program })
  local stem = variant and not process.terminalWidth(io.stdout) and folder.stem(variant)
  path = stem and stem .. ".report" or nil
  local content = path and files.read(path, SIZE_LIMIT_MIB)
  local report = content and open_report(content)
  if report then
    io.stdout:write(report)
    os.exit(0)
  end
end

--- Notes the cached snapshot that this run answers from.
---@param snapshot clua.CacheBasis
function reports.baseOn(snapshot)
  basis = snapshot
end

--- For a run whose only result was this text, and whose only input was the snapshot.
---@param report string
function reports.keep(report)
  if path and basis then
    local body = LAYOUT:pack(basis.taken, basis.expires, table.concat(basis.paths, "\0"), report)
    folder.store(path, folder.seal(body, basis.paths) .. body)
  end
end

return reports
