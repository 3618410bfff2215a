-- A mixed workload for Lua 5.3 and 5.4. Prints a checksum of every result.
-- Usage: lua lua.lua SEED ROUNDS
--
-- No result depends on the order of `pairs` or on `math.random`, which differ between releases.

local state, rounds = math.tointeger(tonumber(arg[1])), tonumber(arg[2])
local checksum = 0

local function below(limit)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % limit
end

local function pick(list) return list[1 + below(#list)] end

local function add(value)
  if type(value) == "string" then
    checksum = checksum * 31 + #value
    for i = 1, #value, 7 do checksum = checksum * 31 + value:byte(i) end
  else
    checksum = checksum * 31 + math.floor(value)
  end
end

local words = { "amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "islet" }

local function sentence(length)
  local parts = {}
  for i = 1, length do
    parts[i] = below(6) == 0 and tostring(below(5000)) or pick(words)
  end
  return table.concat(parts, " ")
end

local function sortedKeys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

local function patterns()
  local text, counts = sentence(40 + below(30)), {}
  for word in text:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
  for _, word in ipairs(sortedKeys(counts)) do add(("%-8s%3d"):format(word, counts[word])) end
  add((text:gsub("(%a)(%a*)", function(first, rest) return first:upper() .. rest end)))
  add((text:gsub("%d+", "<%0>"):gsub("%b<>", { ["<7>"] = "seven" })))
  add(text:find(pick(words), 1, true) or 0)
  add(text:match("^(%w+)%s+[a-f]") or text:reverse():sub(-9):rep(3, ","):lower())
end

local function records()
  local rows = {}
  for i = 1, 30 + below(30) do
    table.insert(rows, 1 + below(#rows + 1), { id = i, name = pick(words), score = below(999) / 8 })
  end
  table.sort(rows, function(a, b)
    if a.name ~= b.name then return a.name < b.name end
    return a.id > b.id
  end)
  while #rows > 20 do add(table.remove(rows, 1 + below(#rows)).score) end
  add(select("#", table.unpack(table.move(rows, 3, 12, 1, {}))))
end

local function randomValue(depth)
  local kind = below(depth > 0 and 7 or 4)
  if kind == 0 then return below(100000) end
  if kind == 1 then return below(4000) / 16 end
  if kind == 2 then return sentence(2) .. "\n" end
  if kind == 3 then return below(2) == 0 end
  local result = {}
  for i = 1, 2 + below(4) do result[kind == 4 and i or pick(words)] = randomValue(depth - 1) end
  return result
end

local function serialise(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for i, key in ipairs(sortedKeys(value)) do
    parts[i] = (type(key) == "string" and key .. " = " or "") .. serialise(value[key])
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function roundTrip()
  local text = serialise({ randomValue(3), randomValue(2) })
  assert(serialise(load("return " .. text)()) == text)
  add(text)
end

local function expression(depth)
  if depth == 0 then return pick({ "a", "b", "t.x", "#t", tostring(1 + below(300)) }) end
  local left, right = expression(depth - 1), expression(below(depth))
  if below(5) == 0 then
    return ("(%s %s %s and a or b)"):format(left, pick({ "<", "<=", "==", "~=", ">" }), right)
  end
  return ("(%s %s %s)"):format(left, pick({ "+", "-", "*", "&", "|", "~" }), right)
end

local statements = {
  "a = %s %% 1009",
  "if a > b then b = %s // 3 elseif not t.y then t.y = a else b = -b end",
  "for i = 1, 3 do t[i] = %s + i end",
  "do local function f(c, ...) return c + %s, ... end b = f(a, b) >> 2 end",
  "do local n = 0 while true do n = n + 1 if n > 2 then break end a = %s end end",
  "repeat local c = %s; t.x = c & 255 until c or a -- a comment",
  "for k, v in ipairs({ a, b, %s }) do b = b ~ v << k end",
}

local function compile()
  local lines = { "local a, b = ...", "local t = { x = 1, 'text', [[long]], 0x1F, 2.5e3 }" }
  for _ = 1, 10 do lines[#lines + 1] = pick(statements):format(expression(3)) end
  lines[#lines + 1] = "return a ~ b"
  local chunk = assert(load(table.concat(lines, "\n")))
  if below(3) == 0 then chunk = load(string.dump(chunk), "dump", "b") end
  add(chunk(below(100), below(100)))
end

local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector.__mul(a, scale) return vector(a.x * scale, a.y * scale) end
function Vector.__unm(a) return vector(-a.x, -a.y) end
function Vector.__eq(a, b) return a.x == b.x and a.y == b.y end
function Vector.__lt(a, b) return a:length() < b:length() end
function Vector.__tostring(a) return ("(%.2f, %.2f)"):format(a.x, a.y) end
function Vector:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end

local function objects()
  local position, speed, wall = vector(0, 0), vector(below(9) + 0.5, below(9) - 4), vector(20, 20)
  for _ = 1, 60 do
    position = position + speed * 0.25
    if wall < position or position == wall then speed = -speed end
  end
  add(tostring(position))
  local squares = setmetatable({}, { __mode = "v", __index = function(self, n)
    rawset(self, n, { n * n })
    return { n * n }
  end })
  for _ = 1, 30 do add(squares[below(20)][1]) end
end

local function coroutines()
  local function filter(source, divisor)
    return coroutine.wrap(function()
      for n in source do
        if n % divisor ~= 0 then coroutine.yield(n) end
      end
    end)
  end
  local numbers = coroutine.wrap(function()
    for n = 2, 50 + below(40) do coroutine.yield(n) end
  end)
  for n in filter(filter(numbers, 2), 3 + below(4)) do add(n) end
end

local failures = {
  function(n) error({ code = n }) end,
  function(n) return n + {} end,
  function(n) return n.field.missing end,
  function(n) return ("x"):rep({ n }) end,
  function(n) return assert(load("return " .. n .. " +")) end,
  function(n) return n // 2 end,
}

local function errors()
  for _ = 1, 12 do
    local ok, result = pcall(pick(failures), below(100))
    add(ok and result or type(result) == "table" and result.code or 1)
  end
end

local function numbers()
  local limit, composite, total = 200 + below(200), {}, 0.0
  for n = 2, limit do
    if not composite[n] then
      total = total + math.log(n) + math.max(n % 7, math.abs(n % 5 - 2)) / 3
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  add(total)
  local packed = string.pack("<i4s2d", limit, utf8.char(65 + below(900), 0x20AC), total)
  local count, text = string.unpack("<i4s2d", packed)
  add(count + utf8.len(text) + tonumber(("%x"):format(limit), 16))
end

local function trees()
  local function grow(depth)
    if depth == 0 or below(9) == 0 then
      local value = below(50)
      return function() return value end
    end
    local left, right = grow(depth - 1), grow(depth - 1)
    return function() return left() + right() end
  end
  add(grow(7)())
end

local tasks = { patterns, records, roundTrip, compile, objects, coroutines, errors, numbers, trees }
for _ = 1, rounds * 60 do
  for _, task in ipairs(tasks) do task() end
end
print(("%x"):format(checksum))
