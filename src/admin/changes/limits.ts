import { retentionSettings } from '../../operations/settings.ts';
import type { SettingsDocument } from '../../settings/schema.ts';
import { botIn } from './bots.ts';

export const RETENTION_LIMITS = Object.keys(retentionSettings.unwrap().shape);

/** For one bot, or else for the organisation. Undefined goes back to the default. */
export function setLimit(document: SettingsDocument, bot: string | undefined, limit: string, value?: number): void {
  if (!bot && RETENTION_LIMITS.includes(limit)) {
    document.retention = { ...document.retention, [limit]: value };
    return;
  }
  const owner = bot ? botIn(document, bot) : document;
  owner.limits = { ...owner.limits, [limit]: value };
}
