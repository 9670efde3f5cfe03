---@meta

--- The clua program sets this global. In other hosts, use `require "clua"`.
cl = require "clua"
