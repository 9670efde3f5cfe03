local builds = require "spec.support.builds"
local host = require "spec.support.host"
local shell = require "spec.support.shell"

local machine = host.machine()

describe("8 threads that each open, use and close 1,000 states", function()
  for _, sanitizers in ipairs { "thread", "address,undefined" } do
    it("are clean under -fsanitize=" .. sanitizers, function()
      local build = shell.tempdir()
      builds.sh(("cmake -B %s -DCLUA_SANITIZE=%s && cmake --build %s -t host"):format(build, sanitizers, build))
      local output = host.run("threads", machine, host.BUSY.code, { build = build, count = 1000, timeout = 1800 })
      assert.equal((host.BUSY.result .. "\n"):rep(8), output)
    end)
  end
end)

describe("an allocator that fails at each point in turn", function()
  for _, call in ipairs(host.CALLS) do
    it("makes " .. call[1] .. " raise, and leak nothing", function()
      assert.is_true(host.starve(machine, call, { count = 1, timeout = 1800 }) > 100)
    end)
  end
end)
