--- The user's cache folder. A file's name starts with the host and the machine's fingerprint, so what another
--- host, boot or driver left is never even opened.
local files = require "clua.files"
local fingerprint = require "clua.cache.fingerprint"
local native = require "clua.core.files"
local process = require "clua.core.process"

local folder = {}

local OWNER_ONLY = tonumber("600", 8)
local FILES_OF_A_KIND = 32

---@param content string
---@return string
function folder.digest(content)
  return ("%016x"):format(require("clua.core.bytes").checksum(content))
end

--- Covers a text, and the present state of the files that it came from.
---@param content string
---@param paths string[]
---@return string
function folder.seal(content, paths)
  local parts = { folder.digest(content) }
  for position, path in ipairs(paths) do
    parts[position + 1] = fingerprint.ofFile(path)
  end
  return folder.digest(table.concat(parts, "\0"))
end

--- The path of this machine's files, without an ending.
---@param variant? string what else they depend on
---@return string? stem nil without a folder that is the user's alone
function folder.stem(variant)
  local path, facts = files.privateFolder("XDG_CACHE_HOME", ".cache"), fingerprint.ofMachine()
  local host = process.hostName():gsub("[^%w.-]", "_")
  return path and facts and ("%s/%s-%s"):format(path, host, folder.digest(facts .. (variant or "")))
end

--- Files for other variables are kept, as the jobs on one node differ in them, but only the host's newest.
---@param newest string a path, whose host and ending the others share
function folder.prune(newest)
  local parent, host, ending = newest:match "^(.*/)(.*%-)%x+(%.%a+)$"
  local paths, changed = {}, {}
  for _, name in ipairs(files.list(parent) or {}) do
    local status = name:sub(1, #host) == host
      and name:match("^%x+(%.%a+)$", #host + 1) == ending
      and files.status(parent .. name)
    if status then
      paths[#paths + 1], changed[parent .. name] = parent .. name, status.changed
    end
  end
  table.sort(paths, function(a, b)
    return changed[a] > changed[b]
  end)
  for position = FILES_OF_A_KIND + 1, #paths do
    native.remove(paths[position])
  end
end

--- A cache that cannot be written is only slower.
---@param path string
---@param content string
---@return boolean? done
function folder.store(path, content)
  local done = files.replace(path, content, OWNER_ONLY)
  folder.prune(path)
  return done
end

return folder
