import type { AuditRecord } from './audit.ts';
import { describePerson, formatDuration } from './format.ts';

type Decided = Pick<AuditRecord, 'outcome' | 'approvals' | 'decidedBy' | 'waitedMs' | 'ranMs'>;

/** Who approved or denied a call and how long things took, as short phrases. */
export function describeDecision({ outcome, approvals, decidedBy, waitedMs, ranMs }: Decided): string[] {
  const approvers = (approvals ?? []).map(
    ({ person, name, permission }) => describePerson(person, name) + (permission ? ' in advance' : ''),
  );
  const decidedOtherwise =
    decidedBy && (outcome === 'denied' || !approvals?.some(({ person }) => person === decidedBy));
  return [
    approvers.length > 0 && `approved by ${approvers.join(' and ')}`,
    decidedOtherwise && `${outcome === 'denied' ? 'denied' : 'decided'} by ${decidedBy}`,
    waitedMs !== null && `waited ${formatDuration(waitedMs)}`,
    ranMs !== null && `ran ${formatDuration(ranMs)}`,
  ].filter((phrase) => typeof phrase === 'string');
}
