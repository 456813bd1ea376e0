-- One session, as replicas read and write it. Each command is atomic. It follows queue.lua.
--
-- head         user, session, generation, epoch, length, revision, updated and profile. The records below `archived` are
--              in the archive, and those below `first` only there; `parked` if the state is. It stays when all else goes.
-- log          a stream, in which record n has the id n+1.
-- memory       the state and the checkpoint.
-- pending      the passages (by record) and values (by "=" and mask) that the archive lacks, each with its commit.
-- telling      the user's sessions, less those whose profile is known to be empty.
-- passages     by place (a generation and a record): a line of tokens, then the documents.
-- postings     a token and a place each, in lexical order.
-- generations  of each of the user's sessions, its id; `names` has its name. Those in `cold` have left Redis before.
-- named        for each session, its user and its name, each before its id, in lexical order.
-- doomed       what the archive must drop.
local head, log, memory, values, pending = unpack(KEYS, 1, 5)
local sessions, telling, postings, passages, generations, names, cold = unpack(KEYS, 6, 12)
local about, all, warm, doomed, queue, queue_counts, named = unpack(KEYS, 13, 19)
local FORMAT = "1"

local function now()
  local time = redis.call("TIME")
  return string.format("%d.%06d", time[1], time[2])
end

local function load()
  local flat, fields = redis.call("HMGET", head, "epoch", "length", "revision", "generation", "first", "archived", "parked"), {}
  fields.epoch, fields.generation, fields.parked = flat[1] or "", flat[4] or "", flat[7] or ""
  fields.length, fields.revision = tonumber(flat[2]) or 0, tonumber(flat[3]) or 0
  fields.first, fields.archived = tonumber(flat[5]) or 0, tonumber(flat[6]) or 0
  return fields
end

local function is_at(s, epoch, length, revision)
  return s.epoch == epoch and s.length == tonumber(length) and s.revision == tonumber(revision)
end

local function check(has_archive)
  local format, is_archived = unpack(redis.call("HMGET", about, "format", "archived"))
  if format and format ~= FORMAT then
    error({ err = "TURNFOLD it is in format " .. format .. ", and this release of turnfold reads " .. FORMAT })
  elseif is_archived and has_archive == "0" then
    error({ err = "TURNFOLD a part of it is in an archive; name that too, with archive= or --archive" })
  end
end

local function records_from(start)
  local records = {}
  for at, entry in ipairs(redis.call("XRANGE", log, start + 1, "+")) do records[at] = entry[2][2] end
  return records
end

local function place_of(generation, record)
  return generation .. string.format("%010d", record)
end

local function tokens_in(stored)
  return string.gmatch(string.match(stored or "", "^[^\n]*"), "%x+")
end

local function unpost(place)
  for token in tokens_in(redis.call("HGET", passages, place)) do redis.call("ZREM", postings, token .. place) end
  redis.call("HDEL", passages, place)
end

-- Frees all but the head.
local function release(id, s)
  redis.call("DEL", log, memory, values, pending)
  redis.call("ZREM", warm, id)
  for record = 0, s.length - 1 do unpost(place_of(s.generation, record)) end
end

local function entries_in_named(id, user, session)
  return "user:" .. user .. "\0" .. id, "session:" .. session .. "\0" .. id
end

local function register(id, generation, user, session, epoch, updated)
  redis.call("HSET", head, "user", user, "session", session, "generation", generation, "epoch", epoch, "updated", updated)
  redis.call("HSET", generations, generation, id)
  redis.call("HSET", names, generation, session)
  for _, entry in ipairs({ entries_in_named(id, user, session) }) do redis.call("ZADD", named, 0, entry) end
  redis.call("HSETNX", about, "format", FORMAT)
  for _, listing in ipairs({ all, sessions, telling }) do redis.call("ZADD", listing, updated, id) end
end

-- Writes the change that follows a command's own ten arguments: counted lists of records, state, passages and values.
local function apply(id, has_archive, s, stamp)
  local at = 12
  local function each(width, visit)
    local first = at + 1
    at = first + tonumber(ARGV[at]) * width
    for index = first, at - 1, width do visit(ARGV[index], ARGV[index + 1]) end
  end
  each(1, function(record)
    s.length = s.length + 1
    redis.call("XADD", log, s.length .. "-0", "record", record, "commit", stamp)
  end)
  each(1, function(state)
    s.revision = s.revision + 1
    redis.call("HSET", memory, "state", state)
    redis.call("HDEL", head, "parked")
  end)
  each(2, function(record, stored)
    local place = place_of(s.generation, record)
    unpost(place)
    for token in tokens_in(stored) do redis.call("ZADD", postings, 0, token .. place) end
    redis.call("HSET", passages, place, stored)
    redis.call("HSET", pending, record, stamp)
  end)
  each(2, function(mask, value)
    redis.call("HSETNX", values, mask, value)
    redis.call("HSET", pending, "=" .. mask, stamp)
  end)
  redis.call("HSET", head, "length", s.length, "revision", s.revision)
  redis.call("ZADD", warm, now(), id)
  if has_archive == "1" and s.length > s.archived then enqueue(queue, queue_counts, id) end
end

local function void(epoch)
  redis.call("HSET", head, "epoch", epoch, "revision", 0)
  redis.call("HDEL", head, "profile", "profile_length", "parked")
  redis.call("DEL", memory)
end

function commands.read(id, has_archive, epoch, length, revision, spare_epoch)
  check(has_archive)
  local s = load()
  if s.epoch == "" or is_at(s, epoch, length, revision) then return { s.epoch, s.length, s.revision } end
  if s.epoch == epoch and (tonumber(length) > s.length or tonumber(revision) > s.revision) then
    -- The caller knows more than Redis, which has lost its latest writes. No replica may build on its own copy.
    void(spare_epoch)
    s = load()
  end
  local start, checkpoint = tonumber(length), false
  if s.epoch ~= epoch then
    checkpoint, start = unpack(redis.call("HMGET", memory, "checkpoint", "checkpoint_length"))
    start, revision = tonumber(start) or 0, -1
  end
  local lacks_state = tonumber(revision) ~= s.revision
  local state = lacks_state and redis.call("HGET", memory, "state")
  return { s.epoch, s.length, s.revision, s.generation, start, records_from(start), checkpoint, state, lacks_state and s.parked or "" }
end

-- Returns the epoch, or nothing if the session has moved on. `stamp` is random, and becomes a new session's epoch.
function commands.commit(id, has_archive, epoch, length, revision, stamp, generation, user, session, has_records)
  local s = load()
  if not is_at(s, epoch, length, revision) then
    -- A call that is sent again, because its reply was lost, must not be taken for another writer's.
    local entry = redis.call("XRANGE", log, length + 1, length + 1)[1]
    return entry and entry[2][4] == stamp and (epoch == "" and stamp or epoch)
  end
  if epoch == "" then s.epoch, s.generation = stamp, generation end
  if epoch == "" or has_records == "1" then register(id, s.generation, user, session, s.epoch, now()) end
  apply(id, has_archive, s, stamp)
  return s.epoch
end

function commands.replace(id, has_archive, epoch, length, revision, stamp, generation, user, session, has_records)
  local s = load()
  if not is_at(s, epoch, length, revision) then return s.epoch == stamp end
  if epoch == "" then return true end
  local updated = redis.call("HGET", head, "updated")
  -- Redis refuses a write for lack of memory only if it is a script's first, so this one can always free some.
  redis.call("DEL", head)
  release(id, s)
  redis.call("HDEL", generations, s.generation)
  redis.call("HDEL", names, s.generation)
  redis.call("ZREM", named, entries_in_named(id, user, session))
  redis.call("SREM", cold, s.generation)
  for _, listing in ipairs({ all, sessions, telling }) do redis.call("ZREM", listing, id) end
  if has_archive == "1" then redis.call("ZADD", doomed, now(), s.generation) end
  if has_records == "1" then
    register(id, generation, user, session, stamp, updated)
    apply(id, has_archive, load(), stamp)
  end
  return true
end

function commands.scrub(id, has_archive, epoch)
  local s = load()
  if s.epoch == "" then return end
  void(epoch)
  redis.call("ZADD", telling, redis.call("HGET", head, "updated"), id)
  if has_archive == "1" then redis.call("ZADD", doomed, now(), s.generation .. ":state") end
end

function commands.save_checkpoint(id, _, epoch, length, data)
  if redis.call("HGET", head, "epoch") ~= epoch then return end
  redis.call("HSET", memory, "checkpoint", data, "checkpoint_length", length)
  redis.call("ZADD", warm, now(), id)
end

function commands.save_profile(id, _, epoch, length, data)
  local s = load()
  if s.epoch == "" or s.epoch ~= epoch then return end
  redis.call("HSET", head, "profile", data, "profile_length", length)
  if data == "" and tonumber(length) == s.length then
    redis.call("ZREM", telling, id)
  else
    redis.call("ZADD", telling, redis.call("HGET", head, "updated"), id)
  end
end
