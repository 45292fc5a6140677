// Nothing marks a key in an address, so it is recognised by its parameter's name or by its looks.
import { unescape as percentDecode } from 'node:querystring';

const SEGMENT = /(?<=^[^?#]+\/\/[^?#]*\/)[^/?#]+/g;
const PARAMETER = /(?<=[?&])([^=&#?]+)=([^&#]+)/g;
const KEY_NAME = /key|token|secret|auth|sig|pass/i;

const MIN_KEY_CHARS = 16;
/** What a person would write, such as `orders`, `OrderDesk`, `v2` or `2026`. */
const WORD = /^([a-z]{0,24}([A-Z][a-z]{2,})*\d{0,2}|\d{1,4})$/;

const looksRandom = (text: string) =>
  text.length >= MIN_KEY_CHARS &&
  percentDecode(text)
    .split(/[^a-z\d]+/i)
    .some((part) => !WORD.test(part));

/** The address with each key in its path and query replaced. */
export const replaceKeys = (url: string, replace: (key: string) => string): string =>
  url
    .replace(SEGMENT, (segment) => (looksRandom(segment) ? replace(segment) : segment))
    .replace(PARAMETER, (whole, name, value) =>
      KEY_NAME.test(name) || looksRandom(value) ? `${name}=${replace(value)}` : whole,
    );

/** Each key as it is written, and as a server reads it. */
export function keysIn(url: string): string[] {
  const keys: string[] = [];
  replaceKeys(url, (key) => {
    keys.push(key, percentDecode(key), percentDecode(key.replaceAll('+', ' ')));
    return key;
  });
  return keys;
}

/** For the address of a page, in which something random is usually just its id. */
export const namesKey = (url: string): boolean =>
  [...url.matchAll(PARAMETER)].some(([, name = '']) => KEY_NAME.test(name));
