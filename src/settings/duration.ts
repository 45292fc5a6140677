import { z } from 'zod';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PATTERN = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;
const HINT = 'write a time with its unit, like 30s, 10m or 24h';
/** Node's timers overflow soon after this. */
const MAX_DAYS = 24;

/** `15s` or `24h`, read as milliseconds. A bare number is refused, since its unit would be a guess. */
export const duration = z
  .string({ error: HINT })
  .regex(PATTERN, HINT)
  .transform((text) => {
    const [, amount, unit] = PATTERN.exec(text) ?? [];
    return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  })
  .refine((ms) => ms > 0 && ms <= MAX_DAYS * UNIT_MS.d, `use a time above zero and up to ${MAX_DAYS}d`);
