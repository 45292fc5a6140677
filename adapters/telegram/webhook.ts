import { createHash, timingSafeEqual } from 'node:crypto';
import type { Update } from 'grammy/types';
import { z } from 'zod';
import type { Adapter } from '../../src/channel/adapter.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import type { Client } from './client.ts';
import { ALLOWED_UPDATES, type UpdateReader } from './handle.ts';

const PATH = '/telegram/webhook';

const updateSchema = z.looseObject({ update_id: z.int() });
const sha256 = (text: string) => createHash('sha256').update(text).digest();

function parseUpdate(body: string): Update | undefined {
  try {
    return updateSchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** The response confirms the update, so it waits until the update is stored. Other chats have their own requests. */
export const createWebhook = (secret: string, read: UpdateReader): Adapter['webhook'] => ({
  path: PATH,
  async handle(request, host) {
    const given = request.header('x-telegram-bot-api-secret-token') ?? '';
    if (!timingSafeEqual(sha256(given), sha256(secret))) return { status: 401 };
    const update = parseUpdate(request.body);
    if (!update) return { status: 400 };
    const slowWork = await read(update, host);
    await slowWork?.();
    return { status: 200 };
  },
});

export async function registerWebhook({ api }: Client, secret: string, publicUrl?: string): Promise<void> {
  const advice = 'Set ERRAND_PUBLIC_URL to a public HTTPS address, or unset TELEGRAM_WEBHOOK_SECRET to poll instead.';
  if (!publicUrl) throw new UserError(`Telegram needs an address for its webhook. ${advice}`);
  const url = publicUrl.replace(/\/+$/, '') + PATH;
  await api.setWebhook({ url, secret_token: secret, allowed_updates: ALLOWED_UPDATES }).catch((error) => {
    throw new UserError(`Telegram did not take the webhook ${url} (${messageOf(error)}). ${advice}`);
  });
}
