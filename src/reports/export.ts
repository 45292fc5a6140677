import { z } from 'zod';
import type { Core } from '../core.ts';
import { audit } from '../store/audit.ts';
import { type AuditFilter, type AuditRecord, readAudit } from './audit.ts';

export const exportFormat = z.enum(['csv', 'jsonl']);
export type ExportFormat = z.output<typeof exportFormat>;

export const MEDIA_TYPES = { csv: 'text/csv', jsonl: 'application/x-ndjson' };

const RECORDS_PER_READ = 1000;

const COLUMNS = [
  'at',
  'kind',
  'id',
  'person',
  'personName',
  'subject',
  'detail',
  'bot',
  'channel',
  'conversation',
  'outcome',
  'reason',
  'approvals',
  'decidedBy',
  'waitedMs',
  'ranMs',
] satisfies (keyof AuditRecord)[];

/** Papa Parse's own pattern misses a formula that follows white space. */
const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;

async function csvWriter() {
  const { default: Papa } = await import('papaparse');
  const row = (cells: unknown[]) => `${Papa.unparse([cells], { escapeFormulae: FORMULA })}\r\n`;
  return {
    // The mark tells Excel that the file is UTF-8.
    header: `\ufeff${row(COLUMNS)}`,
    write(record: AuditRecord) {
      const approvals = record.approvals?.map(({ person }) => person).join(' ');
      const cells = { ...record, approvals, detail: JSON.stringify(record.detail) };
      return row(COLUMNS.map((column) => cells[column]));
    },
  };
}

const jsonLinesWriter = { header: '', write: (record: AuditRecord) => `${JSON.stringify(record)}\n` };

/** The file of all that matches, newest first, a record at a time. The export is itself put on record. */
export async function* exportAudit(
  core: Pick<Core, 'database' | 'settings'>,
  exporter: string,
  filter: AuditFilter,
  format: ExportFormat,
): AsyncGenerator<{ text: string; at?: Date }> {
  const { header, write } = format === 'csv' ? await csvWriter() : jsonLinesWriter;
  let records = await readAudit(core, filter, RECORDS_PER_READ);
  await audit(core.database, exporter, 'audit.exported', { ...filter, format });
  yield { text: header };
  for (;;) {
    for (const record of records) yield { text: write(record), at: record.at };
    if (records.length < RECORDS_PER_READ) return;
    records = await readAudit(core, filter, RECORDS_PER_READ, records.at(-1));
  }
}
