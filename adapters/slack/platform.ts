import type { Platform } from '../../src/channel/adapter.ts';

export const slack: Platform = {
  name: 'slack',
  isConfigured: (env) => Boolean(env.SLACK_BOT_TOKEN || env.SLACK_APP_TOKEN || env.SLACK_SIGNING_SECRET),
  connect: async (env, services) => (await import('./adapter.ts')).connect(env, services),
  setUp: async (guide, env, services) => (await import('./setup.ts')).setUp(guide, env, services),
  check: async (env, services) => (await import('./check.ts')).check(env, services),
};
