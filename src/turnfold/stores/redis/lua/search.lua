-- Search among the other sessions of the asking session's user. It follows session.lua.
local POSTINGS_READ = 200 -- For each token, the newest: a commoner one says little.
local RECORD_DIGITS = 10

-- Its session's name, which is missing if that was erased, and its passages if Redis has them.
local function described(place)
  return { place, redis.call("HGET", names, string.sub(place, 1, -RECORD_DIGITS - 1)), redis.call("HGET", passages, place) }
end

-- Returns the asker's generation, whether the archive has more to search, and the likeliest places.
function commands.candidates(_, _, limit, tokens)
  local own, scores, places = redis.call("HGET", head, "generation") or "", {}, {}
  if redis.call("HLEN", generations) == redis.call("HEXISTS", generations, own) then return { own, 0, {} } end
  -- Generations sort by age, and the asker's own is stepped over.
  local ranges = own == "" and { { "~", "" } } or { { "~", own .. "~" }, { own, "" } }
  for token in tokens_in(tokens) do
    local found = {}
    for _, range in ipairs(ranges) do
      local high, low = "(" .. token .. range[1], "(" .. token .. range[2]
      for _, posting in ipairs(redis.call("ZREVRANGEBYLEX", postings, high, low, "LIMIT", 0, POSTINGS_READ)) do
        found[#found + 1] = string.sub(posting, #token + 1)
      end
    end
    for _, place in ipairs(found) do
      if not scores[place] then places[#places + 1] = place end
      scores[place] = (scores[place] or 0) + math.log(1 + 5 * POSTINGS_READ / #found)
    end
  end
  table.sort(places, function(a, b) return scores[a] > scores[b] or (scores[a] == scores[b] and a > b) end)
  local best = {}
  for at = 1, math.min(#places, tonumber(limit)) do best[at] = described(places[at]) end
  return { own, redis.call("SCARD", cold) - redis.call("SISMEMBER", cold, own), best }
end

function commands.describe(_, _, places)
  local all_described = {}
  for place in tokens_in(places) do table.insert(all_described, described(place)) end
  return all_described
end
