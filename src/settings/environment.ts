import { z } from 'zod';
import { UserError } from '../support/errors.ts';
import { describeMistake, explain, mistakesOf } from './validate.ts';
import { modelName, webAddress } from './values.ts';

const PORT_HINT = 'use a number from 0 to 65535';
const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));
const addressList = list.refine(
  (entries) => entries.every((entry) => z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]).safeParse(entry).success),
  'list IP addresses or ranges like 10.0.0.0/8, separated by commas',
);
const hostList = list.refine(
  (hosts) => hosts.every((host) => z.hostname().safeParse(host).success || z.ipv6().safeParse(host).success),
  'list host names or IP addresses, separated by commas, with no scheme or port',
);

const schema = z.object({
  HOST: z.string().default('127.0.0.1'),
  PORT: z.coerce.number(PORT_HINT).int(PORT_HINT).min(0, PORT_HINT).max(65535, PORT_HINT).default(3000),
  ERRAND_PUBLIC_URL: webAddress.transform((url) => url.replace(/\/+$/, '')).optional(),
  ERRAND_DATA_DIR: z.string().optional(),
  DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/, error: 'write postgres://user:password@host/name' }).optional(),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: 'write redis://host:port' }).optional(),
  ERRAND_SECRET_KEY: z
    .string()
    .regex(/^[0-9a-f]{64}$/i, 'use 64 hex digits, as `openssl rand -hex 32` prints')
    .optional(),
  ERRAND_ALLOW_HOSTS: hostList.default([]),
  /** The proxies whose forwarded addresses are believed: IP addresses or ranges. */
  ERRAND_TRUSTED_PROXIES: addressList.default([]),
  ERRAND_METRICS_TOKEN: z.string().optional(),
  ERRAND_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),

  ERRAND_MODEL: modelName.optional(),
  ERRAND_FALLBACK_MODEL: modelName.optional(),
  ERRAND_EMBEDDING_MODEL: modelName.optional(),
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: webAddress.optional(),
  ANTHROPIC_API_KEY: z.string().optional(),
  ANTHROPIC_BASE_URL: webAddress.optional(),
  GEMINI_API_KEY: z.string().optional(),
  GOOGLE_GENERATIVE_AI_API_KEY: z.string().optional(),
  GOOGLE_GEMINI_BASE_URL: webAddress.optional(),
  OLLAMA_BASE_URL: webAddress.optional(),
});

/** The variables that the core reads. Each platform reads its own. */
export type Environment = z.output<typeof schema>;

export function readEnvironment(env: NodeJS.ProcessEnv): Environment {
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const result = schema.safeParse(Object.fromEntries(given), { error: explain });
  if (result.success) return result.data;
  const mistakes = result.error.issues.flatMap(mistakesOf).map(describeMistake);
  throw new UserError(mistakes.map((mistake) => `In the environment or .env, ${mistake}.`).join('\n'));
}
