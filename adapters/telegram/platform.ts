import type { Platform } from '../../src/channel/adapter.ts';

export const telegram: Platform = {
  name: 'telegram',
  isConfigured: (env) => Boolean(env.TELEGRAM_BOT_TOKEN),
  connect: async (env, services) => (await import('./connect.ts')).connect(env, services),
  setUp: async (guide, env, services) => (await import('./set-up.ts')).setUp(guide, env, services),
  check: async (env, services) => (await import('./check.ts')).check(env, services),
};
