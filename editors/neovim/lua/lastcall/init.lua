local M = {}

local NAME = "lastcall"

---@class lastcall.Options
---@field fix_on_save? boolean Apply the safe fixes before each write.
---@field virtual_text? boolean Show each message at the end of its line, unless diagnostics already do.
---@field timeout_ms? integer How long a write waits for the server.
---@field cmd? string[] The command that starts the server.
---@field settings? table The server's settings.

---@type lastcall.Options?
M.options = nil

local starting = 0

--- The checkout that this plugin is part of has a server too, once `make` has run there.
local function default_cmd()
  local this_file = debug.getinfo(1, "S").source:sub(2)
  local program = vim.fn.has("win32") == 1 and "/.venv/Scripts/lastcall.exe" or "/.venv/bin/lastcall"
  local in_checkout = vim.fn.fnamemodify(this_file, ":p:h:h:h:h:h") .. program
  local use_checkout = vim.fn.executable(NAME) == 0 and vim.fn.executable(in_checkout) == 1
  return { use_checkout and in_checkout or NAME, "serve" }
end

local function client_of(buffer)
  return vim.lsp.get_clients({ name = NAME, bufnr = buffer })[1]
end

local function wait_for_start()
  return vim.wait(M.options.timeout_ms, function()
    return starting == 0
  end, 10)
end

--- Synchronous: `vim.lsp.buf.code_action` would answer after the write.
local function fix_before_write(buffer)
  if not wait_for_start() then
    return vim.notify("Lastcall: written without fixes (the server is still starting)", vim.log.levels.WARN)
  end
  local client = client_of(buffer)
  if not client then
    return
  end
  local start = { line = 0, character = 0 }
  local response, failure = client:request_sync("textDocument/codeAction", {
    textDocument = vim.lsp.util.make_text_document_params(buffer),
    range = { start = start, ["end"] = start },
    context = { diagnostics = {}, only = { "source.fixAll.lastcall" } },
  }, M.options.timeout_ms, buffer)
  if not response or response.err then
    local reason = response and response.err.message or failure
    return vim.notify(("Lastcall: written without fixes (%s)"):format(reason), vim.log.levels.WARN)
  end
  for _, action in ipairs(response.result or {}) do
    vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
  end
end

local function show_messages(client)
  local general = vim.diagnostic.config() or {}
  if M.options.virtual_text and not general.virtual_text and not general.virtual_lines then
    vim.diagnostic.config({ virtual_text = true }, vim.lsp.diagnostic.get_namespace(client.id))
  end
end

--- Calls `action` with the server's client, or says why there is none.
local function with_client(action, ...)
  if not wait_for_start() then
    return vim.notify("Lastcall is still starting. Try again in a moment.", vim.log.levels.WARN)
  end
  local client = client_of(0) or client_of(nil)
  if not client then
    return vim.notify("Lastcall is not running. Open one of the project's files first.", vim.log.levels.WARN)
  end
  action(client, ...)
end

--- Fills the quickfix list with the workspace's findings, the most urgent first.
function M.deadlines()
  with_client(function(client)
    client:request("lastcall/deadlines", vim.empty_dict(), function(err, result)
      if err then
        return vim.notify("Lastcall: " .. err.message, vim.log.levels.ERROR)
      end
      require("lastcall.quickfix").show(result, client.offset_encoding)
    end)
  end)
end

---@param options? lastcall.Options
function M.setup(options)
  local defaults = {
    fix_on_save = false,
    virtual_text = true,
    timeout_ms = 5000,
    cmd = default_cmd(),
    settings = vim.empty_dict(),
  }
  M.options = vim.tbl_extend("force", defaults, options or {})
  if vim.fn.has("nvim-0.11") == 0 or vim.fn.executable(M.options.cmd[1]) == 0 then
    return vim.notify("Lastcall cannot start. Run :checkhealth lastcall to see why.", vim.log.levels.WARN)
  end

  local function started()
    starting = math.max(starting - 1, 0)
  end
  vim.lsp.config(NAME, {
    cmd = M.options.cmd,
    filetypes = {
      "python", "typescript", "typescriptreact", "javascript", "javascriptreact", "json", "jsonc", "json5", "toml",
      "vue", "svelte",
    },
    root_markers = { ".git", "lastcall.toml", "openclaw.plugin.json", "plugin.toml", "package.json", "pyproject.toml" },
    init_options = M.options.settings,
    settings = { lastcall = M.options.settings },
    before_init = function(params)
      starting = starting + 1
      -- When it pulls, Neovim misses unopened files, and what an edit changes in other buffers.
      params.capabilities.textDocument.diagnostic = nil
      -- Neovim checks an edit's version, though it does not say so.
      params.capabilities.workspace.workspaceEdit.documentChanges = true
    end,
    on_init = function(client)
      started()
      show_messages(client)
    end,
    on_exit = started,
  })
  vim.lsp.enable(NAME)

  vim.api.nvim_create_user_command("LastcallDeadlines", M.deadlines, { desc = "List deprecated calls by deadline" })
  vim.api.nvim_create_user_command("LastcallOutdated", function()
    with_client(require("lastcall.upgrades").outdated)
  end, { desc = "List what each dependency's newest release would break" })
  vim.api.nvim_create_user_command("LastcallTarget", function(command)
    with_client(require("lastcall.upgrades").target, command.fargs[1], command.fargs[2])
  end, { nargs = "+", desc = "Download a release, and judge the code against it" })
  vim.api.nvim_create_autocmd("BufWritePre", {
    group = vim.api.nvim_create_augroup(NAME, {}),
    callback = function(event)
      if M.options.fix_on_save then
        fix_before_write(event.buf)
      end
    end,
  })
end

return M
