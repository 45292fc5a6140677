import { z } from 'zod';
import { UserError } from '../../src/support/errors.ts';

const variables = z.object({
  TELEGRAM_BOT_TOKEN: z
    .string()
    .regex(/^\d+:[\w-]+$/, 'is not a bot token, which looks like 123456:ABC-def. Copy it from @BotFather.'),
  TELEGRAM_API_URL: z
    .url({ protocol: /^https?$/, error: 'must be an http or https address.' })
    .default('https://api.telegram.org'),
  TELEGRAM_WEBHOOK_SECRET: z
    .string()
    .regex(/^[\w-]{16,256}$/, 'must be 16 to 256 letters, digits, _ or -. Make one with: openssl rand -hex 32')
    .optional(),
});

export type Settings = { token: string; apiRoot: string; webhookSecret?: string };

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const given = Object.keys(variables.shape).map((name) => [name, env[name]?.trim() || undefined]);
  const { data, error } = variables.safeParse(Object.fromEntries(given));
  if (error) throw new UserError(error.issues.map(({ path, message }) => `${path.join()} ${message}`).join(' '));
  return {
    token: data.TELEGRAM_BOT_TOKEN,
    apiRoot: data.TELEGRAM_API_URL.replace(/\/+$/, ''),
    webhookSecret: data.TELEGRAM_WEBHOOK_SECRET,
  };
}
