import { type Logger, pino } from 'pino';
import { messageOf } from './errors.ts';

export type Log = Logger;

/** Libraries hang requests and their headers on errors, so only an error's name, message and stack are logged. */
const serializeError = (error: unknown) =>
  error instanceof Error ? { name: error.name, message: error.message, stack: error.stack } : messageOf(error);

/** JSON lines on standard error. Log ids and causes, never secrets or what people wrote. */
export const createLog = (level: string): Log =>
  pino({ level, base: undefined, serializers: { error: serializeError } }, pino.destination({ fd: 2, sync: true }));
