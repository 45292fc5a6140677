// Which Errand processes there are, as PostgreSQL sees them: each holds advisory locks for as long as it lives.
import { type Database, statement } from '../store/database.ts';
import { LOCKS } from '../store/session.ts';

const heldLocks = (kind: number) =>
  `SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = ${kind}
     AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

/** A row for each process that uses this database. */
export const LIVING_PROCESSES = heldLocks(LOCKS.presence);

const ABSENT_ROLES = statement<{ role: string }>(
  'absent-roles',
  `SELECT role FROM unnest($1::text[]) role WHERE NOT EXISTS (${heldLocks(LOCKS.role)} AND objid = hashtext(role)::oid)`,
);

/** Those of `roles` that no process plays. */
export const absentRoles = async (database: Database, roles: readonly string[]): Promise<string[]> =>
  (await database.run(ABSENT_ROLES, roles)).map(({ role }) => role);
