// Undoes what Slack does to the text that people type.
import { toNeutralId } from './places.ts';

const TOKEN = /<([^<>|]+)(?:\|([^<>]*))?>/g;
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

type Reference = { sigil: string; id: string; label?: string };

function decode(text: string, write: (reference: Reference) => string): string {
  return text
    .replace(TOKEN, (_, target: string, label?: string) => {
      if (target.startsWith('!subteam^'))
        return write({ sigil: '@', id: `group:${target.slice(9)}`, label: label?.replace('@', '') });
      if (target.startsWith('!')) return label || `@${target.slice(1)}`;
      if (/^[@#]/.test(target)) return write({ sigil: target.charAt(0), id: target.slice(1), label });
      if (!label) return target;
      // Slack makes links of bare domains, addresses and phone numbers, and keeps what was typed as the label.
      const typed =
        target === label || target.replace(/^(https?:\/\/|mailto:)/, '') === label || target.startsWith('tel:');
      return typed ? label : `[${label}](${target})`;
    })
    .replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}

export type NameOf = (user: string) => string | undefined;

/** For a reader: a mention becomes `@name (slack:U123)`, or `@slack:U123` while the name is not known. */
export const toReadable = (text: string, nameOf: NameOf): string =>
  decode(text, ({ sigil, id, label }) => {
    const name = label || nameOf(id);
    return name ? `${sigil}${name} (${toNeutralId(id)})` : `${sigil}${toNeutralId(id)}`;
  });

/** For a command: people, groups and channels become the ids that settings use. */
export const toCommandText = (text: string): string => decode(text, ({ id }) => toNeutralId(id));
