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
  return {
    user, session, s.generation, s.epoch, s.length, s.revision, updated, version, is_idle and touched or "",
    is_idle and redis.call("HGET", memory, "state"), records_from(s.archived),
    redis.call("HGETALL", passages), redis.call("HGETALL", values),
  }
end

-- The archive has that snapshot. Its passages follow as pairs of record and digest, and then its masks.
-- Returns the present epoch, or nothing if the session has been erased since.
function commands.confirm(id, _, generation, epoch, length, touched, kept, passage_count)
  local s = load()
  if s.generation ~= generation then return false end
  local masks_at = 10 + 2 * tonumber(passage_count)
  for at = 10, masks_at - 1, 2 do
    local stored = redis.call("HGET", passages, ARGV[at])
    if stored and redis.sha1hex(stored) == ARGV[at + 1] then
      redis.call("HDEL", passages, ARGV[at])
      post("ZREM", generation, ARGV[at], stored)
    end
  end
  for at = masks_at, #ARGV do redis.call("HDEL", values, ARGV[at]) end
  local archived = math.max(s.archived, tonumber(length))
  if s.epoch == epoch and archived == s.length and redis.call("ZSCORE", warm, id) == touched then
    if redis.call("HEXISTS", memory, "state") == 1 then redis.call("HSET", head, "parked", 1) end
    redis.call("DEL", log, memory)
    redis.call("ZREM", warm, id)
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
  redis.call("HSET", about, "archived", 1)
  return true
end
