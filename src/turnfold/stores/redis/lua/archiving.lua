-- One session, as it moves to the archive and back. It follows session.lua.

-- All that the archive lacks. If nothing was written since `idle_since`, the state too.
function commands.snapshot(id, has_archive, idle_since)
  check(has_archive)
  local s, touched = load(), redis.call("ZSCORE", warm, id)
  if not touched then return false end
  local user, session, updated, last = unpack(redis.call("HMGET", head, "user", "session", "updated", "version"))
  local version = string.format("%.0f", math.max(math.floor(now() * 1000), (tonumber(last) or 0) + 1))
  redis.call("HSET", head, "version", version)
  redis.call("HSET", about, "archived", 1)
  local is_idle = tonumber(touched) <= tonumber(idle_since)
  local commits, new_passages, new_values = redis.call("HGETALL", pending), {}, {}
  for at = 1, #commits, 2 do
    local mask = string.match(commits[at], "^=(.*)")
    if mask then
      table.insert(new_values, { mask, redis.call("HGET", values, mask) })
    else
      table.insert(new_passages, { commits[at], redis.call("HGET", passages, place_of(s.generation, commits[at])) })
    end
  end
  return {
    user, session, s.generation, s.epoch, s.length, s.revision, updated, version, is_idle and touched or "",
    is_idle and redis.call("HGET", memory, "state"), records_from(s.archived), new_passages, new_values, commits,
  }
end

-- The archive has that snapshot, whose `commits` follow the arguments.
-- Returns the present epoch, or nothing if the session has been erased since.
function commands.confirm(id, _, generation, epoch, length, touched, kept)
  local s = load()
  if s.generation ~= generation then return false end
  for at = 9, #ARGV, 2 do
    if redis.call("HGET", pending, ARGV[at]) == ARGV[at + 1] then redis.call("HDEL", pending, ARGV[at]) end
  end
  local archived = math.max(s.archived, tonumber(length))
  if s.epoch == epoch and archived == s.length and redis.call("ZSCORE", warm, id) == touched then
    local has_state = redis.call("HEXISTS", memory, "state") == 1
    release(id, s)
    if has_state then redis.call("HSET", head, "parked", 1) end
    redis.call("SADD", cold, generation)
    redis.call("HSET", head, "archived", archived, "first", archived)
  else
    -- The records after the checkpoint stay, so that a warm session opens without the archive.
    local opens_at = tonumber(redis.call("HGET", memory, "checkpoint_length")) or s.length
    local first = math.max(s.first, math.min(archived, s.length - kept, opens_at))
    redis.call("XTRIM", log, "MINID", first + 1)
    redis.call("HSET", head, "archived", archived, "first", first)
  end
  return s.epoch
end

-- Lists a session that only the archive knows. False if a session of that name has been started meanwhile.
function commands.restore(id, _, generation, user, session, epoch, length, updated)
  local is_known = redis.call("HEXISTS", generations, generation) == 1 or redis.call("ZSCORE", doomed, generation)
  if is_known or redis.call("HEXISTS", about, "restored") == 1 then return true end
  if redis.call("EXISTS", head) == 1 then return false end
  register(id, generation, user, session, epoch, updated)
  redis.call("HSET", head, "length", length, "revision", 0, "archived", length, "first", length)
  redis.call("SADD", cold, generation)
  redis.call("HSET", about, "archived", 1)
  return true
end
