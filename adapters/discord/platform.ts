import type { Platform } from '../../src/channel/adapter.ts';

export const discord: Platform = {
  name: 'discord',
  isConfigured: (env) => Boolean(env.DISCORD_TOKEN),
  connect: async (env, services) => (await import('./adapter.ts')).connectDiscord(env, services),
  setUp: async (guide, env, services) => (await import('./setup.ts')).setUpDiscord(guide, env, services),
  check: async (env, services) => (await import('./check.ts')).check(env, services),
};
