describe("the file readers", function()
  it("survive a short, seeded fuzz run under ASan", function()
    local result = require "spec.fuzz.run" { "-seed=1", "-runs=2000" }
    assert.equal(0, result.status, result.stderr:sub(-4000))
    assert.matches("Extra Counters", result.stderr)
    assert.matches("Done 2000 runs", result.stderr)
  end)
end)
