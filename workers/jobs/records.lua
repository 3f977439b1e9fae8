-- Every change to a job's record. Each call is one transaction, timed by the server's clock.
--
-- job:ID            hash    the record
-- jobs:OWNER:K:S    zset    ids by order of arrival, of kind K and status S (either may be "any")
-- ready:ID          list    the job's unclaimed units: "main", or the numbers of its current stage's shards
-- queue:LANE        zset    ids with a ready unit, by when they were last served, so that long jobs take turns
-- leases            zset    ID/CLAIM by expiry; a claim counts only while it is here
-- claims:ID         hash    claim -> unit
-- losses:ID         hash    unit -> attempts lost
-- long_holders      hash    ID/CLAIM -> worker, for the long lane
-- uses:OWNER:ITEM   set     unfinished jobs that need a dataset or model
-- litter            zset    ended jobs that may have left files, by when they ended
-- ended             zset    ids by when they ended
-- started:WORKER    set     the worker's slots that have been warm
-- warm              zset    SLOT/WORKER by when its last report runs out
-- metrics           hash    counters

local MAX_ATTEMPTS = 3
local call = redis.call
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function key(...) return 'signalprint:' .. table.concat({ ... }, ':') end
local function get(id, ...) return unpack(call('HMGET', key('job', id), ...)) end
local function set(id, ...) call('HSET', key('job', id), ...) end
local function count(amount, ...) call('HINCRBYFLOAT', key('metrics'), table.concat({ ... }, ':'), amount) end

local function index(id, status, is_member)
  local owner, kind, sequence = get(id, 'owner', 'kind', 'sequence')
  for _, list in ipairs({ key('jobs', owner, kind, status), key('jobs', owner, 'any', status) }) do
    if is_member then call('ZADD', list, sequence, id) else call('ZREM', list, id) end
  end
  if status ~= 'any' then count(is_member and 1 or -1, 'jobs', status) end
end

local function set_status(id, status)
  local old = get(id, 'status')
  if old == status then return end
  if old then index(id, old, false) end
  index(id, status, true)
  set(id, 'status', status)
end

-- A unit goes to the front, so that one that kills its process uses up its attempts before the others are tried.
local function make_ready(id, unit)
  call('LPUSH', key('ready', id), unit)
  call('ZADD', key('queue', (get(id, 'lane'))), 'NX', now, id)
end

local function is_held(id, claim) return call('ZSCORE', key('leases'), id .. '/' .. claim) end

local function release(id, claim)
  local unit = call('HGET', key('claims', id), claim)
  call('HDEL', key('claims', id), claim)
  call('ZREM', key('leases'), id .. '/' .. claim)
  call('HDEL', key('long_holders'), id .. '/' .. claim)
  return unit
end

local function advance(id, progress)
  if progress > tonumber((get(id, 'progress'))) then set(id, 'progress', math.min(progress, 0.99)) end
end

local function advance_shards(id, running)
  local from, to, done, shards = get(id, 'stage_from', 'stage_to', 'shards_done', 'shards')
  advance(id, from + (to - from) * (done + running) / shards)
end

local function finish(id, status, ...)
  for _, claim in ipairs(call('HKEYS', key('claims', id))) do release(id, claim) end
  local owner, kind, lane, uses, started, claims = get(id, 'owner', 'kind', 'lane', 'uses', 'started_at', 'claims')
  for item in uses:gmatch('%S+') do call('SREM', key('uses', owner, item), id) end
  call('ZREM', key('queue', lane), id)
  call('DEL', key('ready', id), key('losses', id))
  call('HDEL', key('job', id), 'request', 'uses', 'stages')
  set(id, 'finished_at', now, ...)
  set_status(id, status)
  call('ZADD', key('ended'), now, id)
  if tonumber(claims) > (status == 'succeeded' and 1 or 0) then
    call('ZADD', key('litter'), now, table.concat({ id, claims, get(id, 'result') or 0 }, '/'))
  end
  count(1, 'ended', kind, status)
  if started then
    -- Buckets are powers of two, in milliseconds.
    count(1, 'duration', kind, math.ceil(math.log(math.max(now - started, 1)) / math.log(2)))
    count((now - started) / 1000, 'seconds', kind)
  end
  call('PUBLISH', key('ended'), id)
end

local function requeue(id, unit)
  make_ready(id, unit)
  if call('EXISTS', key('claims', id)) == 0 then set_status(id, 'queued') end
end

local function first(lane)
  local head = call('ZRANGE', key('queue', lane), 0, 0, 'WITHSCORES')
  return head[1], tonumber(head[2])
end

local function next_job(worker, long_slots)
  for _, holder in ipairs(call('HVALS', key('long_holders'))) do
    if holder == worker then long_slots = long_slots - 1 end
  end
  local quick, quick_since = first('quick')
  local long, long_since = first('long')
  if long and long_slots > 0 and (not quick or long_since < quick_since) then return long, 'long' end
  return quick, 'quick'
end

local actions = {}

function actions.submit(id, owner, kind, lane, request, uses, max_queued, idempotency, digest)
  local earlier = idempotency ~= '' and call('GET', key('idempotency', owner, idempotency))
  if earlier or get(id, 'id') then return earlier or id end
  if call('ZCARD', key('jobs', owner, 'any', 'queued')) >= tonumber(max_queued) then return false end
  set(id, 'id', id, 'owner', owner, 'kind', kind, 'lane', lane, 'request', request, 'uses', uses, 'created_at', now,
    'sequence', call('INCR', key('sequence')), 'progress', 0, 'attempts', 0, 'claims', 0, 'spent', 0, 'stages', '')
  if idempotency ~= '' then
    call('SET', key('idempotency', owner, idempotency), id)
    set(id, 'idempotency', idempotency, 'digest', digest)
  end
  for item in uses:gmatch('%S+') do call('SADD', key('uses', owner, item), id) end
  index(id, 'any', true)
  set_status(id, 'queued')
  make_ready(id, 'main')
  return id
end

function actions.cancel(id)
  if get(id, 'id') and not get(id, 'finished_at') then finish(id, 'cancelled') end
end

function actions.delete(id)
  local owner, status, ended, idempotency, claims = get(id, 'owner', 'status', 'finished_at', 'idempotency', 'claims')
  if not ended then return false end
  index(id, 'any', false)
  index(id, status, false)
  if idempotency then call('DEL', key('idempotency', owner, idempotency)) end
  call('ZREM', key('ended'), id)
  call('ZADD', key('litter'), now, table.concat({ id, claims, 0 }, '/'))
  return call('DEL', key('job', id))
end

function actions.claim(worker, long_slots, lease_ms)
  local id, lane = next_job(worker, tonumber(long_slots))
  if not id then return false end
  local unit = call('LPOP', key('ready', id))
  if call('EXISTS', key('ready', id)) == 1 then
    call('ZADD', key('queue', lane), now, id)
  else
    call('ZREM', key('queue', lane), id)
  end
  local claim = call('HINCRBY', key('job', id), 'claims', 1)
  call('HSET', key('claims', id), claim, unit)
  call('ZADD', key('leases'), now + lease_ms, id .. '/' .. claim)
  if lane == 'long' then call('HSET', key('long_holders'), id .. '/' .. claim, worker) end
  set(id, 'attempts', math.max(get(id, 'attempts'), (call('HGET', key('losses', id), unit) or 0) + 1))
  call('HSETNX', key('job', id), 'started_at', now)
  set_status(id, 'running')
  return { id, claim, unit ~= 'main' and unit, get(id, 'owner', 'request', 'stages', 'spent') }
end

function actions.warm(worker, slot, slots, valid_ms)
  call('SADD', key('started', worker), slot)
  call('PEXPIRE', key('started', worker), 100 * valid_ms)
  call('ZREMRANGEBYSCORE', key('warm'), '-inf', now)
  if call('SCARD', key('started', worker)) >= tonumber(slots) then
    call('ZADD', key('warm'), now + valid_ms, slot .. '/' .. worker)
  end
end

-- These take a job and a claim, and do nothing once the claim is no longer held.
local holder_actions = {}

function holder_actions.renew(id, claim, lease_ms, progress)
  call('ZADD', key('leases'), now + lease_ms, id .. '/' .. claim)
  local is_main = call('HGET', key('claims', id), claim) == 'main'
  if is_main then advance(id, tonumber(progress)) else advance_shards(id, progress) end
end

function holder_actions.succeed(id, claim) finish(id, 'succeeded', 'result', claim, 'progress', 1) end

function holder_actions.fail(id, _, problem) finish(id, 'failed', 'error', problem) end

function holder_actions.split(id, claim, seconds, stage, shards, from, to)
  release(id, claim)
  call('DEL', key('losses', id))
  call('HINCRBYFLOAT', key('job', id), 'spent', seconds)
  set(id, 'stage', stage, 'shards', shards, 'shards_done', 0, 'stage_from', from, 'stage_to', to)
  for shard = shards - 1, 0, -1 do make_ready(id, shard) end
end

function holder_actions.finish_shard(id, claim, seconds)
  release(id, claim)
  call('HINCRBYFLOAT', key('job', id), 'spent', seconds)
  local shards, stage, stages = get(id, 'shards', 'stage', 'stages')
  if call('HINCRBY', key('job', id), 'shards_done', 1) == tonumber(shards) then
    set(id, 'stages', stages .. ' ' .. stage)
    make_ready(id, 'main')
  end
  advance_shards(id, 0)
end

function holder_actions.hand_back(id, claim) requeue(id, release(id, claim)) end

function holder_actions.lose(id, claim, problem)
  local unit = release(id, claim)
  if call('HINCRBY', key('losses', id), unit, 1) >= MAX_ATTEMPTS then return finish(id, 'failed', 'error', problem) end
  count(1, 'retries', (get(id, 'kind')))
  requeue(id, unit)
end

function actions.reap(problem)
  local expired = call('ZRANGEBYSCORE', key('leases'), '-inf', now)
  for _, lease in ipairs(expired) do
    local id, claim = lease:match('(.+)/(.+)')
    if is_held(id, claim) then holder_actions.lose(id, claim, problem) end
  end
  return expired
end

local name = table.remove(ARGV, 1)
if actions[name] then return actions[name](unpack(ARGV)) end
if not is_held(ARGV[1], ARGV[2]) then return false end
holder_actions[name](unpack(ARGV))
return true
