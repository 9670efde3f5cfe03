--- --max-age: snapshots in the user's cache folder, named by the host and the machine's fingerprint.
local files = require "clua.files"
local fingerprint = require "clua.cache.fingerprint"
local native = require "clua.core.files"
local places = require "clua.places"
local process = require "clua.core.process"
local read = require "clua.snapshot.read"

local cache = {}

local OWNER_ONLY = tonumber("600", 8)
local POLL_MILLISECONDS, TIMEOUTS_TO_WAIT = 10, 3
local ENTRIES_PER_HOST = 32

--- One more member, ahead of the snapshot's own: when it was taken, and its seal.
local HEADER, HEADER_PATTERN = '{\n  "cache": "%d %s",', '^{\n  "cache": "(%d+) (%x+)",()'

---@param content string
---@return string
local function digest(content)
  return ("%016x"):format(native.checksum(content))
end

--- Covers the text, and the libraries that it came from: only loading them tells where they are.
---@param source clua.Source
---@param milliseconds integer
---@param body string
---@return string
local function seal(source, milliseconds, body)
  local loader = source.loader()
  local parts = { milliseconds, digest(body), loader and loader.path and fingerprint.ofFile(loader.path) or "" }
  for _, platform in ipairs(source.platforms() or {}) do
    parts[#parts + 1] = fingerprint.ofFile(source.library(platform) or "")
  end
  return digest(table.concat(parts, "\0"))
end

---@param path string
---@param oldest number the earliest acceptable time
---@return clua.Source?
local function open_entry(path, oldest)
  local content = files.read(path, read.SIZE_LIMIT_MIB)
  local stamp, found_seal, body_start = (content or ""):match(HEADER_PATTERN)
  local milliseconds = stamp and math.tointeger(tonumber(stamp))
  if not (content and milliseconds) or milliseconds < oldest * 1000 or milliseconds > process.now() * 1000 then
    return nil
  end
  local source = read.text(content, "the cached probe of this machine")
  return source and seal(source, milliseconds, content:sub(body_start)) == found_seal and source or nil
end

--- Entries for other variables are kept, as jobs on one node differ in them, but not without end.
---@param folder string
---@param prefix string
local function prune(folder, prefix)
  local entries, changed = {}, {}
  for _, name in ipairs(files.list(folder) or {}) do
    local path = folder .. "/" .. name
    local status = name:sub(1, #prefix) == prefix and name:find("^%x+%.lock$", #prefix + 1) and files.status(path)
    if status then
      local stem = path:match "^(.*)%.lock$"
      entries[#entries + 1], changed[stem] = stem, (files.status(stem .. ".json") or status).changed
    end
  end
  table.sort(entries, function(a, b)
    return changed[a] > changed[b]
  end)
  for position = ENTRIES_PER_HOST + 1, #entries do
    native.remove(entries[position] .. ".json")
    native.remove(entries[position] .. ".lock")
  end
end

---@alias clua.Take fun(): clua.Source?, string?, string? a fresh source, or a message; and its text

--- A partial answer also drops the entry before it, which it has just proved wrong.
---@param path string
---@param take clua.Take
---@return clua.Source? source
---@return string? message
local function refresh(path, take)
  local source, message, content = take()
  if source and content and not source.faults()[1] and not select(3, places.allDevices(source)) then
    local milliseconds, body = math.floor(process.now() * 1000), content:sub(2)
    files.replace(path, HEADER:format(milliseconds, seal(source, milliseconds, body)) .. body, OWNER_ONLY)
  else
    native.remove(path)
  end
  return source, message
end

--- Gives the lock if nobody had it. Else waits, though not without bound, until its holder is done.
---@param path string
---@param timeout number
---@return userdata?
local function lock_or_wait(path, timeout)
  local lock, _, code = native.tryLock(path)
  local deadline = process.now() + timeout * TIMEOUTS_TO_WAIT
  while code == native.LOCKED and process.now() < deadline do
    process.sleep(POLL_MILLISECONDS)
    local brief
    brief, _, code = native.tryLock(path)
    if brief then
      native.close(brief)
    end
  end
  return lock
end

--- Without a folder that is the user's alone, every call probes.
---@param options clua.ProbeOptions
---@param take clua.Take
---@return clua.Source? source
---@return string? message
function cache.serve(options, take)
  local oldest = process.now() - options.max_age
  local folder, facts = files.privateFolder("XDG_CACHE_HOME", ".cache"), fingerprint.ofMachine()
  if not (folder and facts) then
    local source, message = take()
    return source, message
  end
  local prefix = process.hostName():gsub("[^%w.-]", "_") .. "-"
  local stem = ("%s/%s%s"):format(folder, prefix, digest(facts))
  local source, message = open_entry(stem .. ".json", oldest), nil
  if source then
    return source
  end
  local lock = lock_or_wait(stem .. ".lock", options.timeout or process.timeout())
  source = open_entry(stem .. ".json", oldest)
  if not source then
    source, message = refresh(stem .. ".json", take)
    prune(folder, prefix)
  end
  if lock then
    native.close(lock)
  end
  return source, message
end

return cache
