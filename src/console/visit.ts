import { z } from 'zod';
import type { Core } from '../core.ts';
import type { Html } from '../http/page.ts';
import type { Settings } from '../settings/schema.ts';
import { describeMistake, explain, mistakesOf } from '../settings/validate.ts';
import { UserError } from '../support/errors.ts';
import type { Viewer } from './command.ts';

/** One request of a signed-in admin. `query` has the parts of the address that were filled in. */
export type Visit = { core: Core; settings: Settings; viewer: Viewer; query: Record<string, string> };

/** A page's own part. `aside` stands beside its title. */
export type View = { title: string; aside?: Html; body: Html };

export const turnNumber = z.coerce.number().int().positive();

/** Checks an address against the schema that the matching command uses. */
export function parseQuery<Schema extends z.ZodType>(schema: Schema, { query }: Visit): z.output<Schema> {
  const result = schema.safeParse(query, { error: explain });
  if (result.success) return result.data;
  throw new UserError(result.error.issues.flatMap(mistakesOf).map(describeMistake).join('\n'));
}

/** An address within the console. */
export function linkTo(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]))}`;
}
