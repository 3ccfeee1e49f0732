-- Loads each module that is named, and prints all that it holds, in a form that no Lua can round.
local function hex(c) return ("%%%02x"):format(c:byte()) end
local texts = setmetatable({}, {__index = function(texts, s)
  texts[s] = "'" .. s:gsub("[^A-Za-z0-9_]", hex)
  return texts[s]
end})

local function number(n)
  if math.type and math.type(n) == "integer" then return ("i%d"):format(n) end
  if n == 0 then return 1 / n < 0 and "f-0" or "f0" end
  local power = 0
  while math.abs(n) >= 2 ^ 53 do n, power = n / 2, power + 1 end
  while n ~= math.floor(n) do n, power = n * 2, power - 1 end
  return ("f%.0fp%d"):format(n, power)
end

local function show(v, null)
  if v == null then return "null" end
  if type(v) == "string" then return texts[v] end
  if type(v) == "number" then return number(v) end
  if type(v) ~= "table" then return tostring(v) end
  local entries = {}
  for key, value in pairs(v) do entries[#entries + 1] = show(key, null) .. "=" .. show(value, null) end
  table.sort(entries)
  return "{" .. table.concat(entries, ",") .. "}"
end

setmetatable(_G, {__newindex = function(_, name) error("the module sets the global " .. name) end})
for _, path in ipairs(arg) do
  local items = dofile(path)
  local meta, lines = getmetatable(items), {}
  for name, item in pairs(items) do lines[#lines + 1] = show(name, meta.null) .. " " .. show(item, meta.null) end
  for old in pairs(meta.__index) do lines[#lines + 1] = "old " .. show(old, meta.null) .. " " .. show(items[old].name, meta.null) end
  table.sort(lines)
  lines[#lines + 1] = show(meta.order, meta.null) .. " " .. meta.data_version .. "\n"
  io.write(table.concat(lines, "\n"))
end
