// Updates wait here until the bot confirms them, by its next poll or by a 2xx from its webhook.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, badRequest } from './errors.ts';

const WEBHOOK_RETRY_MS = 100;
const LOOPBACK = /^http:\/\/(127\.0\.0\.1|localhost)[:/]/;

type Waiting = { update: { update_id: number }; chat: number; confirm(): void };

export class Updates {
  /** Where the bot's public address really leads. */
  origin?: string;
  webhook?: { url: string; secret_token?: string };
  private waiting: Waiting[] = [];
  private allowed: string[] = [];
  private nextId = 700_000;
  private poller?: (conflict?: ApiError) => void;
  private readonly postingTo = new Set<number>();

  /** Resolves once the bot has confirmed the update. */
  push(chat: number, content: object): Promise<void> & { again(): Promise<void> } {
    const update = { update_id: this.nextId++, ...content };
    const wanted = this.allowed.length === 0 || Object.keys(content).some((kind) => this.allowed.includes(kind));
    const deliver = () =>
      new Promise<void>((confirm) => {
        if (!wanted) return confirm();
        // A poll that is already on its way would confirm an old id unseen.
        const again = this.webhook ? update : { ...update, update_id: this.nextId++ };
        this.waiting.push({ update: again, chat, confirm });
        this.poller?.();
        void this.post(chat);
      });
    return Object.assign(deliver(), { again: deliver });
  }

  unconfirmed = () => this.waiting.length;

  async getUpdates({ offset = 0, limit = 100, timeout = 0, allowed_updates: allowed = this.allowed }) {
    if (this.webhook) throw new ApiError(409, "Conflict: can't use getUpdates method while webhook is active");
    this.allowed = allowed;
    this.poller?.(new ApiError(409, 'Conflict: terminated by other getUpdates request'));
    this.confirm(({ update }) => update.update_id < offset);
    if (this.waiting.length === 0) await this.nextUpdate(timeout);
    return this.waiting.slice(0, limit).map(({ update }) => update);
  }

  /** Like a self-hosted Bot API server, this also takes plain HTTP on the same machine. */
  setWebhook({ url, secret_token, allowed_updates: allowed = this.allowed }) {
    if (!url.startsWith('https://') && !LOOPBACK.test(url))
      throw badRequest('bad webhook: An HTTPS URL must be provided');
    if (secret_token && !/^[\w-]{1,256}$/.test(secret_token))
      throw badRequest('secret token contains unallowed characters');
    this.allowed = allowed;
    this.webhook = { url, secret_token };
    this.poller?.(new ApiError(409, 'Conflict: terminated by setWebhook request'));
    for (const { chat } of this.waiting) void this.post(chat);
    return true;
  }

  deleteWebhook({ drop_pending_updates: drop = false }) {
    this.webhook = undefined;
    if (drop) this.waiting = [];
    return true;
  }

  close() {
    this.webhook = undefined;
    this.poller?.();
  }

  private confirm(isConfirmed: (entry: Waiting) => boolean) {
    for (const { confirm } of this.waiting.filter(isConfirmed)) confirm();
    this.waiting = this.waiting.filter((entry) => !isConfirmed(entry));
  }

  private nextUpdate(timeoutSeconds: number) {
    return new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => this.poller?.(), timeoutSeconds * 1000);
      this.poller = (conflict) => {
        clearTimeout(timer);
        this.poller = undefined;
        conflict ? reject(conflict) : resolve();
      };
    });
  }

  /** One request at a time for each chat, and only ever to this machine. */
  private async post(chat: number) {
    if (this.postingTo.has(chat)) return;
    this.postingTo.add(chat);
    const next = () => this.waiting.find((entry) => entry.chat === chat);
    for (let entry = next(); entry && this.webhook; entry = next()) {
      const url = this.origin ? this.origin + new URL(this.webhook.url).pathname : this.webhook.url;
      const headers = {
        'content-type': 'application/json',
        'x-telegram-bot-api-secret-token': this.webhook.secret_token ?? '',
      };
      const request = { method: 'POST', headers, body: JSON.stringify(entry.update) };
      const response = LOOPBACK.test(url) ? await fetch(url, request).catch(() => undefined) : undefined;
      await response?.body?.cancel();
      if (response?.ok) this.confirm((other) => other === entry);
      else await sleep(WEBHOOK_RETRY_MS);
    }
    this.postingTo.delete(chat);
  }
}
