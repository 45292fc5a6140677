import { z } from 'zod';
import { suggestBots } from '../admin/bot-argument.ts';
import { personNamed } from '../admin/names.ts';
import { reveal } from '../approvals/arguments.ts';
import type { Reply } from '../channel/content.ts';
import type { Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { escapeMarkdown, inlineCode } from '../markdown/escape.ts';
import { counted, cut } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import { type AuditFilter, type AuditRecord, auditFilter, readAudit } from './audit.ts';
import { describeDecision } from './decision.ts';
import { type ExportFormat, exportAudit, exportFormat, MEDIA_TYPES } from './export.ts';
import { describePerson, describeStatus } from './format.ts';
import { listing } from './listing.ts';

const LISTED = 10;
const MAX_DETAIL_CHARACTERS = 120;
/** Every platform takes a file of this size. */
const MAX_EXPORT_MEGABYTES = 8;

export const audit = command({
  name: 'audit',
  summary: 'Show or export who did what',
  access: 'admin',
  input: auditFilter.extend({
    person: z.string().describe('Who asked, decided or changed it').optional(),
    export: exportFormat.describe('Send it all as a file').optional(),
  }),
  suggest: { bot: suggestBots },
  async run({ export: format, person, ...rest }, caller) {
    const filter = { ...rest, person: person && personNamed(person, caller) };
    if (format) return exported(caller, filter, format);
    const records = await readAudit(caller.core, filter, LISTED + 1);
    if (records.length === 0) return say('No record matches.');
    const heading =
      records.length > LISTED
        ? `The newest ${LISTED} records. Add \`export=csv\` or \`export=jsonl\` for all of them, in full.`
        : `${counted(records.length, 'record')}, newest first.`;
    return listing(heading, records.slice(0, LISTED).map(lineOf).join('\n'), 'audit');
  },
});

function lineOf(record: AuditRecord): string {
  const { at, kind, person, personName, subject, detail, outcome } = record;
  const verb = { call: 'asked for', setting: 'changed', event: '·' }[kind];
  const what = [subject, JSON.stringify(detail)].map((text) => inlineCode(cut(reveal(text), MAX_DETAIL_CHARACTERS)));
  const end = outcome ? `: ${[describeStatus(outcome), ...describeDecision(record)].join(', ')}` : '';
  const who = escapeMarkdown(describePerson(person, personName));
  return `- ${utcMinute(at)} ${who} ${verb} ${what.join(' ')}${escapeMarkdown(end)}`;
}

async function exported({ core, person }: Caller, filter: AuditFilter, format: ExportFormat): Promise<Reply> {
  const lines: string[] = [];
  let bytes = 0;
  let more = '';
  for await (const { text, at } of exportAudit(core, person.id, filter, format)) {
    bytes += Buffer.byteLength(text);
    if (bytes > MAX_EXPORT_MEGABYTES * 1e6) {
      more = ` That is all that fits in ${MAX_EXPORT_MEGABYTES} MB. For the rest, add \`until=${at?.toISOString()}\`, or export from \`/errand console\`, which has no limit.`;
      break;
    }
    lines.push(text);
  }
  const file = { name: `audit.${format}`, mediaType: MEDIA_TYPES[format], data: Buffer.from(lines.join('')) };
  return { ...say(`${counted(lines.length - 1, 'record')}, newest first.${more}`), file };
}
