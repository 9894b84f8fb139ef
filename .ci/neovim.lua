-- What a user does in Neovim, for check-editors. It starts among the manifests of testdata/example.

local function await(what, is_there)
  assert(vim.wait(20000, is_there, 20), "waited in vain for " .. what)
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function has_line(wanted)
  return vim.list_contains(vim.api.nvim_buf_get_lines(0, 0, -1, true), wanted)
end

local function see_and_mend_a_violation()
  vim.cmd.edit("web.yaml")
  await("the violation", function() return #errors() == 1 end)
  local violation = errors()[1]
  assert(violation.message:find("a memory limit is required", 1, true), violation.message)
  assert(vim.fn.getline(violation.lnum + 1):find("limits:"), vim.inspect(violation))
  vim.fn.append("$", "              memory: 64Mi # measured")
  await("the violation to go, with the text unsaved", function() return #errors() == 0 end)
end

local function apply_a_mutation()
  vim.fn.cursor(vim.fn.search("^  labels:", "w"), 3)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("shop-defaults", 1, true) ~= nil end })
  await("the fix", function() return has_line("    team: checkout") end)
  assert(has_line("              memory: 64Mi # measured"), "the fix lost a comment")
end

local function complete_a_field()
  vim.cmd.edit("../policies/require-limits.yaml")
  await("the server to attach", function() return vim.bo.omnifunc ~= "" end)
  vim.o.completeopt = "menu"
  vim.fn.search("^      validate:", "w")
  -- The answer comes later, so the keys wait in Insert mode for it.
  vim.keymap.set("i", "<F2>", function()
    vim.wait(20000, function() return vim.fn.getline("."):find("allowExistingViolations") ~= nil end, 20)
  end)
  vim.api.nvim_feedkeys(vim.keycode("o<C-u>        allowEx<C-x><C-o><F2><Esc>"), "tx", false)
  assert(vim.fn.getline("."):find("^        allowExistingViolations"), "completed to: " .. vim.fn.getline("."))
end

see_and_mend_a_violation()
apply_a_mutation()
complete_a_field()
io.stdout:write("\nall done\n")
