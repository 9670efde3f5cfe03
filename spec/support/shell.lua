-- Runs programs and makes files for specs.
--
--   local result = shell.run({ "clua", "dump" }, { env = machine.env, stdin = "", cwd = folder })
--   result.stdout, result.stderr, result.status    -- status is 128 + N after signal N
--
-- "clua" is the program in shell.build ($CLUA_BUILD, or ./build). A variable set to false is unset.
-- A command that takes more than `timeout` seconds (120) is killed, with status 137.
local lfs = require "lfs"

local shell = {}

local function absolute(path)
  return path:sub(1, 1) == "/" and path or lfs.currentdir() .. "/" .. path
end

shell.build = absolute(os.getenv "CLUA_BUILD" or "build")

function shell.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

function shell.read(path)
  local file = assert(io.open(path, "rb"))
  local content = file:read "a"
  file:close()
  return content
end

function shell.write(path, content)
  local file = assert(io.open(path, "wb"))
  assert(file:write(content))
  assert(file:close())
  return path
end

-- One folder holds all that is temporary. The registry keeps it until the Lua state closes.
local function scratch()
  local registry = debug.getregistry()
  if not registry.clua_spec_scratch then
    local mktemp = assert(io.popen "mktemp -d -t clua-spec.XXXXXX")
    local path = assert(mktemp:read "l")
    mktemp:close()
    local execute, remove = os.execute, ("chmod -R u+rwX %s; rm -rf %s"):format(shell.quote(path), shell.quote(path))
    registry.clua_spec_scratch = setmetatable({ path = path, count = 0 }, {
      __gc = function()
        execute(remove)
      end,
    })
  end
  return registry.clua_spec_scratch
end

function shell.tempdir()
  local root = scratch()
  root.count = root.count + 1
  local path = root.path .. "/" .. root.count
  assert(lfs.mkdir(path))
  return path
end

-- The command as a line for sh, with options.env and options.cwd applied.
function shell.command(argv, options)
  options = options or {}
  local words = { "env" }
  for name, value in pairs(options.env or {}) do
    if value then
      words[#words + 1] = shell.quote(name .. "=" .. value)
    else
      table.insert(words, 2, "-u " .. shell.quote(name))
    end
  end
  for i, word in ipairs(argv) do
    words[#words + 1] = shell.quote(i == 1 and word == "clua" and shell.build .. "/clua" or word)
  end
  if options.cwd then
    table.insert(words, 2, "-C " .. shell.quote(options.cwd))
  end
  return table.concat(words, " ")
end

function shell.run(argv, options)
  options = options or {}
  local base = scratch().path .. "/command"
  local line = ("exec timeout -s KILL %s %s <%s >%s 2>%s"):format(
    options.timeout or 120,
    shell.command(argv, options),
    shell.quote(shell.write(base .. ".in", options.stdin or "")),
    shell.quote(base .. ".out"),
    shell.quote(base .. ".err")
  )
  local _, ending, status = os.execute(line)
  local result = { stdout = shell.read(base .. ".out"), stderr = shell.read(base .. ".err") }
  result.status = ending == "signal" and 128 + status or status
  -- A process that outlives the command must not write into the next one's files.
  os.remove(base .. ".out")
  os.remove(base .. ".err")
  return result
end

return shell
