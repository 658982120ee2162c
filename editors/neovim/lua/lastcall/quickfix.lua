local M = {}

local TYPES = { error = "E", warning = "W", info = "I" }

--- Lists the answer to `lastcall/deadlines`, with a heading for each deadline.
function M.show(report, encoding)
  local items = {}
  for _, deadline in ipairs(report.deadlines) do
    table.insert(items, { text = ("%s: %d"):format(deadline.title, deadline.count), valid = false })
    for _, rule in ipairs(deadline.rules) do
      for _, file in ipairs(rule.files) do
        local locations = vim.tbl_map(function(finding)
          return { uri = file.uri, range = finding.range, finding = finding }
        end, file.findings)
        for _, item in ipairs(vim.lsp.util.locations_to_items(locations, encoding)) do
          local finding = item.user_data.finding
          item.text, item.type = ("%s [%s]"):format(finding.message, rule.rule), TYPES[finding.severity]
          table.insert(items, item)
        end
      end
    end
  end
  for _, unchecked in ipairs(report.unchecked or {}) do
    table.insert(items, { text = "Not checked: " .. unchecked.message, valid = false })
  end
  vim.fn.setqflist({}, " ", { title = "Lastcall deadlines", items = items })
  if #items == 0 then
    return vim.notify("Lastcall finds no deprecated calls in this workspace.")
  end
  vim.cmd("botright copen")
end

return M
