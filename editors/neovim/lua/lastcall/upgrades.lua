-- Newer releases: what each would break, and making one the target.
local M = {}

local function request(client, method, params, on_result)
  params.workDoneToken = method .. vim.uv.hrtime()
  client:request(method, params, function(err, result)
    if err then
      return vim.notify("Lastcall: " .. err.message, vim.log.levels.ERROR)
    end
    on_result(result)
  end)
end

local function set_target(client, name, version)
  local section = vim.tbl_deep_extend("force", {}, client.settings.lastcall, { target = { [name] = version } })
  client.settings.lastcall = section
  client:notify("workspace/didChangeConfiguration", { settings = { lastcall = section } })
end

local function download(client, name, version)
  vim.notify(("Lastcall is downloading %s %s."):format(name, version))
  request(client, "lastcall/download", { name = name, version = version }, function(fetched)
    set_target(client, name, fetched.version)
    vim.notify(("Lastcall: the target is %s %s. %s"):format(name, fetched.version, table.concat(fetched.notes, " ")))
  end)
end

--- With no version, offers the published ones. "none" takes the target away.
function M.target(client, name, version)
  if version == "none" then
    return set_target(client, name, "")
  elseif version then
    return download(client, name, version)
  end
  request(client, "lastcall/versions", { name = name }, function(versions)
    vim.ui.select(versions, { prompt = ("Which version of %s are you moving to?"):format(name) }, function(choice)
      if choice then
        download(client, name, choice)
      end
    end)
  end)
end

--- Lists each dependency that has a newer release in the quickfix list, at its line in the manifest.
function M.outdated(client)
  vim.notify("Lastcall is checking newer releases.")
  request(client, "lastcall/outdated", {}, function(result)
    if #result.packages == 0 then
      return vim.notify("Lastcall finds no dependency with a newer release.")
    end
    local items = vim.tbl_map(function(bump)
      local current, latest = type(bump.current) == "string" and bump.current, type(bump.latest) == "string" and bump.latest
      local text = ("%s %s → %s: %s. %s"):format(bump.name, current or "?", latest or "?", bump.verdict, bump.note)
      return { filename = vim.uri_to_fname(bump.uri), lnum = bump.range.start.line + 1, text = vim.trim(text) }
    end, result.packages)
    vim.fn.setqflist({}, " ", { title = "Lastcall: newer releases", items = items })
    vim.cmd("botright copen")
  end)
end

return M
