local awkward = require "spec.support.awkward"
local shell = require "spec.support.shell"
local template = require "clua.template"

local function render(source, device)
  device.errors, device.platform = device.errors or {}, { index = "0", name = "P", errors = {} }
  return template.compile(source).render(device)
end

describe("a template", function()
  it("names its fields", function()
    assert.same({ "index", "platform.name" }, template.compile("{index} { platform.name : sh }").fields)
  end)

  it("fills in values and escapes", function()
    local device = { fp64 = false, global_mem_size = 3 << 29, max_work_item_sizes = { 8, 4 } }
    assert.equal(
      "{false}\t8 4\n\\ \\d 0 P",
      render([[{{{fp64}}}\t{max_work_item_sizes}\n\\ \d {platform} {platform.name}]], device)
    )
    assert.equal("1610612736 1.5 GiB", render("{global_mem_size} {global_mem_size:readable}", device))
  end)

  it("tells the first field without a value, and why", function()
    local failed = { code = -5, message = "why" }
    assert.same({ "x  ''", "pci" }, { render("{name} {pci} {uuid:sh}", { name = "x" }) })
    assert.same({ "", "name", failed }, { render("{name}", { errors = { name = failed } }) })
  end)

  it("refuses what it cannot read", function()
    for source, message in pairs {
      ["{nmae}"] = "did you mean 'name'",
      ["{name"] = "unmatched { at character 1",
      ["a}"] = "unmatched } at character 2",
      ["{}"] = "names no field",
      ['{"a": 1}'] = "names no field",
      ["{name:bash}"] = "unknown form 'bash'",
    } do
      assert.matches(message, select(2, pcall(template.compile, source)), 1, true)
    end
  end)

  it("keeps a driver's text one word to the shell", function()
    local command = awkward.dump(awkward.machine(), "-d", "0:0", "--template", "printf '<%s>' {name:sh}").stdout
    assert.equal("<" .. awkward.SHOWN:gsub("\n", "\\x0a") .. ">", shell.run({ "sh", "-c", command }).stdout)
  end)

  it("fails the dump for a refused query, but not for an unsupported one", function()
    local machine = awkward.machine()
    local refused = awkward.dump(machine, "--template", "{uuid}|{max_compute_units}")
    assert.same({ "|16\n|16\n|\n|16\n", 1 }, { refused.stdout, refused.status })
    assert.matches("{max_compute_units} of 0:2 is left empty: .*CL_OUT_OF_RESOURCES", refused.stderr)
    assert.same({ stdout = "\n\n\n\n", stderr = "", status = 0 }, awkward.dump(machine, "--template", "{uuid}"))
  end)
end)
