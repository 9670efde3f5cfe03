-- Every query gets bytes of random size and content.
local cl = require "clua"
local dkjson = require "dkjson"
local random_machine = require "spec.support.random_machine"
local scripted = require "spec.support.scripted"
local shell = require "spec.support.shell"

local SIZES = { 0, 1, 2, 3, 4, 4, 4, 7, 8, 8, 8, 12, 16, 24, 67, 68, 88, 136, 176, 4079, 4080, 4097 }
-- The loader needs these to accept the platform.
local KEPT = { CL_PLATFORM_EXTENSIONS = true, CL_PLATFORM_ICD_SUFFIX_KHR = true }

local function random_bytes(random)
  local bytes, highest = {}, ({ 1, 127, 255, 255 })[random(1, 4)]
  for i = 1, SIZES[random(1, #SIZES)] do
    bytes[i] = string.char(random(0, 1) == 0 and highest or random(0, highest))
  end
  return table.concat(bytes)
end

-- Some answers are written only in part. With `zeroed`, the rest is written too, as zeros.
local function random_driver(seed, zeroed)
  local random = random_machine.generator(seed)
  local infos, faults = { platform = {}, device = {} }, {}
  for _, query in ipairs(cl.queries) do
    if infos[query.object] and not KEPT[query.name] then
      local bytes = random_bytes(random)
      -- The driver itself goes by the whole type.
      local written = random(1, 3) == 1 and query.name ~= "CL_DEVICE_TYPE" and random(0, #bytes) or #bytes
      local call = query.object == "device" and "clGetDeviceInfo" or "clGetPlatformInfo"
      if zeroed then
        bytes = bytes:sub(1, written) .. ("\0"):rep(#bytes - written)
      else
        faults[#faults + 1] = { call = call, query = query.name, action = "short", size = written }
      end
      infos[query.object][query.name] = scripted.raw(bytes)
    end
  end
  return { platforms = { { info = infos.platform, devices = { { info = infos.device } } } }, faults = faults }
end

local function report(machine, mode)
  -- glibc then fills new memory, so that an unset byte is not zero by luck.
  machine.env.MALLOC_PERTURB_ = "90"
  local result = shell.run({ "clua", "dump", "-A", mode }, { env = machine.env })
  assert.equal(0, result.status, result.stderr)
  return result.stdout
end

describe("answers of random size and content", function()
  for seed = 1, 20 do
    it("cause no crash, and show no unset or control byte, with seed " .. seed, function()
      local machine, zeroed = scripted.machine { random_driver(seed) }, scripted.machine { random_driver(seed, true) }
      for _, mode in ipairs { "--human", "--raw", "--json" } do
        local shown = report(machine, mode)
        assert.equal(report(zeroed, mode), shown)
        assert.is_number(utf8.len(shown))
        assert.not_matches("[\0-\8\11-\31\127]", shown)
        assert(mode ~= "--json" or dkjson.decode(shown).devices[1].online[1].CL_DEVICE_NAME)
      end
    end)
  end
end)
