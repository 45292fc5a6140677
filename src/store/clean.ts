const UNSTORABLE = /[\0\p{Surrogate}]/gu;
const UNSTORABLE_IN_JSON = /\\\\|\\u(?:0000|d[89a-f]..)/g;

/** Postgres refuses NUL in text, and half a surrogate pair in JSON. Every outside string passes here on its way in. */
export const cleanText = (text: string): string => text.replace(UNSTORABLE, '\ufffd');

/** The same for a whole value, as JSON text. */
export const cleanJson = (value: unknown): string =>
  JSON.stringify(value).replace(UNSTORABLE_IN_JSON, (escaped) => (escaped === '\\\\' ? escaped : '\ufffd'));

export const clean = <T>(value: T): T => JSON.parse(cleanJson(value));
