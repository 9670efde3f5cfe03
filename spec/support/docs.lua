-- Reads the examples of a page, so that specs run what people will copy.
--
--   local page = docs.page "docs/cookbook.md"
--   page.blocks                          -- every fenced block: { language, code, heading, line }
--   page:block("A launcher", "sh")       -- the code of the first such block under that heading
--   page:block("A launcher", "sh", 2)    -- the second
--   docs.run(code, { env = machine.env, cwd = folder })   -- in `sh -e`, with the built clua first on PATH
--   docs.session(code)                   -- a "console" block as { { command, output }, ... }; "$ " starts a command
local shell = require "spec.support.shell"

local docs = {}

local Page = {}
Page.__index = Page

function docs.page(path)
  local page, heading, open, number = setmetatable({ path = path, blocks = {} }, Page), nil, nil, 0
  for line in io.lines(path) do
    number = number + 1
    if open and line == "```" then
      table.insert(page.blocks, open)
      open = nil
    elseif open then
      open.code = open.code .. line .. "\n"
    elseif line:find "^```" then
      open = { language = line:match "^```(%S*)", code = "", heading = heading, line = number }
    else
      heading = line:match "^#+ (.*)" or heading
    end
  end
  assert(not open, path .. " ends inside a block")
  return page
end

function Page:block(heading, language, wanted)
  local count = 0
  for _, block in ipairs(self.blocks) do
    if block.heading == heading and block.language == language then
      count = count + 1
      if count == (wanted or 1) then
        return block.code
      end
    end
  end
  error(("%s has no %s block %d under '%s'"):format(self.path, language, wanted or 1, heading), 2)
end

function docs.run(code, options)
  options = options or {}
  local env = { PATH = shell.build .. ":" .. os.getenv "PATH" }
  for name, value in pairs(options.env or {}) do
    env[name] = name == "PATH" and shell.build .. ":" .. value or value
  end
  local cwd = options.cwd or shell.tempdir()
  return shell.run({ "sh", "-ec", code }, { env = env, cwd = cwd, stdin = options.stdin, timeout = options.timeout })
end

function docs.session(code)
  local steps = {}
  for line in code:gmatch "[^\n]*\n" do
    local command = line:match "^%$ (.*)\n"
    if command then
      steps[#steps + 1] = { command = command, output = "" }
    else
      steps[#steps].output = steps[#steps].output .. line
    end
  end
  return steps
end

return docs
