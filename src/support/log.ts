import { type Logger, pino } from 'pino';
import { messageOf } from './errors.ts';

export type Log = Logger;

/** These quote the text or the value that they could not handle, which may be what someone wrote. */
const QUOTING_ERROR = /^(AI_(?!APICall)|PrismaClientValidation|SyntaxError|ZodError)/;
const SECRET_VARIABLE = /TOKEN|KEY|SECRET|PASSWORD/i;
/** Anything shorter is a placeholder, and taking it out would wreck ordinary words. */
const MIN_SECRET_CHARACTERS = 8;

/** Libraries hang requests and their headers on errors, so only an error's name, message and stack are logged. */
function serializeError(error: unknown) {
  if (!(error instanceof Error)) return messageOf(error);
  const { name, message, stack } = error;
  return QUOTING_ERROR.test(name) ? { name, stack: stack?.replace(message, '') } : { name, message, stack };
}

/**
 * JSON lines on standard error. Log ids and causes, never secrets or what people wrote. Should a server echo one of the
 * secrets in `env` in an error, it is taken out.
 */
export function createLog(level: string, env: NodeJS.ProcessEnv = {}): Log {
  const secrets = Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_VARIABLE.test(name) && value.length >= MIN_SECRET_CHARACTERS ? JSON.stringify(value).slice(1, -1) : [],
  );
  const streamWrite = (line: string) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), line);
  return pino(
    { level, base: undefined, serializers: { error: serializeError }, hooks: { streamWrite } },
    // A full disk must not make logging throw. The lines wait for the next write that succeeds.
    pino.destination({ fd: 2, sync: true }).on('error', () => {}),
  );
}
