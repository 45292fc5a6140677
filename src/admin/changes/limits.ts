import type { SettingsDocument } from '../../settings/schema.ts';
import { botIn } from './bots.ts';

/** For one bot, or else for the organisation. Undefined goes back to the default. */
export function setLimit(document: SettingsDocument, bot: string | undefined, limit: string, value?: number): void {
  const owner = bot ? botIn(document, bot) : document;
  owner.limits = { ...owner.limits, [limit]: value };
}
