local M = {}

function M.check()
  local health, options = vim.health, require("lastcall").options
  health.start("Lastcall")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Lastcall needs Neovim 0.11 or later.")
  end
  if not options then
    return health.error("The plugin is not set up.", 'Add require("lastcall").setup() to your init.lua.')
  end

  local program = options.cmd[1]
  local advice = "Run `pipx install .` in a checkout of Lastcall, or give the server's command as `cmd` to setup()."
  if vim.fn.executable(program) == 0 then
    return health.error(("The server `%s` was not found."):format(program), advice)
  end
  local version = vim.system({ program, "--version" }, { text = true }):wait()
  if version.code ~= 0 then
    return health.error(("The server `%s` fails: %s"):format(program, version.stderr), advice)
  end
  health.ok(("%s at %s"):format(vim.trim(version.stdout), vim.fn.exepath(program)))

  health.info("Fix on save is " .. (options.fix_on_save and "on." or "off."))
  local clients = vim.lsp.get_clients({ name = "lastcall" })
  for _, client in ipairs(clients) do
    health.ok("Running for " .. (client.root_dir or "single files"))
  end
  if #clients == 0 then
    health.info("Not running: it starts with the first Python, TypeScript, JavaScript, JSON or TOML file.")
  end
end

return M
