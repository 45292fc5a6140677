// What processes have used, as Linux counts it.
import { readdirSync, readFileSync } from 'node:fs';
import { Redis } from 'ioredis';

const MS_PER_TICK = 10;

function statOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /, '')
      .split(' ')
      .map(Number);
    // Its own user and system time, and that of its children who have ended.
    return { pid, parent: fields[1], cpuMs: (fields[11] + fields[12] + fields[13] + fields[14]) * MS_PER_TICK };
  } catch {
    return { pid, cpuMs: 0 };
  }
}

const countCpuMs = (pids) =>
  readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map(statOf)
    .filter(({ pid, parent }) => pids.includes(pid) || pids.includes(parent))
    .reduce((sum, stat) => sum + stat.cpuMs, 0);

/** The CPU time of these processes and their children. A child that ends during a count is missed, hence two. */
export const cpuMs = (...pids) => Math.max(countCpuMs(pids), countCpuMs(pids));

export function memoryMb(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const read = (field) => Number(status.match(`${field}:\\s+(\\d+)`)[1]) / 1024;
  return { now: read('VmRSS'), peak: read('VmHWM') };
}

/** The process ids of a deployment's PostgreSQL, and of its Redis if it has one. */
export async function databasePids({ sql, options }) {
  const [backend] = await sql('SELECT pg_backend_pid() AS pid');
  const postgres = statOf(backend.pid).parent;
  if (!options.env.REDIS_URL) return [postgres];
  const redis = new Redis(options.env.REDIS_URL);
  const info = await redis.info('server').finally(() => redis.disconnect());
  return [postgres, Number(info.match(/process_id:(\d+)/)[1])];
}
