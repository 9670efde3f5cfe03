local cl = require "clua"
local shell = require "spec.support.shell"

local function refusal(members)
  local text = ('{"clua_snapshot": 1, "faults": [], "platforms": [], %s}'):format(members)
  local machine, message = cl.load(shell.write(shell.tempdir() .. "/f", text))
  assert.is_nil(machine)
  return message
end

describe("a snapshot is refused", function()
  for members, place in pairs {
    ['"null_platform": {"calls": [7]}'] = ".null_platform.calls[0]",
    ['"null_platform": {"calls": [{"call": "c", "result": false}]}'] = ".null_platform.calls[0].result",
    ['"null_platform": {"calls": [{"call": "c", "result": "r", "devices": 1}]}'] = ".null_platform.calls[0].devices",
    ['"loader": {"info": {"hex": "ff"}}'] = ".loader.info",
    ['"loader": {"info": {}, "hex": "ff"}'] = ".loader",
  } do
    it("with " .. members, function()
      assert.equal(place, refusal(members):match "unexpected value at (.*)")
    end)
  end

  it("when a 32-bit member or element is asked for and has 64 bits", function()
    local platform = [[{"info": {}, "refused": {}, "devices": [{"refused": {}, "info": {
      "CL_DEVICE_TOPOLOGY_AMD": {"type": 1, "bus": 18446744073709551615, "device": 0, "function": 0},
      "CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL": [18446744073709551615]}}]}]]
    local text = ('{"clua_snapshot": 1, "faults": [], "platforms": [%s]}'):format(platform)
    local device = cl.load(shell.write(shell.tempdir() .. "/f", text)).devices()[1]
    for _, query in ipairs { "CL_DEVICE_TOPOLOGY_AMD", "CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL" } do
      assert.matches("unexpected value for " .. query, select(2, pcall(device.getInfo, device, query)))
    end
  end)

  it("with more objects or values than any machine has", function()
    assert.matches("past the limit", refusal('"x": [' .. ("{},"):rep(500000) .. "0]"))
    assert.matches("past the limit", refusal('"x": [' .. ("0,"):rep(8000000) .. "0]"))
  end)
end)
