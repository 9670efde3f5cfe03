-- Builds the fuzzer under ASan and UBSan in build/fuzz, and runs it on fresh seeds. For a long run:
--
--   LUA_CPATH='build/?.so' lua5.4 -e 'print(require "spec.fuzz.run" { "-max_total_time=3600" }.stderr)'
--
-- The arguments are libFuzzer's. An input that fails is kept in build/fuzz.
local random_machine = require "spec.support.random_machine"
local scripted = require "spec.support.scripted"
local shell = require "spec.support.shell"

local BUILD = [[
flags="-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
cmake -S . -B "$1" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS="$flags -fsanitize=fuzzer-no-link" \
  -DCMAKE_BUILD_TYPE=None -DCLUA_PROGRAM=OFF -DCLUA_INSTALL=OFF -DCLUA_SPECS=OFF
cmake --build "$1" --parallel 2
clang $flags -fsanitize=fuzzer -rdynamic spec/fuzz/readers.c $(pkg-config --cflags --libs lua5.4) -o "$1/readers"
]]

local WRITERS =
  { { "clua", "snapshot" }, { "clinfo" }, { "clinfo", "--raw" }, { "clinfo", "--json" }, { "clinfo", "-l" } }
-- Lua allocates all the time, and keeps garbage between inputs. Leaks are looked for once, at the end.
local QUICK_ASAN = "malloc_context_size=0:quarantine_size_mb=16"
local DAY = 24 * 3600

local function write_seeds(folder)
  local machines = {
    scripted.devices { {}, faults = { { call = "clBuildProgram", action = "refuse", code = -11 } } },
    scripted.devices { {}, faults = { { call = "clGetDeviceInfo", query = "CL_DEVICE_NAME", action = "crash" } } },
    random_machine.new(1, { platforms = 1, devices = 1, versions = { "3.0" }, extensions = 100 }),
    random_machine.new(2, { platforms = 2, devices = 1, versions = { "1.2" }, extensions = 20, refusals = 5 }),
    scripted.machine {},
  }
  for number, machine in ipairs(machines) do
    for position, writer in ipairs(WRITERS) do
      shell.write(("%s/%d-%d"):format(folder, number, position), shell.run(writer, { env = machine.env }).stdout)
    end
  end
  return folder
end

return function(arguments)
  local build = shell.build .. "/fuzz"
  local built = shell.run({ "sh", "-ec", BUILD, "sh", build }, { timeout = 600 })
  assert(built.status == 0, built.stdout .. built.stderr)
  local argv = { build .. "/readers", "-timeout=10", "-detect_leaks=0", "-artifact_prefix=" .. build .. "/" }
  table.move(arguments, 1, #arguments, #argv + 1, argv)
  argv[#argv + 1] = write_seeds(shell.tempdir())
  local env = { LUA_CPATH = build .. "/?.so", LUA_PATH = "./?.lua", ASAN_OPTIONS = QUICK_ASAN }
  return shell.run(argv, { env = env, timeout = DAY })
end
