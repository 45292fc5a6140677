// The small values that settings and command arguments share.
import { z } from 'zod';

export const PROVIDERS = ['openai', 'anthropic', 'google', 'ollama', 'openai-compatible'] as const;

export const name = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,31}$/i, 'use up to 32 letters, digits, dashes and underscores, starting with a letter')
  .refine((text) => !(text in Object.prototype), 'choose another name');

const platformId = (example: string) => z.string().regex(/^[a-z]+:\S+$/, `write platform:id, like ${example}`);
export const personId = platformId('slack:U0123ABC');
export const spaceId = platformId('discord:900100');
export const channelId = platformId('slack:C0123ABC');

/** Names people: a person, `admins`, `group:NAME`, a Slack user group (`slack:group:S01`) or a Discord role (`discord:role:9`). */
export const principal = z
  .string()
  .regex(
    /^(admins|[a-z]+:\S+)$/,
    'write a person like slack:U0123ABC, admins, group:NAME, slack:group:ID or discord:role:ID',
  );

/** Names places: a channel, a space, `direct` for direct messages, or `mcp`. */
export const placeName = z
  .string()
  .regex(/^(direct|mcp|[a-z]+:\S+)$/, 'write a channel or a space as platform:id, direct or mcp');

export const modelName = z
  .string()
  .regex(new RegExp(`^(${PROVIDERS.join('|')}):\\S+$`), `write provider:model, with one of ${PROVIDERS.join(', ')}`);

export const webAddress = z
  .url({ protocol: /^https?$/, error: 'write a full address, starting with https://', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'take the user name and password out of it');

export const secret = z.string().regex(/^[\x20-\x7e]+$/, 'give one line of plain characters');

export const count = z.int().min(1);
