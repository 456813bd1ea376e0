-- Work queues. A session is in a queue's stream at most once; `counts` tells whether it was asked for again meanwhile.
local commands = {}
local GROUP = "workers"

local function enqueue(stream, counts, id)
  if redis.call("HINCRBY", counts, id, 1) == 1 then redis.call("XADD", stream, "*", "session", id) end
end

function commands.put(id)
  enqueue(KEYS[1], KEYS[2], id)
end

-- Jobs that another worker has left for too long, or else new ones.
function commands.take(consumer, limit, lease_ms)
  local stream, counts = KEYS[1], KEYS[2]
  redis.pcall("XGROUP", "CREATE", stream, GROUP, "0", "MKSTREAM")
  local cursor, entries = "0-0", nil
  repeat
    cursor, entries = unpack(redis.call("XAUTOCLAIM", stream, GROUP, consumer, lease_ms, cursor, "COUNT", limit))
  until #entries > 0 or cursor == "0-0"
  if #entries < tonumber(limit) then
    local reply = redis.call("XREADGROUP", "GROUP", GROUP, consumer, "COUNT", limit - #entries, "STREAMS", stream, ">")
    for _, entry in ipairs(reply and reply[1][2] or {}) do entries[#entries + 1] = entry end
  end
  for _, each in ipairs(redis.call("XINFO", "CONSUMERS", stream, GROUP)) do
    local name, pending = each[2], each[4]
    if pending == 0 then redis.call("XGROUP", "DELCONSUMER", stream, GROUP, name) end
  end
  local jobs = {}
  for at, entry in ipairs(entries) do jobs[at] = { entry[1], entry[2][2], redis.call("HGET", counts, entry[2][2]) } end
  return jobs
end

function commands.finish(entry, id, count)
  local stream, counts = KEYS[1], KEYS[2]
  if redis.call("XACK", stream, GROUP, entry) == 0 then return end
  redis.call("XDEL", stream, entry)
  local was_asked_again = redis.call("HGET", counts, id) ~= count
  redis.call("HDEL", counts, id)
  if was_asked_again then enqueue(stream, counts, id) end
end
