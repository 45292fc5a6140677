import type { Core } from '../core.ts';
import { type BotSettings, DEFAULT_BOT, type Settings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';

/** Answers wherever no other bot does, and exists without being configured. */
export const MAIN_BOT = 'main';

/** The bot that answers. A turn that has begun keeps the one that it `began` with. */
export function botFor(
  { chosenBot }: Pick<Core, 'chosenBot'>,
  { bots }: Settings,
  began?: string | null,
): { name: string; bot: BotSettings } {
  const name = began ?? chosenBot ?? MAIN_BOT;
  if (Object.hasOwn(bots, name)) return { name, bot: bots[name] as BotSettings };
  if (name === MAIN_BOT) return { name, bot: DEFAULT_BOT };
  throw new UserError(`There is no bot called "${name}".${didYouMean(name, Object.keys(bots))}`);
}
