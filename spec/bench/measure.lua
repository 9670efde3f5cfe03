-- Times commands side by side with hyperfine, and prints Markdown tables.
require "clua"
local json = require "clua.json"

local measure = {}

-- Rounds take turns between the commands, so that a slow minute hurts them all alike.
local ROUNDS = 5

function measure.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

function measure.output(command, env)
  local settings = {}
  for name, value in pairs(env or {}) do
    settings[#settings + 1] = measure.quote(name .. "=" .. value)
  end
  local pipe = assert(io.popen(("env %s %s"):format(table.concat(settings, " "), command)))
  local output = pipe:read "a"
  assert(pipe:close(), "failed: " .. command)
  return output
end

function measure.median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

-- The median of each command, in milliseconds. `runs` is for one round; each follows a pause of `rest` seconds.
function measure.commands(commands, runs, env, rest)
  local quoted, times, export = {}, {}, os.tmpname()
  for position, command in ipairs(commands) do
    quoted[position], times[position] = measure.quote(command), {}
  end
  for round = 1, ROUNDS do
    local line = "hyperfine -N --style none --warmup %d --runs %d --export-json %s %s 2>/dev/null"
    line = rest and line:gsub("hyperfine", "%0 --prepare 'sleep " .. rest .. "'") or line
    measure.output(line:format(round == 1 and not rest and 2 or 0, runs, export, table.concat(quoted, " ")), env)
    for position, result in ipairs(json.decode(require("clua.files").read(export)).results) do
      table.move(result.times, 1, runs, #times[position] + 1, times[position])
    end
  end
  os.remove(export)
  for position in ipairs(commands) do
    times[position] = measure.median(times[position]) * 1000
  end
  return table.unpack(times)
end

-- The most memory that any one process of a command held, in MB.
function measure.peakMemory(command, env)
  return tonumber(measure.output(("/usr/bin/time -f %%M %s 2>&1 >/dev/null | tail -n 1"):format(command), env)) / 1000
end

function measure.heading(title, ...)
  print(("\n%s\n\n| %s |\n|%s"):format(title, table.concat({ ... }, " | "), ("---|"):rep(select("#", ...))))
end

function measure.row(...)
  local cells = { ... }
  for position, cell in ipairs(cells) do
    cells[position] = type(cell) == "number" and (cell < 100 and "%.3g" or "%.0f"):format(cell) or cell
  end
  print("| " .. table.concat(cells, " | ") .. " |")
end

measure.build = os.getenv "CLUA_BUILD" or "build"
measure.clua = measure.build .. "/clua"

return measure
